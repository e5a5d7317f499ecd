// Frames under the flags that distributions build with, where assembly and calls want every register as well.
// cflags: -fstack-protector-strong -fstack-clash-protection -fcf-protection -fzero-call-used-regs=used -mstackrealign
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

typedef float lanes __attribute__((vector_size(16)));
struct big { int words[200]; };
static volatile int one = 1;
static jmp_buf point;

__attribute__((noinline)) static int last(struct big value) { return value.words[199]; }
__attribute__((noinline)) static int isAligned(volatile void *p, uintptr_t to) { return (uintptr_t)p % to == 0; }

// The locals are realigned, the stack moves, and vectors are spilled across calls.
__attribute__((noinline)) static int crowded(int n, lanes v) {
  _Alignas(256) struct big fixed;
  _Alignas(64) char varying[n];
  memset(varying, 3, n);
  fixed.words[199] = n;
  lanes doubled = v + v;
  void *to = fixed.words, *from = varying;
  uintptr_t count = 4, b = 0;
  __asm__ volatile("rep movsb\nxorl %k3, %k3" : "+D"(to), "+S"(from), "+c"(count), "+b"(b) : : "memory", "cc");
  int result = last(fixed) + isAligned(&fixed, 256) + isAligned(varying, 64) + (fixed.words[0] == 0x03030303);
  return result + (doubled * v)[1];
}

#define LARGE(name, size, alignment) \
  __attribute__((noinline)) static int name(int a, int b, int c) { \
    _Alignas(alignment) volatile char bytes[size]; \
    bytes[0] = a, bytes[size - 1] = b; \
    return isAligned(bytes, alignment) + bytes[0] + bytes[size - 1] + c; \
  }
LARGE(page, 4096, 16)
LARGE(pages, 20000, 32)
LARGE(many, 300000, 16)
LARGE(sparse, 16, 65536)

__attribute__((noinline)) static int dispatch(int n) {
  static void *const labels[] = {&&even, &&odd};
  goto *labels[n % 2];
even:
  switch (n) {
    case 0: return page(1, 2, 3);
    case 2: return pages(1, 2, 4);
    case 4: return many(1, 2, 5);
    case 6: return sparse(1, 2, 6);
    case 8: longjmp(point, 1);
  }
odd:
  return 0;
}

int main(void) {
  if (crowded(10000 * one, (lanes){1, 2, 3, 4}) != 10011) return 1;
  static int total;
  if (setjmp(point) == 0)
    for (int i = 0; i < 9 * one; i++) total += dispatch(i);
  return total != 34;
}
