// The rounding mode is read and set as the C library does it, for SSE and the x87 alike.
// libs: -lm
#include <fenv.h>
#include <float.h>
#include <xmmintrin.h>

int main(void) {
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int mode = 0; mode < 4; mode++) {
    fesetround(modes[mode]);
    if (FLT_ROUNDS != mode) return 1;
    __builtin_set_flt_rounds(3 - mode);
    if (fegetround() != modes[3 - mode]) return 2;
    if (_MM_GET_ROUNDING_MODE() != modes[3 - mode] << 3) return 3;
  }
  return 0;
}
