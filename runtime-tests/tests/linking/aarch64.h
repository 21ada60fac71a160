/* What walker.c needs of AArch64. A program cannot ask to be stepped, so each step puts breakpoints on the
   instructions that may come next. */
#include <sys/mman.h>

enum { BREAKPOINT = 0xd4200000, PAGE = 4096 };
static const int callee_saved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};

__asm__(".pushsection .text\n"
        ".p2align 2\n"
        ".globl return_site\n"
        "call_marked:\n"
        "  .irp r, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n str x\\r, [sp, -16]!\n mov x\\r, 1000 + \\r\n .endr\n"
        "  .irp r, 8, 9, 10, 11, 12, 13, 14, 15\n str d\\r, [sp, -16]!\n mov x9, 1064 + \\r\n fmov d\\r, x9\n .endr\n"
        "  mov x9, sp; adrp x10, stack_at_call; str x9, [x10, :lo12:stack_at_call]\n"
        "  blr x1\n"
        "return_site:\n"
        "  .irp r, 15, 14, 13, 12, 11, 10, 9, 8\n ldr d\\r, [sp], 16\n .endr\n"
        "  .irp r, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19\n ldr x\\r, [sp], 16\n .endr\n"
        "  ret\n"
        ".popsection");

static struct { unsigned *at, instruction; } planted[2];
static int planted_count;

static void patch(unsigned *at, unsigned instruction) {
  if (mprotect((void *)((long)at & -PAGE), PAGE, PROT_READ | PROT_WRITE | PROT_EXEC)) abort();
  *at = instruction;
  __builtin___clear_cache((char *)at, (char *)(at + 1));
}

static void plant(unsigned *at) {
  planted[planted_count].at = at, planted[planted_count++].instruction = *at;
  patch(at, BREAKPOINT);
}

static long start_stepping(void *first) { return plant(first), 0; }

/* The signed field of `width` bits from bit `low`. */
static int field(unsigned instruction, int low, int width) {
  return (int)(instruction << (32 - low - width)) >> (32 - width);
}

static void on_step(int signal, siginfo_t *info, void *context) {
  mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
  while (planted_count) planted_count--, patch(planted[planted_count].at, planted[planted_count].instruction);
  unsigned *at = (unsigned *)machine->pc, instruction = *at;
  if ((char *)at == return_site) return;
  walk(at);

  int is_direct = (instruction & 0x7c000000) == 0x14000000;   /* b, bl */
  int is_indirect = (instruction & 0xff9ffc1f) == 0xd61f0000; /* br, blr, ret */
  int is_conditional = (instruction & 0xff000010) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000;
  int is_bit_test = (instruction & 0x7e000000) == 0x36000000;
  if (is_conditional || is_bit_test) plant(at + field(instruction, 5, is_bit_test ? 14 : 19));
  if (is_indirect) plant((unsigned *)machine->regs[instruction >> 5 & 31]);
  else plant(at + (is_direct ? field(instruction, 0, 26) : 1));
}
