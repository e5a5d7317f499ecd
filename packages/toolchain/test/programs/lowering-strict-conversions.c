// Conversions of unsigned and wide integers heed the rounding mode, and raise only the exceptions that are due.
// libs: -lm
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#pragma STDC FENV_ACCESS ON

#define CHECK(condition) do { if (!(condition)) return __LINE__; } while (0)

typedef uint32_t Words __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));

static volatile uint32_t zero, largest = UINT32_MAX;
static volatile uint64_t zero64, largest64 = UINT64_MAX;
static volatile _BitInt(128) wide = ((_BitInt(128))1 << 100) + 1, least = -((_BitInt(128))1 << 126) * 2;
static volatile unsigned _BitInt(128) widest = -1;
static volatile Words words = {0, UINT32_MAX, 0x80000001, 7};
static volatile double three = 3, huge = 0x1.8p63, large = 0x1.8p31;

int main(void) {
  fesetround(FE_DOWNWARD);
  CHECK(!signbit((double)zero) && !signbit((float)zero) && !signbit((double)zero64) && !signbit((long double)zero64));
  CHECK((float)largest == 0x1.fffffep31f && (double)largest64 == 0x1.fffffffffffffp63);
  CHECK((double)wide == 0x1p100 && (double)-wide == -0x1.0000000000001p100 && (float)least == -0x1p127f);
  CHECK((float)widest == 0x1.fffffep127f);
  Floats floats = __builtin_convertvector(words, Floats);
  CHECK(!signbit(floats[0]) && floats[1] == 0x1.fffffep31f && floats[2] == 0x1p31f && floats[3] == 7);

  fesetround(FE_UPWARD);
  CHECK((float)largest == 0x1p32f && (double)largest64 == 0x1p64 && isinf((float)widest));
  CHECK((double)wide == 0x1.0000000000001p100 && (float)wide == 0x1.000002p100f && (double)-wide == -0x1p100);

  fesetround(FE_TONEAREST);
  CHECK((double)wide == 0x1p100 && (double)widest == 0x1p128);
  feclearexcept(FE_ALL_EXCEPT);
  CHECK((uint64_t)three == 3 && (uint64_t)huge == 3ull << 62 && (uint32_t)large == 3u << 30 && (uint32_t)three == 3);
  CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
  return 0;
}
