// The ways to write the index of the highest set bit, and their neighbours that mean something else.
#define APART __attribute__((noinline))
typedef unsigned long long Wide;

APART int less(unsigned x) { return 31 - __builtin_clz(x); }
APART int flipped(unsigned x) { return 31 ^ __builtin_clz(x); }
APART int length(unsigned x) { return 32 - __builtin_clz(x); }
APART long long below(Wide x) { return 3ll - __builtin_clzll(x); }
APART int wideLess(Wide x) { return 63 - __builtin_clzll(x); }
APART signed char wideFlipped(Wide x) { return 63 ^ __builtin_clzll(x); }
APART int partlyFlipped(Wide x) { return 31 ^ __builtin_clzll(x); }
APART int lessOfAny(unsigned x) { return 31 - __builtin_clzg(x, 32); }
APART int flippedOfAny(unsigned x) { return 31 ^ __builtin_clzg(x, 32); }

int main(void) {
  for (volatile int i = 0; i < 64; i++) {
    Wide x = 1ull << i | 1;
    if (i < 32 && (less(x) != i || flipped(x) != i || length(x) != i + 1)) return 1;
    if (i < 32 && (lessOfAny(x) != i || flippedOfAny(x) != i)) return 2;
    if (below(x) != i - 60 || wideLess(x) != i || wideFlipped(x) != i || partlyFlipped(x) != (i ^ 32)) return 3;
  }
  volatile unsigned none = 0;
  return lessOfAny(none) != -1 || flippedOfAny(none) != 63;
}
