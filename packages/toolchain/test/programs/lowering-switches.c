// Switches of every shape agree with chains of comparisons: tables, bit tests, ranges, trees, and wide operands.
#define CASES(X) \
  X(-9000, 1) X(-3, 2) X(-2, 2) X(-1, 3) X(1, 4) X(2, 5) X(3, 6) X(5, 7) X(6, 4) X(9, 8) \
  X(200, 9) X(203, 9) X(207, 9) X(211, 9) X(230, 10) X(233, 10) X(260, 10) X(262, 9) \
  X(1000, 11) X(1001, 11) X(1002, 11) X(2000, 12) X(3000, 13) X(4000, 14) X(4001, 15) X(4002, 16) X(4004, 17)
#define SPACES(X) X(9, 1) X(10, 1) X(13, 1) X(32, 1) X(44, 1)
#define EDGES(X) X(-128, 1) X(-127, 2) X(-126, 3) X(-125, 4) X(124, 5) X(125, 6) X(126, 7) X(127, 8)
#define CASE(value, result) case value: return side(result);
#define TEST(value, result) x == (value) ? result:
#define BOTH(name, type, LIST) \
  __attribute__((noinline)) static int name(type x) { switch (x) { LIST(CASE) } return 0; } \
  __attribute__((noinline)) static int name##Chain(volatile type x) { return LIST(TEST) 0; }

static volatile int last;
static inline int side(int result) { return last = result; }

BOTH(mixed, int, CASES)
BOTH(wide, long long, CASES)
BOTH(huge, _BitInt(100), CASES)
BOTH(spaces, unsigned, SPACES)
BOTH(edges, _BitInt(8), EDGES)

__attribute__((noinline)) static int covered(unsigned x) {
  switch (x & 7) {
    case 0: return side(3);
    case 1: return side(1);
    case 2: return side(4);
    case 4: return side(5);
    case 7: return side(9);
    default: __builtin_unreachable();
  }
}

int main(void) {
  for (int x = -9100; x < 4100; x++) {
    if (mixed(x) != mixedChain(x) || spaces(x) != spacesChain(x) || edges(x) != edgesChain(x)) return 1;
    if (wide(x) != wideChain(x) || wide(x + (1LL << 32)) != 0) return 2;
    if (huge(x) != hugeChain(x) || huge(x + ((_BitInt(100))1 << 70)) != 0) return 3;
  }
  return covered(8) * 1000 + covered(2) * 100 + covered(4) * 10 + covered(15) != 3459;
}
