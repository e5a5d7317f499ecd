// Loops and columns of limbs, each in another spelling. With DRIVER, runs them on words that carry often.
typedef unsigned long limb;
#if __SIZEOF_LONG__ == 8
typedef unsigned __int128 wide;
typedef __int128 signed_wide;
#else
typedef unsigned long long wide;
typedef long long signed_wide;
#endif
#define BITS (8 * sizeof(limb))
#define KERNELS(K) K(add_widened) K(add_compared) K(add_checked) K(subtract_masked) K(subtract_compared) \
  K(subtract_signed) K(multiply_row) K(add_three) K(add_any_carry) K(in_place) K(signed_limbs) K(signed_pairs) \
  K(columns) K(tested_bits) K(rows) K(rows_compared) K(rows_in_place) K(rows_interrupted) K(rows_reduced)
#define DECLARE(name) limb name(limb *restrict r, const limb *a, const limb *b, long n);
KERNELS(DECLARE)

#ifndef DRIVER
#define KERNEL(name) limb name(limb *restrict r, const limb *a, const limb *b, long n)
#define EACH for (long i = 0; i < n; i++)

KERNEL(add_widened) { limb c = 0; EACH { wide t = (wide)a[i] + b[i] + c; r[i] = t; c = t >> BITS; } return c; }
KERNEL(add_compared) { limb c = 0; EACH { limb s = a[i] + c; c = s < c; r[i] = s + b[i]; c += r[i] < s; } return c; }
KERNEL(add_checked) {
  _Bool c = *b & 1;
  EACH { limb s; _Bool first = __builtin_add_overflow(r[i], a[i], &s); c = first | __builtin_add_overflow(s, c, &r[i]); }
  return c;
}
KERNEL(subtract_masked) { limb c = 0; EACH { wide t = (wide)a[i] - b[i] - c; r[i] = t; c = t >> BITS & 1; } return c; }
KERNEL(subtract_compared) { limb c = 0; EACH { limb d = a[i] - b[i]; r[i] = d - c; c = (a[i] < b[i]) + (d < c); } return c; }
KERNEL(subtract_signed) { signed_wide c = 0; EACH { c += (signed_wide)a[i] - b[i]; r[i] = c; c >>= BITS; } return c; }
KERNEL(multiply_row) { limb c = 0; EACH { wide t = (wide)a[i] * *b + r[i] + c; r[i] = t; c = t >> BITS; } return c; }

// These carries can be 2, so they are not bits.
KERNEL(add_three) { limb c = 0; EACH { wide t = (wide)a[i] + b[i] + r[i] + c; r[i] = t; c = t >> BITS; } return c; }
KERNEL(add_any_carry) { limb c = *r; EACH { limb s = a[i] + c; c = s < c; r[i] = s + b[i]; c += r[i] < s; } return c; }

KERNEL(in_place) {
  limb c = n & 1;
  for (int i = 0; i < 4; i++) { wide t = (wide)r[i] - a[i] - c; r[i] = t; c = t >> BITS & 1; }
  return 0;
}
KERNEL(signed_limbs) {
  signed_wide c = 0;
  for (int i = 0; i < 4; i++) { c = (signed_wide)a[i] - b[i] + (c >> BITS); r[i] = c; }
  return c >> BITS;
}
KERNEL(signed_pairs) {
  _BitInt(128) c = 0;
  for (int i = 0; i < 3; i++) {
    c += (_BitInt(128))((unsigned long long *)a)[i] - ((unsigned long long *)b)[i];
    ((unsigned long long *)r)[i] = c;
    c >>= 64;
  }
  return 0;
}
KERNEL(columns) {
  limb w0 = 0, w1 = 0, w2 = 0;
#pragma unroll
  for (int k = 0; k < 7; k++) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      if (k - i < 0 || k - i > 3) continue;
      wide t = (wide)a[i] * b[k - i] + w0;
      w0 = t, t = (t >> BITS) + w1, w1 = t, w2 += t >> BITS;
    }
    r[k] = w0, w0 = w1, w1 = w2, w2 = 0;
  }
  return w0;
}

#define FOUR(i) _Pragma("unroll") for (int i = 0; i < 4; i++)
#define STEP(x, y, word) { wide p = (wide)(x) * (y) + word + c; word = p, c = p >> BITS; }
#define PRODUCT(t, ...) FOUR(i) { limb c = 0; FOUR(j) __VA_ARGS__ t[i + 4] = c; }
#define RETURN(t) FOUR(i) r[i] = t[i], r[i + 4] = t[i + 4]; return 0;
KERNEL(rows) { limb t[8] = {0}; PRODUCT(t, STEP(a[j], b[i], t[i + j])) RETURN(t) }
KERNEL(rows_compared) {
  limb t[8] = {0};
  PRODUCT(t, {
    wide p = (wide)a[j] * b[i];
    limb s = t[i + j] + c, high = (p >> BITS) + (s < c);
    t[i + j] = s + (limb)p, c = high + (t[i + j] < s);
  })
  RETURN(t)
}
KERNEL(rows_in_place) { limb c = n; FOUR(j) STEP(a[j], *b, r[j]) return c; }
// Other arithmetic comes between the steps, and one of them has its high word read twice.
KERNEL(rows_interrupted) {
  limb t[8] = {0}, seen = 0;
  PRODUCT(t, { STEP(a[j] ^ (i == 1 ? t[j] : 0), b[i], t[i + j]) if (i == 2 && j == 1) seen = c; })
  FOUR(i) r[i] = t[i] ^ seen, r[i + 4] = t[i + 4];
  return 0;
}
KERNEL(rows_reduced) {
  limb t[8] = {r[0], r[1], r[2], r[3]};
  FOUR(i) { limb c = 0, m = t[i] * *b; FOUR(j) STEP(m, j == 2 ? -1ul : a[j], t[i + j]) t[i + 4] = c; }
  RETURN(t)
}

KERNEL(tested_bits) {
  r[0] += a[0] + (b[0] >> 13 & 1);
  r[1] -= b[1] >> (a[1] % BITS) & 1;
  r[2] = -(limb)(a[2] != 0);
  return (a[3] > b[3]) - (a[3] < b[3]);
}
#else
#include <stdio.h>

static limb next(void) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005u + 1;
  return state >> 62 == 0 ? state >> 7 : (state >> 62 == 1 ? 0 : -1) + (state >> 40) % 3 / 2;
}

static void check(const char *name, limb kernel(limb *, const limb *, const limb *, long)) {
  limb sum = 0, r[8], a[8], b[8];
  for (int round = 0; round < 2000; round++) {
    for (int i = 0; i < 8; i++) r[i] = next(), a[i] = next(), b[i] = next();
    sum += kernel(r, a, b, round % 9);
    for (int i = 0; i < 8; i++) sum = (sum ^ sum >> 13) * 31 + r[i];
  }
  printf("%s %lu\n", name, sum);
}

#define CHECK(name) check(#name, name);
int main(void) { KERNELS(CHECK) }
#endif
