; Windows passes a variadic `double` in two registers, and has a `va_list` of its own.

declare win64cc void @print(ptr, ...)

define void @caller() {
  call win64cc void (ptr, ...) @print(ptr null, double 1.0)
  ; ERROR: 3: the calling convention 'win64cc' with this signature on this target is not supported
  ret void
}
