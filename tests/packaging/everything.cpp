// Uses each part of the interface, so that `headers.py` sees the warnings of its templates.

#include <ostream>
#include <pleat/interop/dlpack.hpp>
#include <pleat/interop/eigen.hpp>
#include <pleat/interop/eigen_tensor.hpp>
#include <pleat/interop/npy.hpp>
#include <pleat/interop/std.hpp>

namespace pl = pleat;

using Matrix = pl::Tensor<float, 2>;
using Images = pl::Tensor<float, 4>;

void moves(Matrix& a, std::ostream& out) {
  a = cat(0, pad(a, 0, 1, 1, pl::border::reflect), roll(a, 1, 1).flip(0)).transpose(0, 1);
  a = index_select(stack(0, a.chunk(2)).flatten<0, 1>(), 1, std::vector{0, 1}).cumsum(0);
  a.diagonal() = a.unfold(0, 2, 1).unflatten(0, {1, -1}).permute({3, 2, 1, 0}).flatten();
  const auto [left, right] = a.chunk<2>(1);
  left.assign(right.as_strided({1, 1}, {1, 1}).expand({2, 2}).clone());
  out << pl::Lazy(a.slice(0, 0, 4, 2)) << pl::explain(a, 0) << a.argmax().item();
}

void maths(Matrix& a) {
  a = where(isnan(a), sin(a) * cos(a), tanh(erf(a))) + pow(sigmoid(a), log(exp(a))) +
      clamp(round(a), floor(a), ceil(rsqrt(a))) + remainder(a, floor_divide(a, 3));
  a -= softmax(a, 1) / a.stddev() + pl::map([](float x) { return x; }, a);
}

template <class T>
void arithmetic(pl::Tensor<T, 1>& a, std::ostream& out) {
  a = pl::cast<T>(where(a == a.flip(0), a * a + a, a.sum()) + pl::cast<T>(abs(a / 2)));
  out << a;
}
template void arithmetic(pl::Tensor<std::uint8_t, 1>&, std::ostream&);
template void arithmetic(pl::Tensor<std::int64_t, 1>&, std::ostream&);
template void arithmetic(pl::Tensor<pl::half, 1>&, std::ostream&);
template void arithmetic(pl::Tensor<std::complex<double>, 1>&, std::ostream&);

void windows(Images& x, const Images& w) {
  constexpr pl::Window<2> patch{.kernel = 3, .padding = 1};
  x = pl::col2im(relu(pl::im2col(x, patch)), {8, 8}, patch, pl::merge::mean);
  pl::add_windows(x.select(0, 0), w, patch, 0);
  x = pl::grad([&](const auto& input) { return square(pl::conv(input, w)).mean(); }, x);
  x = pl::einsum<"abij,abjk->abik">(x, w);
  x = pl::crop(x, pl::footprint(x.flip(0), {}, x).value());
}

void interop(Matrix& a, Eigen::MatrixXf& matrix, Eigen::Tensor<float, 2>& tensor) {
  pl::save_npy("a.npy", pl::load_npy<pl::half, 2>("a.npy"));
  pl::borrow(matrix) = pl::from_dlpack<float, 2>(pl::to_dlpack(a));
  pl::borrow(tensor) = pl::borrow(pl::as_eigen_tensor(a));
  pl::borrow(pl::as_eigen(a)) = pl::borrow(pl::as_eigen<Eigen::RowMajor>(a));
  pl::borrow(pl::as_span(a)) = pl::adopt(std::vector<float>(1));
}
