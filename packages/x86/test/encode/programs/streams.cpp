// Compiled twice, with and without FIRST, so that two objects hold the same comdat groups.
#include <iostream>
#include <stdexcept>

inline int next() {
  static int count;
  if (++count == 2) throw std::runtime_error("twice");
  return count;
}

#ifdef FIRST
int first() { return next(); }
#else
int first();
int main() try {
  std::cout << first() << ' ';
  next();
} catch (const std::exception &error) {
  std::cout << error.what();
}
#endif
