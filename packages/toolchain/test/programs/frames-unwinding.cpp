// Exceptions pass through frames that are built late, realigned or of dynamic size, from code that stands after an
// epilogue, and the values that the catcher keeps in callee-saved registers survive.
#include <alloca.h>
#include <stdint.h>

#define APART __attribute__((noinline))

static volatile int limit = 3;
static void *volatile seen;

APART static int check(int value) {
  if (value > limit) throw value;
  return value + 1;
}

APART static int framedLate(int value, int other) {
  if (value == 0) return other;
  if (__builtin_expect(value > 100, 0)) return check(value) * other + value;
  int first = check(value - 1);
  return check(first) * other + first;
}

APART static int realignedAndGrowing(int value, int other) {
  alignas(64) volatile int aligned = other;
  seen = alloca(16 * value + 1);
  if ((uintptr_t)&aligned % 64 != 0) return -1000;
  return framedLate(value, other) + aligned;
}

APART static int sharedTails(int value, int other) {
  switch (value % 3) {
  case 0: seen = nullptr; return realignedAndGrowing(value, other) + other;
  case 1: seen = (void *)&limit; return realignedAndGrowing(value, other) + other;
  default: return framedLate(value, other) + other;
  }
}

int main() {
  static volatile const int inputs[] = {0, 1, 2, 4, 5, 101, 102};
  int returned = 0, thrown = 0, weighted = 0;
  for (int i = 0; i < 7; i++) {
    try {
      returned += sharedTails(inputs[i], i + 1);
    } catch (int value) {
      thrown++;
      weighted += value * i;
    }
  }
  return returned == 26 && thrown == 4 && weighted == 1145 ? 0 : 1;
}
