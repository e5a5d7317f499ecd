// Short comparisons of memory and square roots are done in line, with the library's results and its `errno`.
// libs: -lm
#include <errno.h>
#include <math.h>
#include <string.h>

static unsigned char a[40], b[40];
#define COMPARES(n)                                                                 \
  for (volatile int at = 0; at < 40; at++) {                                        \
    a[at] = 0x80, b[at] = 1, b[(at + 1) % 40] = at < 39 ? 0xff : 0;                 \
    if ((memcmp(a, b, n) != 0) != (at < n) || (memcmp(a, b, n) > 0) != (at < n)) return n; \
    if ((memcmp(b, a, n) < 0) != (at < n)) return n;                                \
    a[at] = b[at] = b[(at + 1) % 40] = 0;                                           \
  }

int main(void) {
  COMPARES(1) COMPARES(2) COMPARES(3) COMPARES(4) COMPARES(7) COMPARES(8) COMPARES(13) COMPARES(32) COMPARES(33)
  volatile double square = 6.25, negative = -1;
  errno = 0;
  if (sqrt(square) != 2.5 || sqrtf(square) != 2.5f || errno != 0) return 100;
  return isnan(sqrt(negative)) && errno == EDOM ? 0 : 101;
}
