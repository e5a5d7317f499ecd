// What __builtin_object_size and its dynamic form answer is never wrong: the size, or "unknown".
#include <stddef.h>
#include <stdlib.h>

volatile size_t ten = 10, three = 3;
volatile int yes = 1;
char *volatile kept;
void never_defined(void);

#define CHECK(pointer, most, least, exact)                                                                   \
  do {                                                                                                       \
    size_t upper = __builtin_object_size(pointer, 0), lower = __builtin_object_size(pointer, 2);             \
    size_t dynamic = __builtin_dynamic_object_size(pointer, 0);                                              \
    if ((upper != (size_t)(most) && upper != (size_t)-1) || (lower != (size_t)(least) && lower != 0) ||      \
        (dynamic != (size_t)(exact) && dynamic != (size_t)-1))                                               \
      return __LINE__;                                                                                       \
    known += (upper == (size_t)(most)) + (lower == (size_t)(least)) + (dynamic == (size_t)(exact)) == 3;     \
    asked++;                                                                                                 \
  } while (0)

int main(void) {
  int known = 0, asked = 0;
  char small[8], large[32], *fixed = malloc(20), *varying = calloc(ten, three);
  kept = small, kept = large, kept = fixed, kept = varying;
  CHECK(fixed + 5, 15, 15, 15);
  CHECK(varying + 4, -1, 0, 26);
  char *either = yes ? small + 2 : large;
  CHECK(either + 1, 31, 5, 5);
  char *indexed = large + ten, *before = large - three, *past = small + ten;
  CHECK(indexed, -1, 0, 22);
  CHECK(before, -1, 0, 0);
  CHECK(past, -1, 0, 0);
  char array[ten];
  kept = array;
  CHECK(array + 1, -1, 0, 9);
  size_t left = 30;
  for (char *p = varying; left > three; p += 9, left -= 9) CHECK(p, -1, 0, left);
  if (__builtin_constant_p(ten)) never_defined();
  // Without optimization the pointers live in memory, and nothing is known of them.
  int one = 1;
  return __builtin_constant_p(one) && known != asked;
}
