// Every kind of computed branch. It has no C library, whose objects would take the protection off the program.
#define APART __attribute__((noinline))
static volatile int total;

APART static int leaf(int x) { return x + 1; }
APART static int caller(int x) { return leaf(x) * 2; }
static int (*volatile functions[])(int) = {leaf, caller};
APART static int tail(int x) { return functions[x & 1](x); }
APART static void *return_address(void) { return __builtin_return_address(0); }

APART static void dispatch(int x) {
  static void *volatile labels[] = {&&even, &&odd};
  switch (x) {
  case 0: total += 1; break;
  case 1: total *= 5; break;
  case 2: total -= 2; break;
  case 3: total ^= 8; break;
  case 4: total <<= 2; break;
  case 5: total |= 1; break;
  }
  goto *labels[x & 1];
even:
  total += tail(x);
  return;
odd:
  total -= tail(x);
}

void _start(void) {
  for (int i = 0; i < 6; i++) dispatch(i);
  register long status __asm__("x0") = total != 21 || (long)return_address() >> 48;
  register long exit __asm__("x8") = 93;
  __asm__ volatile("svc #0" ::"r"(status), "r"(exit));
}
