// Threads, atomics, frames and branches that are too large for one instruction, and inline assembly.
#include <pthread.h>
#define CHECK(condition) if (!(condition)) return __LINE__

_Thread_local long own = 5;
_Thread_local _Alignas(64) char padded[5000] = {[4999] = 7};
static long total;
static unsigned char small;
static short highest;

static void *count(void *unused) {
  for (int i = 0; i < 1000; i++) {
    own++;
    __atomic_fetch_add(&total, 1, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&small, 1, __ATOMIC_SEQ_CST);
    __atomic_fetch_max(&highest, i - 500, __ATOMIC_ACQ_REL);
  }
  return (void *)(own + padded[4999]);
}

__attribute__((noinline)) int far_locals(int n, int a, int b, int c, int d, int e, int f, int g, int last) {
  volatile char bytes[200001];
  _Alignas(256) volatile int aligned = n;
  volatile char dynamic[n];
  bytes[0] = 1, bytes[200000] = 2, dynamic[n - 1] = 3;
  return bytes[0] + bytes[200000] + dynamic[n - 1] + aligned + last + ((long)&aligned & 255);
}

__attribute__((noinline)) int far_branch(int n) {
  if (n & 4) __asm__ volatile(".rept 9000\nadd %w0, %w0, #1\n.endr" : "+r"(n));
  return n;
}

int main(void) {
  pthread_t thread;
  void *result;
  CHECK(pthread_create(&thread, 0, count, 0) == 0);
  CHECK(count(0) == (void *)1012 && pthread_join(thread, &result) == 0 && result == (void *)1012);
  CHECK(total == 2000 && small == (unsigned char)-2000 && highest == 499 && ((long)padded & 63) == 0);
  CHECK(far_locals(total / 100, 0, 0, 0, 0, 0, 0, 0, 100) == 126);
  CHECK(far_branch(total) == 2000 && far_branch(total + 4) == 11004);
  long low = -1, high = 1, loaded;
  __asm__("adds %0, %0, %2; adc %1, %1, xzr" : "+r"(low), "+r"(high) : "I"(2) : "cc");
  __asm__("ldr %0, %1" : "=r"(loaded) : "m"(total));
  CHECK(low == 1 && high == 2 && loaded == 2000);
  return 0;
}
