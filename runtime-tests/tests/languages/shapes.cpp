// The translation unit that throws.

#include "shapes.h"

thread_local Trace per_thread("per thread");

namespace {
struct Private {};

struct Square : Shape {
  double side;
  explicit Square(double side) : side(side) {
    Trace trace("square");
    if (side < 0) throw Degenerate(4);
  }
  double area() const override { return side * side; }
};

struct Triangle : Tagged, Shape {
  double side;
  explicit Triangle(double side) : side(side) {}
  double area() const override { return side > 100 ? throw Error(3) : side * side * 0.433; }
};
} // namespace

Shape *make_shape(int sides, double size) {
  if (sides == 3) return new Triangle(size);
  return new Square(size);
}

void fail(int kind) {
  switch (kind) {
  case 1: throw 42;
  case 2: throw 2.5;
  case 3: throw Error(next_serial());
  case 4: throw Degenerate(initialized_once);
  case 5: throw "text";
  case 6: throw Private();
  }
}

int attempt_elsewhere(void (*work)()) { return attempt<Error>(work); }

// A dynamic exception specification is a filter.
void only_errors(int kind) throw(Error, double) {
  Trace trace("filtered");
  fail(kind);
}

Wide rotate(Wide wide, int kind, long a, long b, long c, long d, long e, long f, long g, long h, __int128 last) {
  fail(kind);
  return {{wide.words[4] + a + b, wide.words[0] + c + d, wide.words[1] + e + f, wide.words[2] + g + h, long(last >> 64)}};
}
