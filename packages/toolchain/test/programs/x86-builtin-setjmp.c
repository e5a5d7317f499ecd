// `__builtin_longjmp` restores only the stack, so whatever outlives `__builtin_setjmp` must wait in the frame.
// cflags: -fcf-protection=full
static void *buffer[5];
static volatile int one = 1;

__attribute__((noinline)) static int descend(int depth) {
  int a = one, b = 2 * one, c = 3 * one, d = 4 * one;
  if (depth == 0) __builtin_longjmp(buffer, 1);
  return descend(depth - 1) * a + b * c + d;
}

__attribute__((noinline)) static int attempt(int n, double scale) {
  _Alignas(64) volatile int aligned = 5;
  volatile int varying[n], tries = 0;
  varying[n - 1] = 7;
  int resumed = __builtin_setjmp(buffer);
  if (++tries < 3) descend(tries * 4);
  return (resumed + n + aligned + varying[n - 1] + tries) * scale;
}

int main(void) {
  int a = one, b = 2 * one, c = 3 * one, d = 4 * one, e = 5 * one;
  __builtin_unwind_init();
  return attempt(4 * one, 2.0 * one) + a + b + c + d + e != 55;
}
