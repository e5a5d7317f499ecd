// An exception leaves functions of every convention, also one whose return address a guaranteed tail call has moved.
// targets: x86_64
static volatile long one = 1;
#define KEPT __attribute__((noinline))
#define JUMPS __attribute__((swiftasynccall))

KEPT static void raise(long code) { if (one) throw code; }
KEPT JUMPS void many(long a, long b, long c, long d, long e, long f, long g, long h, long i) { raise(a + i); one = 1; }
KEPT JUMPS void few(long a) { return many(a, 2, 3, 4, 5, 6, 7, 8, 9); }
KEPT static void through(long a) { few(a); one = 1; }

KEPT __attribute__((ms_abi)) static double catches(long a) {
  try { raise(a); } catch (long code) { return code; }
  return 0;
}

int main() {
  long total = 0;
  double half = one * 0.5;
  for (int round = 0; round < 3; round++) {
    try { few(one); } catch (long code) { total += code; }
    try { through(one); } catch (long code) { total += code; }
    total += catches(4) * half;
  }
  return total != 66;
}
