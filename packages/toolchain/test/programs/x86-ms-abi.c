// Microsoft's convention, both ways against gcc: positions, copies, variable arguments and the registers it preserves.
// targets: x86_64
// peer: gcc
#define MS __attribute__((ms_abi, noinline))
#ifdef PEER
#define MINE(name) peer_##name
#define THEIRS(name) own_##name
#else
#define MINE(name) own_##name
#define THEIRS(name) peer_##name
#endif

typedef float lanes __attribute__((vector_size(16)));
struct three { long a, b, c; };

MS double THEIRS(mixed)(int, double, long, float, double, char, struct three, lanes);
MS double THEIRS(sum)(double, int, ...);
MS struct three THEIRS(make)(lanes, long);
void THEIRS(plain)(void);
int THEIRS(all)(void);

void MINE(plain)(void) {
  __asm__ volatile("xorl %%esi, %%esi; xorl %%edi, %%edi; pxor %%xmm6, %%xmm6; pxor %%xmm15, %%xmm15" ::: "rsi", "rdi", "xmm6", "xmm15");
}

MS double MINE(mixed)(int a, double b, long c, float d, double e, char f, struct three g, lanes h) {
  THEIRS(plain)();
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g.c + 8 * h[3];
}

MS double MINE(sum)(double total, int count, ...) {
  __builtin_ms_va_list list, again;
  __builtin_ms_va_start(list, count);
  __builtin_ms_va_copy(again, list);
  for (int i = 0; i < count; i++) total += i % 2 ? __builtin_va_arg(list, int) : __builtin_va_arg(list, double);
  return total + __builtin_va_arg(again, double);
}

MS struct three MINE(make)(lanes v, long n) { return (struct three){v[0], v[2], n}; }

static volatile double seed = 0.5;

int MINE(all)(void) {
  double a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed, i = seed, j = seed;
  if (THEIRS(mixed)(1, 1, 1, 1, 1, 1, (struct three){0, 0, 1}, (lanes){0, 0, 0, 1}) != 36) return 1;
  if (THEIRS(sum)(0.25, 5, 1.5, 2, 3.5, 4, 5.5) != 18.25) return 2;
  struct three made = THEIRS(make)((lanes){1, 2, 3, 4}, 5);
  if (made.a != 1 || made.b != 3 || made.c != 5) return 3;
  return a + b + c + d + e + f + g + h + i + j != 5;
}

#ifdef PEER
int main(void) { return own_all() + 10 * peer_all(); }
#endif
