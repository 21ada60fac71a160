#include "shapes.h"

int unused(int side) { return shapes::Square<long>{side}.area(); }

int main(int argc, char **) {
  int sum = twice(argc); // main calls
  return sum - 2 * shapes::Square<int>{argc}.area();
}
