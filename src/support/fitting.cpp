#include <cstdio>
#include <pleat/core/fitting.hpp>

namespace pleat::detail {

void refuse_scalar(const char* operation, long double value, const char* type) {
  const bool is_integer = std::abs(value) < 0x1p64L && value == std::trunc(value);
  std::array<char, 32> text{};
  static_cast<void>(std::snprintf(text.data(), text.size(), is_integer ? "%.0Lf" : "%Lg", value));
  fail(operation, {"the scalar ", text.data(), " does not fit ", type});
}

void refuse_imaginary_part(const char* operation) {
  fail(operation, {"the scalar has an imaginary part, but the elements are real"});
}

}  // namespace pleat::detail
