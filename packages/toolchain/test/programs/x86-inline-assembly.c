// The usual constraints and modifiers of inline assembly.
#include <cpuid.h>
#include <stdint.h>
#define CHECK(condition) if (!(condition)) return __LINE__
static volatile unsigned seven = 7;
static int counter = 40;

static long process_id(void) {
  long result;
#ifdef __x86_64__
  __asm__ volatile("syscall" : "=a"(result) : "0"(39L) : "rcx", "r11", "memory");
#else
  __asm__ volatile("int $0x80" : "=a"(result) : "0"(20L) : "memory");
#endif
  return result;
}
int getpid(void);

int main(void) {
  unsigned a, b, c, d, x = seven;
  __asm__("bswap %0" : "+r"(x));
  CHECK(x == 0x07000000);
  __asm__("movl %1, %0; addl %2, %0" : "=&r"(a) : "r"(seven), "ri"(5));
  CHECK(a == 12);
  a = b = seven;
  __asm__("incl %0; addl %1, %0" : "+&r"(a) : "r"(b));
  CHECK(a == 15);
  __asm__("mull %3" : "=a"(a), "=d"(d) : "0"(0x80000000u), "rm"(seven) : "cc");
  CHECK(a == 0x80000000u && d == 3);
  __asm__("lock; addl %1, %0" : "+m"(counter) : "ir"(2));
  CHECK(counter == 42);
  x = 0x1234;
  __asm__("xchgb %h0, %b0; rolw $4, %w0" : "+Q"(x));
  CHECK(x == 0x4123);
  __asm__("shll %b1, %0" : "+g"(x) : "c"(seven));
  CHECK(x == 0x4123 << 7);
  __asm__("leal %c1(%2), %0" : "=r"(a) : "i"(3), "r"((uintptr_t)seven));
  CHECK(a == 10);

  _Bool below, equal;
  __asm__("cmpl %3, %2" : "=@ccb"(below), "=@ccz"(equal) : "r"(seven), "r"(9));
  CHECK(below && !equal);
  unsigned char byte;
  __asm__("testl %1, %1; setne %0" : "=q"(byte) : "r"(seven));
  CHECK(byte == 1);
  a = seven, b = 0;
  __asm__("again%=: addl $2, %1; decl %0; jnz again%=; jmp 1f; ud2; 1:" : "+r"(a), "+r"(b));
  CHECK(b == 14);

  char source[8] = "copying", copy[8], *to = copy, *from = source;
  uintptr_t count = sizeof copy;
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
  CHECK(copy[6] == 'g' && count == 0 && to == copy + 8);

  double root;
  __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(seven * 7.0));
  CHECK(root == 7);
  long double extended;
  __asm__("fscale" : "=t"(extended) : "0"(3.0L), "u"((long double)seven));
  CHECK(extended == 384);
  for (int i = 0; i < 20; i++) {
    __asm__ volatile("fistpl %0" : "=m"(a) : "t"(extended) : "st");
    CHECK(a == 384);
  }

  __cpuid(1, a, b, c, d);
  CHECK(d & bit_SSE2);
  __asm__ volatile("pause; rdtsc" : "=a"(a), "=d"(d));
  CHECK(a | d);
#ifdef __i386__
  uint64_t pair;
  __asm__("movl $1, %%eax; movl $2, %%edx" : "=A"(pair));
  CHECK(pair == 0x200000001);
  unsigned local = seven;
  a = 1;
  __asm__("addl %6, %0" : "+a"(a) : "b"(1), "c"(2), "d"(3), "S"(4), "D"(5), "m"(local));
  CHECK(a == 8);
#else
  register long fixed __asm__("r10") = seven;
  __asm__("movl %%r10d, %0" : "=r"(a) : "r"(fixed) : "rbx", "r12");
  CHECK(a == 7);
#endif
  CHECK(process_id() == getpid());
  return 0;
}
