; minicc has no assembler, so it refuses assembly text instead of dropping it.

module asm "nop"
; ERROR: 1: file-scope assembly ('module asm') is not supported
