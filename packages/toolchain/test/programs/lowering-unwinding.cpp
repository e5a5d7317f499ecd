// Several invokes share a landing pad, with values that differ on each edge, and results that need several registers.
#include <exception>

struct Pair { long long first, second; };
static int cleaned;
struct Guard { int amount; ~Guard() { cleaned += amount; } };

__attribute__((noinline)) Pair pairOrThrow(int step, int at) {
  if (step == at) throw step;
  if (step == -at) throw "text";
  return {step, 1LL << 40};
}
__attribute__((noinline)) bool flagOrThrow(int step, int at) { return pairOrThrow(step, at).first > 0; }

__attribute__((noinline)) long long progress(int at) {
  long long done = 0;
  try {
    Guard guard{at};
    done += pairOrThrow(1, at).second;
    done += flagOrThrow(2, at) ? 10 : 0;
    done += pairOrThrow(3, at).first;
  } catch (int step) {
    return done + 100 * step;
  } catch (std::exception &) {
    return -1;
  }
  return done;
}

int main() {
  const long long big = 1LL << 40;
  if (progress(1) != 100 || progress(2) != big + 200 || progress(3) != big + 310 || progress(4) != big + 13) return 1;
  try {
    progress(-2);
  } catch (const char *) {
    return cleaned != 8;
  }
  return 2;
}
