// `asm goto`: several labels, outputs on every edge, memory that the statement writes, loops and inlining.
static inline __attribute__((always_inline)) int enabled(int bit) {
  __asm__ goto(".pushsection .rodata\n.long %l[yes] - ., %c0\n.popsection\nmovl %1, %%eax\ntestl %%eax, %%eax\njnz %l[yes]"
               : : "i"(7), "r"(bit) : "eax", "cc" : yes);
  return 0;
yes:
  return 1;
}

__attribute__((noinline)) static int sign(int x) {
  __asm__ goto("testl %0, %0\njs %l1\njnz %l2" : : "r"(x) : "cc" : negative, positive);
  return 0;
negative:
  return -1;
positive:
  return 1;
}

__attribute__((noinline)) static int steps(unsigned x) {
  int count = 0;
again:
  __asm__ goto("incl %1\nshrl $1, %0\njnz %l[again]" : "+r"(x), "+r"(count) : : "cc" : again);
  return count + x;
}

int cell;

__attribute__((noinline)) static int stored(int x) {
  int local = 1, total = 0;
  for (int i = 0; i < 3; i++) {
    cell = 2;
    __asm__ goto("addl %2, %0\naddl %2, %1\njz %l[zero]" : "+m"(local), "+m"(cell) : "r"(x) : "cc" : zero);
    total += local + cell;
    continue;
  zero:
    total += 100 + cell;
  }
  return total;
}

__attribute__((noinline)) static int same(int x) {
  __asm__ goto("negl %0\njc %l[next]" : "+r"(x) : : "cc" : next);
next:
  return x;
}

static unsigned long long hide(unsigned long long x) {
  __asm__("" : "+r"(x));
  return x;
}

int main(void) {
  if (enabled(0) || !enabled(1)) return 1;
  if (sign(-5) != -1 || sign(0) != 0 || sign(5) != 1) return 2;
  if (steps(255) != 8) return 3;
  if (stored(1) != 18 || stored(-2) != 300) return 4;
  if (same(3) != -3) return 5;
  return hide(0x123456789abcdef0) + hide(1) != 0x123456789abcdef1;
}
