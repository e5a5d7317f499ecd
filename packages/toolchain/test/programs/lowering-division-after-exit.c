// A division may trap, so it stays below a call that does not return, although nothing else orders the two.
#include <stdlib.h>

__attribute__((noinline)) void leaveIfZero(int divisor) {
  if (divisor == 0) exit(0);
}

__attribute__((noinline)) int divide(int a, int b, int c) {
  leaveIfZero(b);
  return (a + c) / b;
}

int main(void) {
  volatile int zero = 0;
  divide(1, zero, 2);
  return 1;
}
