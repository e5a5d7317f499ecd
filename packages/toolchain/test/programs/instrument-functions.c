// cflags: -finstrument-functions
// The hooks see every function, inlined or not, once on the way in and once on the way out.
#define QUIET __attribute__((no_instrument_function))
static void *volatile trace[8];
static volatile int count;
QUIET void __cyg_profile_func_enter(void *function, void *site) { trace[count++] = function; }
QUIET void __cyg_profile_func_exit(void *function, void *site) { trace[count++] = (char *)function + 1; }

static int inner(int x) { return x + 1; }
static int outer(int x) {
  if (x < 0) return 0;
  return inner(x) * 2;
}

QUIET int main(void) {
  if (outer(count) != 2 || count != 4) return 1;
  return trace[0] != outer || trace[1] != inner || trace[2] != (char *)inner + 1 || trace[3] != (char *)outer + 1;
}
