// Inline assembly, and the builtins that need sequences of their own.
#define CHECK(condition) if (!(condition)) return __LINE__
#define APART __attribute__((noinline))

long cells[2] = {3, 4};
static unsigned __int128 wide;

APART int classify(long x) {
  long twice;
  __asm__ goto("add %0, %1, %1\n cbz %1, %l[zero]\n tbnz %1, #63, %l[negative]" : "=&r"(twice) : "r"(x) : : zero, negative);
  return twice;
zero:
  return 100;
negative:
  return twice - 1000;
}

APART int carries(unsigned long a, unsigned long b) {
  int carry, zero;
  __asm__("adds %0, %0, %3" : "+r"(a), "=@cccs"(carry), "=@cceq"(zero) : "r"(b));
  return 100 * a + 10 * carry + zero;
}

APART long constants(long x) {
  __asm__("add %0, %0, %1; add %0, %0, %2; and %0, %0, %3" : "+r"(x) : "rI"(5), "rI"(100001), "L"(-4L));
  __asm__("str %x2, %0; str %x3, %1" : "=m"(cells[0]), "=m"(cells[1]) : "rZ"(0L), "rZ"(9L));
  return x;
}

APART double classes(double x, long y) {
  __asm__("add %0, %0, %1" : "+r"(x) : "r"(1L << 52));
  __asm__("add %0.2d, %0.2d, %0.2d" : "+w"(y));
  return x + y;
}

APART double either(short x, double y, __int128 z) {
  x++, y *= 2, z <<= 64;
  __asm__ volatile("" : "+rm"(x), "+g"(y), "+rm"(z));
  __asm__ volatile("" : "+r,m"(x) : : "memory");
  return x + y + (long)(z >> 64);
}

int main(void) {
  CHECK(either(1, 1.25, 10) == 14.5);
  CHECK(classify(4) == 8 && classify(0) == 100 && classify(-2) == -1004);
  CHECK(carries(1, 2) == 300 && carries(-1, 1) == 11 && carries(-1, 3) == 210);
  CHECK(constants(1) == 100004 && cells[0] == 0 && cells[1] == 9);
  CHECK(classes(1.5, 4) == 11);
  unsigned __int128 expected = 1, top = (unsigned __int128)1 << 64;
  CHECK(__atomic_add_fetch(&wide, -1UL, __ATOMIC_RELAXED) == -1UL && __atomic_add_fetch(&wide, 2, __ATOMIC_SEQ_CST) == top + 1);
  CHECK(!__atomic_compare_exchange_n(&wide, &expected, 5, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && expected == top + 1);
  CHECK(__atomic_load_n(&wide, __ATOMIC_ACQUIRE) == top + 1);
  __builtin___clear_cache((char *)cells, (char *)(cells + 2));
  return 0;
}
