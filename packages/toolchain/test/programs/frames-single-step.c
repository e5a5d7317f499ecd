// A profiler may unwind from any instruction. The peer steps through these frames, and unwinds to `main` at each step.
// cflags: -fstack-clash-protection -fcf-protection -fasynchronous-unwind-tables
// peer: gcc
void work(void);

#ifdef PEER
#define _GNU_SOURCE
#include <signal.h>
#include <string.h>
#include <unwind.h>
#include <x86intrin.h>

#ifdef __x86_64__
#define LOWEST_KEPT(registers) (registers[REG_RSP] - 128)
#else
#define LOWEST_KEPT(registers) registers[REG_ESP]
#endif

int main(void);
static int steps, lost;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
  *(int *)found |= _Unwind_GetRegionStart(context) == (_Unwind_Ptr)main;
  return _URC_NO_REASON;
}

// What a signal overwrites below the stack pointer depends on the processor, so this overwrites all that it may.
static void stepped(int signal, siginfo_t *info, void *context) {
  memset((char *)LOWEST_KEPT(((ucontext_t *)context)->uc_mcontext.gregs) - 512, 1, 512);
  int found = 0;
  _Unwind_Backtrace(visit, &found);
  steps++;
  lost += !found;
}

int main(void) {
  static char stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = stepped, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  __writeeflags(__readeflags() | 0x100);
  work();
  __writeeflags(__readeflags() & ~0x100);
  return lost > 0 || steps < 100;
}
#else
#define KEPT static __attribute__((noinline))
#ifdef __x86_64__
#define FOREIGN __attribute__((ms_abi))
#define CAREFUL __attribute__((preserve_all))
#else
#define FOREIGN __attribute__((stdcall))
#define CAREFUL __attribute__((fastcall))
#endif

static volatile int one = 1;

KEPT void touch(volatile char *p) { *p = 1; }
KEPT void unrolled(void) { char bytes[10000]; touch(bytes); }
KEPT void looped(void) { char bytes[50000]; touch(bytes); }
KEPT void realigned(int n) { _Alignas(8192) char fixed[8]; char varying[n]; touch(fixed); touch(varying); }
KEPT FOREIGN int foreign(int a, int b, int c, int d, int e) { char byte; touch(&byte); return a + e; }
KEPT CAREFUL void careful(int a, int b, int c) { if (a) { char byte; touch(&byte); } }

void work(void) {
  unrolled();
  looped();
  realigned(5000 * one);
  careful(foreign(one, one, one, one, one), one, one);
  careful(one - 1, one, one);
}
#endif
