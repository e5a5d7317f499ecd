// Each side defines the same functions and calls the other's, with arguments that run out of registers.
#include <stdarg.h>
#ifdef PEER
#define OWN(name) peer_##name
#define OTHER(name) ordo_##name
#else
#define OWN(name) ordo_##name
#define OTHER(name) peer_##name
#endif
#define BOTH(result, name, ...) result OTHER(name)(__VA_ARGS__); result OWN(name)(__VA_ARGS__)
#define CHECK(condition) if (!(condition)) return __LINE__

typedef struct { float a, b, c; } Floats;
typedef struct { _Alignas(16) double a; double b; } Aligned;
typedef struct { long double a, b; } Quads;
typedef struct { _Float16 a, b, c; } Halves;
typedef struct { long a, b; } Pair;
typedef struct { long a[5]; } Large;
typedef int Wide __attribute__((vector_size(16)));
typedef short Narrow __attribute__((vector_size(8)));
typedef long Single __attribute__((vector_size(8)));
typedef struct { Narrow a, b; } Narrows;

BOTH(Floats, floats, Floats p, Floats q, Floats r, float s, Aligned t, Halves u, Quads v, Narrows w, _Float16 x) {
  return (Floats){p.a + q.c + r.b * s, t.b + u.c + w.b[2], v.b - x};
}
BOTH(Pair, words, int a, __int128 b, long c, long d, long e, Pair f, char g, __int128 h, _Bool i, short j) {
  return (Pair){a + (b >> 64) + e + f.b, g + (h >> 64) + i + j};
}
BOTH(Large, large, Large a, Halves b, Single c, Narrow d, Wide e) {
  a.a[4] += b.b + c[0] + d[3] + e[2];
  return a;
}
BOTH(double, unnamed, int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--) {
    sum += va_arg(list, Floats).c;
    sum += va_arg(list, __int128);
    sum += va_arg(list, long double);
    sum += va_arg(list, int);
  }
  return sum;
}
// It overwrites the upper halves of the registers whose lower halves it preserves.
BOTH(void, scribble, void) {
  __asm__ volatile("movi v8.2d, #0; movi v9.2d, #0; movi v15.2d, #0" ::: "v8", "v9", "v15");
}

static volatile Wide lanes = {1, 2, 3, 4};
static volatile double real = 2.5;

// The constant is made once, before the loop, and so lives across the calls.
__attribute__((noinline)) static void add_in_loop(int count) {
  while (count--) {
    OTHER(scribble)();
    lanes += (Wide){0, 0, 0, 10};
  }
}

int OTHER(check)(void);
int OWN(check)(void) {
  Floats f = {1, 2, 3};
  Floats g = OTHER(floats)(f, f, f, 4, (Aligned){5, 6}, (Halves){7, 8, 9}, (Quads){10, 11}, (Narrows){{0}, {1, 2, 3, 4}}, 0.5);
  CHECK(g.a == 12 && g.b == 18 && g.c == 10.5);
  Pair p = OTHER(words)(1, (__int128)2 << 64, 0, 0, 4, (Pair){0, 8}, 16, (__int128)32 << 64, 1, -64);
  CHECK(p.a == 15 && p.b == -15);
  CHECK(OTHER(large)((Large){{0, 0, 0, 0, 1}}, (Halves){0, 2, 0}, (Single){4}, (Narrow){0, 0, 0, 8}, lanes).a[4] == 18);
  CHECK(OTHER(unnamed)(3, f, (__int128)1, 2.L, 4, f, (__int128)8, 16.L, 32, f, (__int128)64, 128.L, 256) == 520);
  Wide kept = lanes;
  double scalar = real;
  OTHER(scribble)();
  lanes = kept;
  CHECK(lanes[3] == 4 && scalar == 2.5);
  add_in_loop(2 * real);
  CHECK(lanes[3] == 54);
  return 0;
}

#ifndef PEER
int main(void) { return ordo_check() ?: peer_check(); }
#endif
