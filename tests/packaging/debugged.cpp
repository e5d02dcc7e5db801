// `debugger.sh` prints each variable in gdb, and expects the text after its arrow.

#include <pleat/pleat.hpp>

namespace pl = pleat;

void stop_here() {}

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  // clang-format off
  pl::Tensor<float, 2> matrix({2, 3}, {1, 2, 3, 4, 5, 6.5});  // => Tensor of sizes (2, 3), strides (3, 1) = [[1, 2, 3], [4, 5, 6.5]]
  const auto turned = matrix.transpose(0, 1).flip(0);  // => View of sizes (3, 2), strides (-1, 3) = [[3, 6.5], [2, 5], [1, 4]]
  const auto& same = turned;  // => View of sizes (3, 2), strides (-1, 3) = [[3, 6.5], [2, 5], [1, 4]]
  const auto known = pl::fixed<3>(matrix.select(0, 0));  // => View of sizes (3,), strides (1,) = [1, 2, 3]
  const pl::Tensor bytes = pl::arange<std::uint8_t>(200);  // => Tensor of sizes (200,), strides (1,) = [0, 1, 2, ..., 197, 198, 199]
  const pl::Tensor<bool, 0> flag({}, {true});  // => Tensor of sizes (), strides () = true
  const pl::Tensor<pl::half, 1> halves({2}, {-1.5, 0x1p-24});  // => Tensor of sizes (2,), strides (1,) = [-1.5, 5.96046e-08]
  const pl::Tensor<pl::bfloat16, 1> brains({2}, {0.25, 256});  // => Tensor of sizes (2,), strides (1,) = [0.25, 256]
  const pl::Tensor<std::complex<double>, 1> waves({1}, {{1, -2}});  // => Tensor of sizes (1,), strides (1,) = [1-2j]
  const pl::View<const int, 1> unbound;  // => View of sizes (0,), strides (0,), empty
  // clang-format on
  stop_here();
  return static_cast<int>(same.numel() - 6);
}
