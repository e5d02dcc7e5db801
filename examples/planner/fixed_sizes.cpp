// Constants: a rigid motion on the stack, and a window whose extents the compiler knows.

#include <iostream>
#include <pleat/pleat.hpp>

namespace pl = pleat;
using namespace pl::literals;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the example.
int main() {
  const pl::FixedTensor<float, 3, 3> quarter_turn(0, -1, 0, 1, 0, 0, 0, 0, 1);
  const pl::FixedTensor<float, 3> shift(10, 20, 30);
  const pl::FixedTensor<float, 2, 3> points(1, 0, 0, 0, 2, 0);
  const auto moved = pl::matmul(points, quarter_turn.transpose(0_c, 1_c)) + shift;
  static_assert(pl::static_plan<decltype(moved)>::inlined);
  const pl::FixedTensor<float, 2, 3> result = moved;
  std::cout << pl::explain(moved) << result << '\n';

  const pl::Tensor<float, 3> photo({3, 480, 640});
  const auto columns = pl::im2col(pl::fixed<3, pl::dynamic, pl::dynamic>(photo),
                                  pl::constant<pl::Window<2>{.kernel = 3}>);
  static_assert(pl::static_plan<decltype(columns)>::extents == pl::Shape<2>{27, pl::dynamic});

  return result(0, 1) == 21 && result(1, 0) == 8 && columns.size(1) == 478L * 638 ? 0 : 1;
}
