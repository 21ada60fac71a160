#include "shapes.h"

int twice(int side) {
  return 2 * shapes::Square<int>{side}.area(); // twice calls
}
