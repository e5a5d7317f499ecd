// Runs each kernel on the same inputs, which favour the edges of every type, and prints a hash of what it writes.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 300 };

extern void (*const kernels[])(void *out, const void *in);

static struct {
  _Alignas(16) uint8_t bytes[256];
  float floats[64];
  double doubles[32];
  struct { _Alignas(16) long double value; } extended[16];
} inputs[ROUNDS];

static uint64_t next(void) {
  static uint64_t state = 88172645463325252ull;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static uint64_t integer(int bits) {
  uint64_t sign = 1ull << (bits - 1);
  uint64_t choices[] = {0, 1, -1, sign, sign - 1, next() % 9, 1ull << next() % bits, next(), next(), next()};
  return choices[next() % 10];
}

static long double real(void) {
  long double choices[] = {0.0, -0.0, 1, -2.5, INFINITY, NAN, 0x1.8p31, 0x1.8p63, (int8_t)next() / 4.0L,
                           (int32_t)next() / 3.0L, (int64_t)next() / 7.0L};
  return choices[next() % 11];
}

int main(void) {
  for (int round = 0; round < ROUNDS; round++) {
    int size = 1 << round % 4;
    for (int at = 0; at < 256; at += size) memcpy(inputs[round].bytes + at, &(uint64_t){integer(8 * size)}, size);
    for (int i = 0; i < 64; i++) inputs[round].floats[i] = real();
    for (int i = 0; i < 32; i++) inputs[round].doubles[i] = real();
    for (int i = 0; i < 16; i++) inputs[round].extended[i].value = real();
  }
  for (int k = 0; kernels[k]; k++) {
    uint32_t hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
      _Alignas(16) uint8_t out[80];
      memcpy(out, inputs[round].bytes + 176, sizeof out);
      kernels[k](out, &inputs[round]);
      for (unsigned i = 0; i < sizeof out; i++) hash = (hash ^ out[i]) * 16777619;
    }
    printf("%08x\n", hash);
    fflush(stdout);
  }
}
