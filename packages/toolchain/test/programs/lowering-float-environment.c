// Under FENV_ACCESS, arithmetic heeds the rounding mode and raises its exceptions between the calls around it.
// libs: -lm
#include <fenv.h>
#include <math.h>
#pragma STDC FENV_ACCESS ON

int main(void) {
  double one = 1, three = 3, zero = 0;
  fesetround(FE_UPWARD);
  double above = one / three, ceiling = rint(above);
  float narrow = above;
  fesetround(FE_DOWNWARD);
  double below = one / three;
  fesetround(FE_TONEAREST);
  if (!(below < above) || ceiling != 1 || !(narrow > above) || (int)trunc(three / 2) != 1) return 1;
  feclearexcept(FE_ALL_EXCEPT);
  one / zero;
  return !fetestexcept(FE_DIVBYZERO);
}
