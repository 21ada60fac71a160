/* What walker.c needs of x86-64. The trap flag makes the processor step. */
enum { TRAP_FLAG = 0x100 };
static const int callee_saved[] = {3, 6, 12, 13, 14, 15};

extern char call_marked_end[];
__asm__(".pushsection .text\n"
        "call_marked:\n"
        "  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "  mov $1003, %ebx; mov $1006, %ebp\n"
        "  mov $1012, %r12d; mov $1013, %r13d; mov $1014, %r14d; mov $1015, %r15d\n"
        "  mov %rsp, stack_at_call(%rip)\n"
        "  pushfq; or %rdx, (%rsp); popfq\n"
        "  call *%rsi\n"
        "return_site:\n"
        "  pushfq; andq $~0x100, (%rsp); popfq\n"
        "  pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "  ret\n"
        "call_marked_end:\n"
        ".popsection");

static long start_stepping(void *first) { return TRAP_FLAG; }

static void on_step(int signal, siginfo_t *info, void *context) {
  char *at = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  if (at < (char *)call_marked || at >= call_marked_end) walk(at);
}
