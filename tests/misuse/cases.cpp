// Each misuse must give one short message, which `check.py` finds after the arrow.

#include <pleat/pleat.hpp>

namespace pl = pleat;
using namespace pl::literals;

void misuse([[maybe_unused]] pl::Tensor<float, 2>& a, [[maybe_unused]] pl::View<float, 2>& view,
            [[maybe_unused]] pl::View<const float, 2>& constant,
            [[maybe_unused]] pl::Tensor<int, 2>& whole) {
#if CASE == 1  // => one index for each axis
  a(0, 0, 0);
#elif CASE == 2   // => sizes are a braced list
  pl::Tensor<float, 1> b(5);
#elif CASE == 3   // => rank is not the Tensor's
  pl::Tensor<float, 4> b = a + a;
#elif CASE == 4   // => one entry for each axis
  pl::Tensor<float, 4> b({2, 2});
#elif CASE == 5   // => use assign to copy the elements, or rebind
  view = a.transpose(0, 1);
#elif CASE == 6   // => view of const elements
  constant.assign(a);
#elif CASE == 7   // => needs cast<T>() to become an integer
  whole = a * 2;
#elif CASE == 8   // => temporary container would dangle
  pl::borrow(std::vector<float>(3));
#elif CASE == 9   // => one axis more than input_sizes
  pl::unfold_backward(a.sum(), {1, 2}, 1, 2, 1);
#elif CASE == 10  // => too few axes
  a.sum().narrow(0, 0, 1);
#elif CASE == 11  // => need the same rank
  pl::cat(0, a, a.select(0, 0));
#elif CASE == 12  // => one entry for each axis
  a.permute({0, 1, 2});
#elif CASE == 13  // => needs floating or complex elements
  whole.mean();
#elif CASE == 14  // => view needs a Tensor or a View
  (a + a).view({-1});
#elif CASE == 15  // => need integers or bools
  a & a;
#elif CASE == 16  // => one label for each axis
  pl::einsum<"ijk->i">(a);
#elif CASE == 17  // => would lose its gradient
  pl::grad([](const auto& x) { return pl::eval(x).sum(); }, a);
#elif CASE == 18  // => would lose its gradient
  pl::grad([](const auto& x) { return pl::map([](float v) { return v; }, x).sum(); }, a);
#elif CASE == 19  // => would lose its gradient
  pl::grad([](const auto& x) { return pl::Lazy<float, 2>(x).sum(); }, a);
#elif CASE == 20  // => grad needs a result of rank 0
  pl::grad([](const auto& x) { return x * 2; }, a);
#elif CASE == 21  // => two channel axes
  pl::conv(a, a);
#elif CASE == 22  // => more axes than the destination
  a.select(0, 0) = a + a;
#elif CASE == 23  // => a start and a length within it
  pl::fixed<2, 3>(a).narrow(1_c, 2_c, 2_c);
#elif CASE == 24  // => do not broadcast
  pl::fixed<pl::dynamic, 3>(a) + pl::fixed<2, 4>(a);
#elif CASE == 25  // => do not broadcast to the destination's
  pl::FixedTensor<float, 2, 2> b = pl::fixed<pl::dynamic, 3>(a);
#elif CASE == 26  // => constant axes of a reduction
  a.sum(2_c);
#elif CASE == 27  // => does not fit the constant extents
  pl::windows(pl::fixed<2, 2>(a), pl::constant<pl::Window<2>{.kernel = 3}>);
#elif CASE == 28  // => do not hold the elements
  pl::fixed<2, 3>(a).reshape(boost::hana::make_tuple(4_c, -1_c));
#elif CASE == 29  // => differ along the summed axis
  pl::matmul(pl::fixed<2, 3>(a), pl::fixed<2, 3>(a));
#elif CASE == 30  // => needs a VectorCode
  pl::vector_map(std::plus{}, a, a);
#elif CASE == 31  // => cannot keep a FixedTensor alive
  pl::FixedTensor<float, 2, 2> b;
  pl::prepare(b, a);
#elif CASE == 32  // => one value for each destination
  pl::assign(std::tie(a, view), std::tuple{1});
#elif CASE == 33  // => use std::tie
  pl::assign(std::tuple{a, view}, std::tuple{1, 2});
#elif CASE == 34  // => use identity(tensor)
  pl::prepare(std::tie(view), std::tuple{a});
#elif CASE == 35  // => constant axis is out of range
  a.cumsum(2_c);
#elif CASE == 36  // => a lazy expression cannot be written
  a.reshape({-1}) = a.reshape({-1});
#elif CASE == 37  // => borrow for a FixedTensor
  pl::FixedTensor<float, 2, 2> b;
  b.select(0_c, 0_c) = 1;
#elif CASE == 38  // => at least one axis on each side
  pl::matmul(a, a.sum());
#elif CASE == 68  // => a bool is not an axis
  pl::sort(a, true);
#elif CASE == 69  // => must return an expression
  pl::grad([](const auto& /*x*/) { return 1.0F; }, a);
#elif CASE == 60  // => not a number; use item()
  [[maybe_unused]] const float total = a.sum();
#elif CASE == 61  // => all().item(), or equal(a, b)
  if (a == view) return;
#elif CASE == 62  // => not a condition; use item()
  while (a.sum() > 1) a /= 2;
#elif CASE == 63  // => view of const elements
  constant.transpose(0, 1) = constant;
#elif CASE == 64  // => view of const elements
  constant = a + 1;
#elif CASE == 65  // => quantile needs floating
  pl::quantile(pl::cast<int>(a), 0.5);
#elif CASE == 66  // => have no order
  pl::sort(pl::complex(a, a));
#elif CASE == 67  // => map_lines has no gradient
  pl::grad([](const auto& x) { return pl::map_lines([](auto, auto) {}, x, 0).sum(); }, a);
#elif CASE == 39  // => must come once on each side
  pl::rearrange<"a b -> a c">(a);
#elif CASE == 40  // => one name or group for each axis
  pl::rearrange<"a -> a">(a);
#elif CASE == 41  // => takes names, 1, (groups)
  pl::rearrange<"a (b -> a b">(a);
#elif CASE == 42  // => more subscripts than
  a(0, 0, pl::Slice{});
#elif CASE == 43  // => two amounts for each
  pl::pad(a, {1, 2, 3});
#elif CASE == 44  // => << and >> need integers
  a << 1;
#elif CASE == 45  // => && and || need bools
  whole&& whole;
#elif CASE == 46  // => need floating elements
  pl::gelu(whole);
#endif
}
