// Prints what the variables of globals.test.ts hold.
#include <stdio.h>

extern unsigned char record[24];
extern int numbers[4], *pointer, second, shared, blank[], distances[2], *absent, __start_mine[], __stop_mine[];
extern char *text;
extern int (*function)(const char *);
extern __thread int counter, empty;
int chosen(void);

static int seven(void) { return 7; }
void *pick(void) { return seven; }
void early(void) { printf("early "); }
void late(void) { printf("late "); }
void last(void) { printf("last"); }

int main(void) {
  for (int i = 0; i < 24; i++) printf("%02x", record[i]);
  printf(" %d %d %s %d %d", *pointer, second, text, shared + blank[99999], function == puts);
  printf(" %d %d", *(int *)((char *)distances + distances[0]), distances[1]);
  printf(" %d %d %d %d %d ", counter, empty, !absent, (int)(__stop_mine - __start_mine), chosen());
}
