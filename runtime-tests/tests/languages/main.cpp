// The translation unit that catches.

#include "shapes.h"

#include <map>
#include <memory>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <thread>

static std::string classify(void (*work)(int), int kind) {
  try {
    try {
      Trace trace("inner");
      work(kind);
      return "nothing";
    } catch (int number) {
      return "int " + std::to_string(number);
    } catch (const Degenerate &error) {
      std::printf("rethrowing %ld\n", error.tag);
      throw;
    }
  } catch (const Error &error) {
    return error.what() + std::to_string(error.code);
  } catch (const char *text) {
    return text;
  } catch (double) {
    return "double";
  } catch (...) {
    return "other";
  }
}

static void shapes() {
  std::map<std::string, std::unique_ptr<Shape>> shapes;
  for (int size : {2, -1, 3, 200, 5}) {
    try {
      shapes["shape " + std::to_string(size)].reset(make_shape(size == 200 || size == 3 ? 3 : 4, size));
    } catch (const std::exception &error) {
      std::printf("not made: %s\n", error.what());
    }
  }
  double total = 0;
  for (const auto &[name, shape] : shapes) {
    try {
      total += shape ? shape->area() : shapes.at("missing")->area();
      std::printf("%s: %d, total %g\n", name.c_str(), dynamic_cast<Tagged *>(shape.get()) != nullptr, total);
    } catch (const std::out_of_range &) {
      std::printf("%s: out of range, total %g\n", name.c_str(), total);
    } catch (const Error &error) {
      std::printf("%s: error %d, total %g\n", name.c_str(), error.code, total);
    }
  }
}

static void threads() {
  std::exception_ptr carried;
  std::thread([&] {
    std::printf("%s, %d calls\n", per_thread.name, calls);
    try {
      attempt<int>([] { fail(4); });
    } catch (...) {
      carried = std::current_exception();
    }
  }).join();
  try {
    std::rethrow_exception(carried);
  } catch (const Tagged &tagged) {
    std::printf("carried %ld, %d calls\n", tagged.tag, calls);
  }

  // This unwinds by force, in one phase.
  std::thread([] {
    Trace trace("exiting");
    pthread_exit(nullptr);
  }).join();
}

// The frame has no fixed size, and the call has arguments and a result in memory.
static void frames(int length) {
  Wide wide{{1, 2, 3, 4, 5}};
  for (int kind = 0; kind < 4; ++kind) {
    alignas(64) long aligned = kind;
    volatile long *room = static_cast<long *>(__builtin_alloca(8 * length));
    room[length - 1] = aligned;
    try {
      wide = rotate(wide, kind % 2, kind, 2, 3, 4, 5, 6, 7, length, __int128(kind + 9) << 64);
    } catch (int number) {
      wide.words[kind] += number + room[length - 1];
    }
    std::printf("%ld %ld %ld %ld %ld\n", wide.words[0], wide.words[1], wide.words[2], wide.words[3], wide.words[4]);
  }
}

int main(int argc, char **) {
  for (int kind = 0; kind <= 6; ++kind) std::printf("%d: %s\n", kind, classify(fail, kind).c_str());
  std::printf("%s\n", classify([](int kind) { with_c_cleanup(fail, kind); }, 3).c_str());

  std::set_unexpected([] { throw 0.5; });
  for (int kind : {0, 1, 4}) std::printf("filtered %d: %s\n", kind, classify(only_errors, kind).c_str());

  void (*work)() = [] { fail(3); };
  std::printf("%d\n", attempt<Error>(work) + attempt_elsewhere(work));
  shapes();
  threads();
  frames(argc + 20);

  std::set_terminate([] {
    std::printf("terminated after %d serials\n", next_serial());
    std::fflush(stdout);
    std::_Exit(0);
  });
  []() noexcept { fail(1); }();
  return 1;
}
