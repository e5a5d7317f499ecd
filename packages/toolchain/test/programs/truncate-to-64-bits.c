// A cast to a 64-bit integer truncates at every exponent, whatever the rounding mode.
// libs: -lm
#include <fenv.h>
#include <stdint.h>
#include <string.h>

__attribute__((noinline)) static int64_t ofDouble(double x) { return x; }
__attribute__((noinline)) static int64_t ofFloat(float x) { return x; }
__attribute__((noinline)) static uint64_t unsignedOfDouble(double x) { return x; }

static uint64_t whole(uint64_t significand, int shift) {
  return shift >= 0 ? significand << shift : shift > -64 ? significand >> -shift : 0;
}

static int check(int isNegative, int exponent, uint64_t fraction) {
  uint64_t bits = (uint64_t)isNegative << 63 | (uint64_t)(exponent + 1023) << 52 | fraction;
  double wide;
  memcpy(&wide, &bits, 8);
  uint64_t expected = whole(1ull << 52 | fraction, exponent - 52);
  if (!isNegative && unsignedOfDouble(wide) != expected) return 1;
  if (exponent == 63) return 0;
  if (ofDouble(wide) != (isNegative ? -expected : expected)) return 2;
  if (exponent < -127) return 0;

  uint32_t narrowBits = (uint32_t)isNegative << 31 | (exponent + 127) << 23 | fraction >> 29;
  float narrow;
  memcpy(&narrow, &narrowBits, 4);
  expected = whole(1 << 23 | fraction >> 29, exponent - 23);
  return ofFloat(narrow) != (isNegative ? -expected : expected) ? 3 : 0;
}

int main(void) {
  const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const uint64_t fractions[] = {0, 1, 1ull << 51, 0x5555555555555, 0xaaaaaaaaaaaaa, 0xfffffffffffff};
  for (int mode = 0; mode < 4; mode++) {
    fesetround(modes[mode]);
    for (int exponent = -1023; exponent <= 63; exponent++)
      for (int i = 0; i < 12; i++) {
        int fault = check(i & 1, exponent, fractions[i / 2]);
        if (fault) return fault;
      }
    if (ofDouble(-0x1p63) != INT64_MIN) return 4;
  }
  return 0;
}
