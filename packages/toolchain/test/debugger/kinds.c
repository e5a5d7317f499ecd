// Each comment with an arrow gives an expression, and what gdb must show for it in the caller of stop().
typedef enum { RED, GREEN = -4 } Colour;
struct node { struct node *next; unsigned low : 3; int high : 9; union { short half; char letter; }; };
struct big { long long a[3]; };

const int table[2][2] = {{1, 2}, {3, 4}};
static Colour colour = GREEN;
_Thread_local int mine = 6;

void stop(void) {}

int inspect(int length, long long wide, float ratio, struct big copy, const char *text) {
  static int calls = 8;
  struct node last = {0, 5, -100, {66}}, first = {&last};
  _Alignas(64) double aligned = 2.5;
  _Bool flag = 1;
  void (*callback)(void) = stop;
  int sized[length], shadowed = 1;
  sized[0] = sized[1] = sized[2] = 9;
  {
    int shadowed = 2;
    stop();
  }
  return calls + mine + colour + sized[1];
}
// table -> {{1, 2}, {3, 4}}
// colour -> GREEN
// mine -> 6
// calls -> 8
// wide -> -5000000000
// copy -> {a = {1, 2, 3}}
// text -> "text"
// *first.next -> {next = 0x0, low = 5, high = -100, {half = 66, letter = 66 'B'}}
// aligned -> 2.5
// flag -> true
// callback -> (void (*)(void)) <stop>
// sized -> {9, 9, 9}
// shadowed -> 2

int main(void) { return inspect(3, -5000000000, 0.5f, (struct big){{1, 2, 3}}, "text"); }
