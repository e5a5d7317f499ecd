// Every kind of access to the fields of a global, by each way of reaching it. A thread's own variables are addressed
// through a segment, which `lea` and the string instructions ignore.
// peer: gcc
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef int Lanes __attribute__((vector_size(16)));
struct Small { long v[5]; };
struct Large { long v[100]; };
struct Fields {
  char tag, bytes[7];
  short half;
  unsigned bits : 5, limbs[4];
  _Alignas(8) long long wide;
  long double real;
  Lanes lanes;
  long (*function)(long);
  va_list list;
  struct Small small;
  struct Large large, copy;
};

#ifdef PEER
struct Fields external;
__thread struct Fields externalOfThread;
#else
extern struct Fields external;
extern __thread struct Fields externalOfThread;
struct Fields local;
__thread struct Fields localOfThread;

#define APART __attribute__((noinline))
#define EXPECT(condition) ((condition) ? (void)0 : exit(__LINE__))

APART long small(struct Small s) { return s.v[0] + s.v[4]; }
APART long large(struct Large s) { return s.v[3] + s.v[99]; }
APART struct Large made(long last) { return (struct Large){.v[3] = 1, .v[99] = last}; }
APART long twice(long x) { return 2 * x; }

#define ACCESSES(g)                                                                                  \
  APART long g##Small(void) { return small(g.small); }                                               \
  APART long g##Large(void) { return large(g.large); }                                               \
  APART void g##Result(long last) { g.large = made(last); }                                          \
  APART void g##Copy(void) { g.copy = g.large; }                                                     \
  APART void g##Fill(int byte) { memset(g.bytes, byte, 7); }                                         \
  APART int g##Joined(void) { return (unsigned char)g.tag | (unsigned char)g.bytes[0] << 8; }        \
  APART long g##Indexed(long i) { return g.large.v[i]++; }                                           \
  APART void g##Bits(void) { g.bits += 30; }                                                         \
  APART int g##Count(int n) { return n + (g.half != 0); }                                            \
  APART long g##Call(long x) { return g.function(x); }                                               \
  APART long double g##Real(void) { return g.real *= 3; }                                            \
  APART int g##Lanes(Lanes x) { return (g.lanes += x)[2]; }                                          \
  APART long long g##Atomic(long long x) { return __atomic_fetch_xor(&g.wide, x, __ATOMIC_SEQ_CST); } \
  APART void g##Carry(unsigned x) {                                                                  \
    unsigned carry;                                                                                  \
    g.limbs[1] = __builtin_addc(g.limbs[1], x, 0, &carry);                                           \
    g.limbs[2] = __builtin_addc(g.limbs[2], 0, carry, &carry);                                       \
  }                                                                                                  \
  APART int g##List(int first, ...) {                                                                \
    va_start(g.list, first);                                                                         \
    int second = va_arg(g.list, int);                                                                \
    va_end(g.list);                                                                                  \
    return second;                                                                                   \
  }                                                                                                  \
  APART void *g##Assembly(void) {                                                                    \
    void *address;                                                                                   \
    __asm__("incw %1; lea %1, %0" : "=r"(address), "+m"(g.half));                                    \
    return address;                                                                                  \
  }                                                                                                  \
  APART void g##Check(void) {                                                                        \
    g.small.v[0] = 2, g.small.v[4] = 5, g.tag = 1, g.bits = 3, g.function = twice, g.real = 1.5;     \
    g.limbs[1] = -1, g.wide = 1ll << 40;                                                             \
    g##Result(8), g##Copy(), g##Fill(2), g##Bits(), g##Carry(3);                                     \
    EXPECT(g##Small() == 7 && g##Large() == 9 && g.copy.v[99] == 8);                                 \
    EXPECT(g##Joined() == 0x201 && g.bytes[6] == 2 && g.bits == 1);                                  \
    EXPECT(g##Indexed(99) == 8 && g.large.v[99] == 9);                                               \
    EXPECT(g##Count(4) == 4 && g##Assembly() == &g.half && g##Count(4) == 5);                        \
    EXPECT(g##Call(21) == 42 && g##Real() == 4.5 && g##Lanes((Lanes){1, 2, 3, 4}) == 3);             \
    EXPECT(g##Atomic(5) == 1ll << 40 && g.wide == (1ll << 40) + 5);                                  \
    EXPECT(g.limbs[1] == 2 && g.limbs[2] == 1 && g##List(1, 6) == 6);                                \
  }

ACCESSES(local)
ACCESSES(external)
ACCESSES(localOfThread)
ACCESSES(externalOfThread)

int main(void) {
  localCheck();
  externalCheck();
  localOfThreadCheck();
  externalOfThreadCheck();
}
#endif
