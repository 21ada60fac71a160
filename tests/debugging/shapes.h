// Both C++ files define this, and the linker keeps one copy.
namespace shapes {
template <typename T> struct Square {
  T side;
  __attribute__((noinline)) T area() const {
    return side * side; // area
  }
};
} // namespace shapes

int twice(int side);
