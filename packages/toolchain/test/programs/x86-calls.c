// Calls that take more than the plain convention: guaranteed tail calls, conventions in which the callee pops, strictly
// aligned copies, and looking up the chain of frames.
// peer: gcc
// cflags: -fno-omit-frame-pointer -Wno-psabi
#include <stdint.h>
#define NOINLINE __attribute__((noinline))
struct wide { _Alignas(64) long words[9]; };
#ifdef __i386__
#define CONVENTIONS(F) F(a, stdcall) F(b, fastcall) F(c, thiscall) F(d, regparm(3))
#else
#define CONVENTIONS(F) F(a, sysv_abi)
#endif
#define HEADER(name, convention) __attribute__((convention)) int name(int x, int y, double z, int w)
#define DECLARE(name, convention) HEADER(own_##name, convention); HEADER(peer_##name, convention);
CONVENTIONS(DECLARE)
int peer_calls(void), peer_wide(int, struct wide);

#ifdef PEER
#define DEFINE(name, convention) HEADER(peer_##name, convention) { return x - y + (int)z * w; }
#define CALL(name, convention) + own_##name(9, 2, 3.5, 5) - 22
CONVENTIONS(DEFINE)
int peer_calls(void) { return 0 CONVENTIONS(CALL); }
int peer_wide(int first, struct wide copy) { return first + copy.words[8]; }
#else
#define DEFINE(name, convention) HEADER(own_##name, convention) { return peer_##name(y, x, z, w) + 2 * (x - y); }
CONVENTIONS(DEFINE)

// Ten million frames would overflow the stack. The arguments rotate, so each is read before any is replaced.
#define MANY long n, long a, long b, long c, long d, long e, long f, long g, double h
long odd(MANY);
long (*volatile through)(MANY) = odd;
NOINLINE long even(MANY) {
  if (n == 0) return a + 10 * g + (long)h;
  __attribute__((musttail)) return through(n - 1, g, a, b, c, d, e, f, h + 1);
}
NOINLINE long odd(MANY) { __attribute__((musttail)) return even(n - 1, g, a, b, c, d, e, f, h); }

NOINLINE int is_aligned(int first, struct wide copy) {
  volatile uintptr_t address = (uintptr_t)&copy;
  return address % 64 == 0 && copy.words[8] == first;
}

NOINLINE void *caller_frame(void) { return __builtin_frame_address(1); }
NOINLINE void *return_address(void) { return __builtin_return_address(0); }

int main(void) {
  if (peer_calls() != 0) return 1;
  if (even(14000000, 1, 2, 3, 4, 5, 6, 7, 0) != 7000071) return 2;
  struct wide wide = {{[8] = 6}};
  if (!is_aligned(6, wide) || peer_wide(1, wide) != 7) return 3;
  if (caller_frame() != __builtin_frame_address(0)) return 4;
  return (uintptr_t)return_address() - (uintptr_t)main < 4096 ? 0 : 5;
}
#endif
