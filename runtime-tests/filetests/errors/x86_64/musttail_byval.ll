; The copy would overwrite the caller's own argument, from which it may have to read.

declare void @target(ptr byval(i64), ptr)

define void @thunk(ptr byval(i64) %own, ptr %other) {
  musttail call void @target(ptr byval(i64) %other, ptr %other)
  ; ERROR: 3: a `musttail` call that forwards `...` or copies `byval` arguments is not supported
  ret void
}
