// What the loop nests share: values to fill their arrays with, and a checksum of every bit of their results.
#include <string.h>

static double next(void) {
  static unsigned state = 1;
  state = state * 69069 + 1;
  return (int)(state >> 16) / 65536.0;
}

static unsigned long long mix(unsigned long long sum, double value) {
  unsigned long long bits;
  memcpy(&bits, &value, sizeof bits);
  return (sum ^ sum >> 29) * 1000003 + bits;
}
