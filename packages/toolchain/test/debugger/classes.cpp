// Each comment with an arrow gives an expression, and what gdb must show for it in the caller of stop().
extern "C" void stop();
static int count = 1;

namespace shapes {
enum class Kind : char { Round, Square };
struct Named { int id = 4; static int made; };
int Named::made = 30;
template <typename Number, int Size> struct Row { Number cells[Size]; };
class Circle : public virtual Named {
  Row<short, 2> centre{{5, 6}};
public:
  virtual int area(const int &scale) {
    Kind kind = Kind::Square;
    int Named::*member = &Named::id;
    stop();
    return scale * centre.cells[0] + count;
  }
  int twice(int x) { return 2 * x + id; }
};
}
// count -> 1
// id -> 4
// made -> 30
// centre -> {cells = {5, 6}}
// scale + 0 -> 7
// kind -> shapes::Kind::Square
// member -> &shapes::Named::id
// sizeof(shapes::Row<short, 2>) -> 4

int main() {
  shapes::Circle circle;
  return circle.area(7) + circle.twice(1);
}
