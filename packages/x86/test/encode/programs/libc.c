// Uses what an executable shares with glibc: variables, function addresses, thread-local storage and exit handlers.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;
extern __thread int errno;
extern int missing(void) __attribute__((weak));
__thread int own = 5;
static __thread _Alignas(64) long wide[2];
int (*compare)(const char *, const char *) = strcmp;

static void *count(void *result) {
  *(long *)result = ++own + ++wide[1] + (long)wide % 64;
  return 0;
}
static void goodbye(void) { printf("bye"); }
static void forked(void) {}
__attribute__((constructor)) static void hello(int argc) { printf("hello %d ", argc); }

int main(int argc, char **argv) {
  long result;
  pthread_t thread;
  atexit(goodbye);
  pthread_atfork(forked, forked, forked);
  own = 100;
  pthread_create(&thread, 0, count, &result);
  pthread_join(thread, 0);
  clearenv();
  setenv("A", "b", 1);
  fopen("", "r");
  fprintf(stdout, "%ld %d %s %d %d %d %.3f ", result, own, environ[0], errno, !missing, compare == strcmp, sin(argc));
}
