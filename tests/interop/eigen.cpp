#include <pleat/interop/eigen.hpp>
#include <pleat/interop/eigen_tensor.hpp>

#include "support/testing.hpp"

using namespace testing;

namespace {

/// Passes if `view` shows the very elements of `matrix`.
bool is_same_matrix(const pl::View<const float, 2>& view, const auto& matrix) {
  if (view.sizes() != pl::Shape<2>{matrix.rows(), matrix.cols()}) return false;
  for (Index i = 0; i != view.numel(); ++i) {
    const auto [row, column] = pl::unravel_index(i, view.sizes());
    if (view(row, column) != matrix(row, column)) return false;
  }
  return view.data() == matrix.data();
}

template <int Order>
void check_matrices() {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Order>;
  Matrix m(4, 5);
  std::iota(m.data(), m.data() + m.size(), 1.0F);
  BOOST_TEST(is_same_matrix(pl::borrow(m), m));
  BOOST_TEST(is_same_matrix(pl::borrow(m.transpose()), m.transpose()));
  BOOST_TEST(is_same_matrix(pl::borrow(m.block(1, 2, 3, 2)), m.block(1, 2, 3, 2)));
  BOOST_TEST(is_same_matrix(pl::borrow(m.array()), m));
  BOOST_TEST(is_same_matrix(pl::borrow(Eigen::Ref<Matrix>(m.topRows(2))), m.topRows(2)));
  const Eigen::Map<const Matrix, 0, Eigen::Stride<7, 2>> stepped(m.data(), 3, 3);
  BOOST_TEST(is_same_matrix(pl::borrow(stepped), stepped));
  BOOST_TEST(holds(pl::borrow(m.row(1)), {m(1, 0), m(1, 1), m(1, 2), m(1, 3), m(1, 4)}));
  BOOST_TEST(holds(pl::borrow(m.col(2)), {m(0, 2), m(1, 2), m(2, 2), m(3, 2)}));
  BOOST_TEST(holds(pl::borrow(m.diagonal()), {m(0, 0), m(1, 1), m(2, 2), m(3, 3)}));
  static_assert(std::same_as<decltype(pl::borrow(std::as_const(m))), pl::View<const float, 2>>);
  static_assert(std::same_as<decltype(pl::borrow(stepped)), pl::View<const float, 2>>);

  Matrix product(4, 4);
  pl::borrow(product) = matmul(pl::borrow(m), pl::borrow(m.transpose()));
  BOOST_TEST((product == m * m.transpose()));
}

template <Eigen::StorageOptions Order>
void check_tensors() {
  Eigen::Tensor<float, 3, Order> t(2, 3, 4);
  pl::borrow(t) = seq(2, 3, 4);
  BOOST_TEST((t(0, 0, 1) == 2 && t(0, 1, 0) == 5 && t(1, 0, 0) == 13));
  const Eigen::Tensor<float, 2, Order> sums = t.sum(std::array{1});
  BOOST_TEST(agree(pl::borrow(sums), seq(2, 3, 4).sum(1)));

  auto map = pl::as_eigen_tensor<Order>(pl::borrow(t));
  BOOST_TEST((map.data() == t.data() && map(1, 2, 0) == 21));
  BOOST_TEST(agree(pl::borrow(map), seq(2, 3, 4)));
  const auto read_only = pl::as_eigen_tensor<Order>(pl::borrow(sums));
  static_assert(std::same_as<decltype(pl::borrow(read_only)), pl::View<const float, 2>>);
  constexpr auto other = Order == Eigen::RowMajor ? Eigen::ColMajor : Eigen::RowMajor;
  CHECK_REFUSED("are not dense", pl::as_eigen_tensor<other>(pl::borrow(t)));

  Eigen::TensorFixedSize<float, Eigen::Sizes<2, 3>, Order> fixed;
  pl::borrow(fixed) = seq(2, 3);
  BOOST_TEST((fixed(0, 1) == 2 && fixed(1, 0) == 4));
  const Eigen::Tensor<float, 0, Order> total = t.sum();
  BOOST_TEST(pl::borrow(total)() == 300);
  BOOST_TEST(pl::as_eigen_tensor<Order>(pl::borrow(total))() == 300);
}

}  // namespace

BOOST_AUTO_TEST_CASE(matrices_are_borrowed_in_both_orders) {
  check_matrices<Eigen::RowMajor>();
  check_matrices<Eigen::ColMajor>();
}

BOOST_AUTO_TEST_CASE(vectors_have_one_axis) {
  Eigen::Vector4f v(1, 2, 3, 4);
  pl::borrow(v.tail(2)) = seq(2);
  BOOST_TEST(holds(pl::borrow(v), {1, 2, 1, 2}));
  const Eigen::MatrixXf empty(0, 3);
  BOOST_TEST((pl::borrow(empty).sizes() == pl::Shape<2>{0, 3}));
}

BOOST_AUTO_TEST_CASE(any_strides_become_a_map) {
  for (unsigned seed = 0; seed != 200; ++seed) {
    Random random(seed);
    const auto a = random.strided(pl::Shape<2>{random.between(1, 20), random.between(1, 20)});
    const auto v = random.strided(pl::Shape<1>{a.size(1)});
    BOOST_TEST(is_same_matrix(a, pl::as_eigen(a)));
    const Eigen::VectorXf product = pl::as_eigen(a) * pl::as_eigen(v);
    BOOST_TEST(agree(pl::borrow(product), matmul(a, v)));
  }
  const pl::Tensor row = seq(3);
  CHECK_REFUSED("repeat elements", pl::as_eigen(row.expand({2, 3})));
}

BOOST_AUTO_TEST_CASE(a_stated_order_is_checked) {
  pl::Tensor a = seq(3, 4);
  const auto part = a.narrow(1, 1, 2);
  const auto turned = part.transpose(0, 1);
  BOOST_TEST(is_same_matrix(part, pl::as_eigen<Eigen::RowMajor>(part)));
  BOOST_TEST(is_same_matrix(turned, pl::as_eigen<Eigen::ColMajor>(turned)));
  CHECK_REFUSED("dim 0 needs stride 1", pl::as_eigen<Eigen::ColMajor>(a));
  pl::as_eigen<Eigen::RowMajor>(part).setZero();
  pl::as_eigen<Eigen::ColMajor>(a.select(0, 2)) *= 2;
  BOOST_TEST(holds(a, {3, 4}, {1, 0, 0, 4, 5, 0, 0, 8, 18, 0, 0, 24}));
}

BOOST_AUTO_TEST_CASE(tensors_go_both_ways_in_both_orders) {
  check_tensors<Eigen::RowMajor>();
  check_tensors<Eigen::ColMajor>();
}
