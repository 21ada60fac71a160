// What both translation units define, so that the linker must drop one copy of each.

#pragma once

#include <cstdio>
#include <exception>

struct Trace {
  const char *name;
  explicit Trace(const char *name) : name(name) { std::printf("+%s\n", name); }
  ~Trace() { std::printf("-%s%s\n", name, std::uncaught_exceptions() ? " (unwinding)" : ""); }
};

struct Error : std::exception {
  int code;
  explicit Error(int code) : code(code) {}
  const char *what() const noexcept override { return "error"; }
};

struct Tagged {
  virtual ~Tagged() = default;
  long tag = 77;
};

// Catching it as an `Error` moves the pointer.
struct Degenerate : Tagged, Error {
  using Error::Error;
  const char *what() const noexcept override { return "degenerate"; }
};

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Wide {
  long words[5];
};

inline int next_serial() {
  static int serial = std::printf("first serial\n");
  return ++serial;
}

inline int initialized_once = next_serial();
inline thread_local int calls = 0;
extern thread_local Trace per_thread;

template <class Caught, class Work> [[gnu::noinline]] int attempt(Work work) {
  Trace trace("attempt");
  ++calls;
  try {
    work();
  } catch (const Caught &) {
    return 1;
  }
  return 0;
}

Shape *make_shape(int sides, double size);
void fail(int kind);
int attempt_elsewhere(void (*work)());
void only_errors(int kind) throw(Error, double);
Wide rotate(Wide wide, int kind, long a, long b, long c, long d, long e, long f, long g, long h, __int128 last);
extern "C" void with_c_cleanup(void (*work)(int), int argument);
