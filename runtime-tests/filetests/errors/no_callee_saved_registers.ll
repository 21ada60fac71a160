; Its callers would keep values in registers that it overwrites.
declare void @f() "no_callee_saved_registers"
; ERROR: 19: the attribute '"no_callee_saved_registers"' is not supported
