// Atomic updates that need a loop, block moves of every short length, calls that must be jumps, and mathematics.
// libs: -lm
#include <stdatomic.h>

#define UPDATES(name, T)                                                                   \
  static int name(void) {                                                                  \
    static T cell;                                                                         \
    cell = 12;                                                                             \
    if (__atomic_fetch_and(&cell, 10, 5) != 12 || __atomic_fetch_or(&cell, 3, 5) != 8) return 0;  \
    if (__atomic_fetch_xor(&cell, 1, 5) != 11 || __atomic_fetch_max(&cell, 20, 5) != 10) return 0; \
    if (__atomic_fetch_nand(&cell, 4, 5) != 20 || __atomic_fetch_min(&cell, -9, 5) != -5) return 0; \
    return __atomic_exchange_n(&cell, 1, 5) == -9 && __atomic_sub_fetch(&cell, 3, 5) == -2; \
  }
UPDATES(bytes, signed char)
UPDATES(words, int)
UPDATES(longs, long long)

static unsigned char area[160], model[160];
static int agrees(int to, int from, int length, int fill) {
  unsigned char saved[80];
  for (volatile int i = 0; i < length; i++) saved[i] = from < 0 ? fill : model[from + i];
  for (volatile int i = 0; i < length; i++) model[to + i] = saved[i];
  for (volatile int i = 0; i < 160; i++)
    if (area[i] != model[i]) return 0;
  for (volatile int i = 0; i < 160; i++) area[i] = model[i] = i * 7 + length;
  return 1;
}
#define MOVES(n)                                                             \
  (__builtin_memcpy(area + 1, area + 81, n), agrees(1, 81, n, 0)) &&         \
      (__builtin_memmove(area + 3, area + 1, n), agrees(3, 1, n, 0)) &&      \
      (__builtin_memmove(area + 1, area + 3, n), agrees(1, 3, n, 0)) &&      \
      (__builtin_memset(area + 5, fill, n), agrees(5, -1, n, fill)) &&       \
      (__builtin_memset(area + 5, 0xa5, n), agrees(5, -1, n, 0xa5))
static int moves(int fill) {
  return MOVES(1) && MOVES(3) && MOVES(7) && MOVES(9) && MOVES(13) && MOVES(16) && MOVES(21) && MOVES(47) && MOVES(77);
}

static long down(long n, long total);
__attribute__((noinline)) static long across(long n, long total) { __attribute__((musttail)) return down(n - 1, total + 2); }
__attribute__((noinline)) static long down(long n, long total) {
  if (n == 0) return total;
  __attribute__((musttail)) return across(n, total);
}

int main(void) {
  static _Atomic double real = 1.5;
  volatile double x = 10.75;
  volatile int fill = 0x83;
  int exponent;
  if (!bytes() || !words() || !longs() || (real += 2) != 3.5) return 1;
  if (!moves(fill)) return 2;
  if (down(5000000, 0) != 10000000) return 3;
  if (__builtin_frexp(x, &exponent) != 10.75 / 16 || exponent != 4 || __builtin_ldexp(x, 2) != 43) return 4;
  return __builtin_lround(x) != 11 || __builtin_fmod(x, 4) != 2.75 || __builtin_fma(x, x, 1) != 116.5625;
}
