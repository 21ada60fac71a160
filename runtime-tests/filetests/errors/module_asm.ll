; minicc has no assembler, so it refuses assembly text instead of dropping it.

module asm "nop"
; ERROR: 1: 'module asm' is not supported
