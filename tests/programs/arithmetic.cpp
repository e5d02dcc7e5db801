#include "programs/program.hpp"

namespace testing {

// Only the first few are needed at every rank, for chains.
void add_arithmetic(Operations& ops) {
  using A = const List&;
  define<0, 6, 2, 2>(ops, "add", [](A, const auto& x, const auto& y) { return x + y; });
  define<0, 6, 2, 2>(ops, "subtract", [](A, const auto& x, const auto& y) { return x - y; });
  define<0, 6, 2, 2>(ops, "multiply", [](A, const auto& x, const auto& y) { return x * y; });
  define<0, 6, 2>(ops, "relu", [](A, const auto& x) { return relu(x); });
  define<2, 2, 2, 2>(ops, "divide",
                     [](A, const auto& x, const auto& y) { return x / (y + 0.0625); });
  define<2, 2, 2, 2>(ops, "maximum", [](A, const auto& x, const auto& y) { return maximum(x, y); });
  define<2, 2, 2, 2>(ops, "minimum", [](A, const auto& x, const auto& y) { return minimum(x, y); });
  define<2, 2, 2, 2>(ops, "pow",
                     [](A, const auto& x, const auto& y) { return pow(abs(x) + 0.5, y); });
  define<2, 2, 2, 2>(ops, "remainder",
                     [](A, const auto& x, const auto& y) { return remainder(x, y + 0.0625); });
  define<2, 2, 2, 2>(ops, "where",
                     [](A, const auto& x, const auto& y) { return where(x > y, -x, y); });
  define<2, 2, 2, 3>(ops, "clamp", [](A, const auto& x, const auto& y, const auto& z) {
    return clamp(x, y, z + 0.0625);
  });
  define<2, 2, 2, 2>(ops, "complex", [](A, const auto& x, const auto& y) {
    const auto z = complex(x, y + 0.0625);
    return imag(conj(z) / square(z)) + abs(z) * real(exp(z));
  });
  define<2, 2, 2>(ops, "roots",
                  [](A, const auto& x) { return sqrt(square(x) + 1) + rsqrt(x + 3); });
  define<2, 2, 2>(ops, "exp_log", [](A, const auto& x) { return exp(x) + log(x + 3); });
  define<2, 2, 2>(ops, "sin_cos", [](A, const auto& x) { return sin(x) + 2 * cos(x); });
  define<2, 2, 2>(ops, "squashes",
                  [](A, const auto& x) { return tanh(x) + 2 * erf(x) + 4 * sigmoid(x); });
  define<2, 2, 2>(ops, "roundings", [](A, const auto& x) {
    return x * (floor(x) + 2 * ceil(x) + 4 * round(x) + floor_divide(x, 0.75));
  });
}

}  // namespace testing
