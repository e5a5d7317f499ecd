// An early exit runs before the saved registers are saved. What it leaves in their stand-ins, and the arguments that it
// does not look at, must reach the rest of the function.
#define NOINLINE __attribute__((noinline))

struct tree {
  struct tree *left, *right;
  long key;
};

static volatile long sink;
NOINLINE long noted(long x) { return sink = x; }

NOINLINE long sum(struct tree *t) { return t ? sum(t->left) + t->key + sum(t->right) : 0; }

NOINLINE long unread(long a, long b, long c, long d, long e, long f) {
  long scaled = a * 3 + 1;
  if (scaled < 10) return scaled;
  return noted(b + 2 * c + 3 * d + 4 * e + 5 * f) + scaled;
}

NOINLINE long overwritten(struct tree *t, unsigned narrow) {
  unsigned long wide = narrow;
  if (!t->left) return wide;
  return noted(t->left->key) + t->key + wide;
}

NOINLINE long two_ways_in(long a, long b, unsigned char c) {
  if (a > 100) return noted(a - b) * b + c;
  b += c;
  if (b & 1) return b;
  return noted(b) - a + b;
}

int main(void) {
  struct tree leaf = {0, 0, 5}, middle = {&leaf, 0, 20}, root = {&middle, &leaf, 300};
  if (sum(0) != 0 || sum(&root) != 330) return 1;
  if (unread(2, 9, 9, 9, 9, 9) != 7 || unread(4, 1, 10, 100, 1000, 10000) != 54334) return 2;
  if (overwritten(&leaf, 7) != 7 || overwritten(&root, 9) != 329) return 3;
  if (two_ways_in(110, 3, 200) != 521 || two_ways_in(1, 2, 3) != 5 || two_ways_in(1, 3, 3) != 11) return 4;
  return 0;
}
