#include <cstdio>

extern "C" int guarded(int kind);

extern "C" void fail(int kind) {
  if (kind == 1) throw 1;
  if (kind == 2) throw 2.0;
  if (kind == 3) throw 'c';
}

int main() {
  for (int kind = 0; kind < 4; kind++) std::printf("%d ", guarded(kind));
}
