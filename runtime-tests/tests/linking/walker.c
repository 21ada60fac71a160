/* Compiled by gcc: calls each function of frames.c and unwinds back through it, either wherever it calls `probe`
   or, by single-stepping, from every instruction, as a profiler may. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unwind.h>

enum { TRAP_FLAG = 0x100, MARK = 1000 };

/* Calls `shape(n)` with `flags` set, and with MARK plus its DWARF number in each callee-saved register. */
long call_marked(long n, long (*shape)(long), long flags);
extern char return_site[], call_marked_end[];
unsigned long stack_at_call;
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

static const char *current_name;
static char *current_code, *position;
static int stepping, walks;

static void fail(const char *what) {
  fprintf(stderr, "%s, from offset %td: %s\n", current_name, position - current_code, what);
  _Exit(1);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *arrived) {
  static const int callee_saved[] = {3, 6, 12, 13, 14, 15};
  if (_Unwind_GetIP(frame) != (_Unwind_Ptr)return_site) return _URC_NO_REASON;
  if (_Unwind_GetCFA(frame) != stack_at_call) fail("wrong stack pointer");
  for (int i = 0; i < 6; i++)
    if (_Unwind_GetGR(frame, callee_saved[i]) != MARK + callee_saved[i]) fail("wrong callee-saved register");
  *(int *)arrived = 1;
  return _URC_NORMAL_STOP;
}

static void walk(void *from) {
  int arrived = 0;
  position = from;
  _Unwind_Backtrace(visit, &arrived);
  if (!arrived) fail("the unwinder lost its way");
  walks++;
}

static void on_step(int signal, siginfo_t *info, void *context) {
  char *at = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  if (at < (char *)call_marked || at >= call_marked_end) walk(at);
}

static void on_fault(int signal) { fail("segmentation fault"); }

void escape(void *memory) { *(volatile char *)memory = 1; }

long probe(long value) {
  if (!stepping) walk(__builtin_return_address(0));
  return value;
}

static void try_shape(const char *name, long (*shape)(long), int calls_probe) {
  current_name = name, current_code = (char *)shape, walks = 0;
  for (long n = 0; n < 5; n++) call_marked(n, shape, stepping ? TRAP_FLAG : 0);
  if (!walks && (stepping || calls_probe)) fail("nothing was unwound");
}

#define TRY(shape, calls_probe) \
  extern long shape(long);      \
  try_shape(#shape, shape, calls_probe)

int main(int argc, char **argv) {
  stepping = !strcmp(argv[1], "instructions");
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
  signal(SIGSEGV, on_fault);
  TRY(leaf, 0);
  TRY(crowded_leaf, 0);
  TRY(saves_registers, 1);
  TRY(big, 1);
  TRY(over_aligned, 1);
  TRY(dynamic, 1);
  TRY(several_returns, 1);
  TRY(passes_on_stack, 1);
  TRY(nested, 1);
}
