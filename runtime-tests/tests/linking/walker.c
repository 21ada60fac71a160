/* Compiled by gcc: calls each function of frames.c and unwinds back through it, either wherever it calls `probe`
   or, by single-stepping, from every instruction, as a profiler may. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unwind.h>

enum { MARK = 1000 };

/* Calls `shape(n)` with MARK plus its DWARF number in each callee-saved register. `start_stepping` gives `flags`. */
long call_marked(long n, long (*shape)(long), long flags);
extern char return_site[];
unsigned long stack_at_call;
static void walk(void *from);

#ifdef __aarch64__
#include "aarch64.h"
#else
#include "x86_64.h"
#endif

static const char *current_name;
static char *current_code, *position;
static int stepping, walks;

static void fail(const char *what) {
  fprintf(stderr, "%s, from offset %td: %s\n", current_name, position - current_code, what);
  _Exit(1);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *arrived) {
  if (_Unwind_GetIP(frame) != (_Unwind_Ptr)return_site) return _URC_NO_REASON;
  if (_Unwind_GetCFA(frame) != stack_at_call) fail("wrong stack pointer");
  for (int i = 0; i < sizeof callee_saved / sizeof *callee_saved; i++)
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

static void on_fault(int signal) { fail("segmentation fault"); }

void escape(void *memory) { *(volatile char *)memory = 1; }

long probe(long value) {
  if (!stepping) walk(__builtin_return_address(0));
  return value;
}

static void try_shape(const char *name, long (*shape)(long), int calls_probe) {
  current_name = name, current_code = (char *)shape, walks = 0;
  for (long n = 0; n < 5; n++) call_marked(n, shape, stepping ? start_stepping(shape) : 0);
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
  TRY(saves_floats, 1);
  TRY(big, 1);
  TRY(over_aligned, 1);
  TRY(dynamic, 1);
  TRY(several_returns, 1);
  TRY(returns_early, 1);
  TRY(two_prologues, 1);
  TRY(late_frame_pointer, 1);
  TRY(passes_on_stack, 1);
  TRY(nested, 1);
}
