; The slot through which libatomic answers needs no more alignment than the frame has.
; CHECK: __atomic_load
define void @copy(ptr %from, ptr %to) {
  %value = load atomic <8 x double>, ptr %from seq_cst, align 64
  store <8 x double> %value, ptr %to
  ret void
}
