// cflags: -std=c++20
// Generators, tasks that hand control to each other, exceptions, and what a frame must keep and destroy.
#include <coroutine>

static int alive;
struct Counted {
  long values[5];
  Counted(long first) : values{first, 2, 3, 4, 5} { alive++; }
  Counted(const Counted &other) : Counted(other.values[0]) {}
  ~Counted() { alive--; }
};
struct Plain { long values[6]; };

struct Generator {
  struct promise_type {
    alignas(16) double value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(double next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Generator() { handle.destroy(); }
  bool next() { handle.resume(); return !handle.done(); }
  double value() { return handle.promise().value; }
};

Generator sums(Counted counted, Plain plain, double scale) {
  long total = 0, *address = &total;
  for (int i = 0; i < 5; i++) {
    Counted inner(i);
    *address += counted.values[i] + plain.values[i] + inner.values[0];
    co_yield total * scale;
  }
}

Generator failing(int limit) {
  Counted local(1);
  try {
    co_yield 1;
    throw 5;
  } catch (int caught) { limit += caught; }
  co_yield limit;
  throw limit;
}

struct Task {
  struct promise_type {
    long result;
    std::coroutine_handle<> waiting = std::noop_coroutine();
    struct HandOver : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept { return self.promise().waiting; }
    };
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    HandOver final_suspend() noexcept { return {}; }
    void return_value(long value) { result = value; }
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  ~Task() { handle.destroy(); }
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiting) { handle.promise().waiting = waiting; return handle; }
  long await_resume() { return handle.promise().result; }
};

Task parity(long n) { co_return n & 1; }
// Without tail calls, this many hand-overs overflow the stack.
Task odds(long count) {
  long total = 0;
  for (long i = 0; i < count; i++) total += co_await parity(i);
  co_return total;
}

// It starts at once and frees itself, perhaps before its caller has its result.
struct Eager {
  struct promise_type {
    struct Later { operator Eager() { return {7, 8}; } };
    Later get_return_object() { return {}; }
    static void operator delete(void *frame, std::size_t size) {
      for (std::size_t i = 0; i < size; i++) static_cast<volatile char *>(frame)[i] = 0;
      ::operator delete(frame);
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  int first, second;
};
static std::coroutine_handle<> parked;
struct Park : std::suspend_always {
  int how;
  bool await_suspend(std::coroutine_handle<> self) {
    int way = how;
    parked = self;
    if (way == 2) self.resume();
    return way != 0;
  }
};
Eager eager(int how, int &steps) {
  Counted local(3);
  steps++;
  co_await Park{{}, how};
  steps += local.values[0];
}

int main() {
  {
    Generator all = sums(Counted(1), Plain{{10, 20, 30, 40, 50}}, 0.5), abandoned = sums(Counted(1), Plain{}, 1);
    double last = 0;
    while (all.next()) last = all.value();
    if (last != 87.5 || !abandoned.next() || abandoned.value() != 1) return 1;
  }
  {
    Generator generator = failing(2);
    if (!generator.next() || !generator.next() || generator.value() != 7) return 2;
    try { generator.next(); return 3; } catch (int thrown) { if (thrown != 7 || !generator.handle.done()) return 4; }
  }
  Task task = odds(1000000);
  task.handle.resume();
  if (!task.handle.done() || task.await_resume() != 500000) return 5;
  for (int how = 0; how < 3; how++) {
    int steps = 0;
    Eager result = eager(how, steps);
    if (how == 1) parked.resume();
    if (steps != 4 || result.first != 7 || result.second != 8) return 6;
  }
  return alive;
}
