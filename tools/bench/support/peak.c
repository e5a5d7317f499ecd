// Prints the operations a second of a naive matrix product. With PEAK, prints those of independent multiplications and
// additions that never leave the registers, which no product can exceed.
#include <stdio.h>
#include <time.h>

#ifdef PEAK
#ifdef __AVX__
typedef double lanes __attribute__((vector_size(32)));
#else
typedef double lanes __attribute__((vector_size(16)));
#endif
enum { ROUNDS = 10000000, CHAINS = 7 };
static const double operations = 2.0 * ROUNDS * CHAINS * sizeof(lanes) / sizeof(double);

static void work(void) {
  lanes one = (lanes){0} + 1, sums[CHAINS], products[CHAINS];
  for (int i = 0; i < CHAINS; i++) sums[i] = products[i] = one;
  __asm__ volatile("" : "+x"(one));
  for (int round = 0; round < ROUNDS; round++) {
#pragma unroll
    for (int i = 0; i < CHAINS; i++) {
      sums[i] += one;
      products[i] *= one;
      __asm__ volatile("" : "+x"(sums[i]), "+x"(products[i]));
    }
  }
}
#else
enum { N = 800 };
static const double operations = 2.0 * N * N * N;
double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void work(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
}
#endif

int main(void) {
#ifndef PEAK
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i + j, b[i][j] = i - j;
#endif
  double best = 0;
  for (int round = 0; round < 10; round++) {
    clock_t start = clock();
    work();
    double rate = operations * CLOCKS_PER_SEC / (clock() - start);
    if (rate > best) best = rate;
  }
  printf("%.0f\n", best);
  return 0;
}
