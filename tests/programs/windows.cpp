#include "programs/program.hpp"

namespace testing {
namespace {

using A = const List&;

/// The arguments start with `K` each of kernel, stride, padding and dilation.
template <std::size_t K>
pl::Window<K> window_at(A a) {
  return {shape_at<K>(a), shape_at<K>(a, K), shape_at<K>(a, 2 * K), shape_at<K>(a, 3 * K)};
}

template <std::size_t K, class How>
void add_merge(Operations& ops, const std::string& name, How how) {
  define<2 * K, 5, 2 * K + 1>(ops, name + std::to_string(K), [how](A a, const auto& x) {
    return pl::merge_windows(x, shape_at<K>(a, 4 * K), window_at<K>(a), how);
  });
}

template <std::size_t K>
void add_columns(Operations& ops) {
  const std::string axes = std::to_string(K);
  define<K + 1, K + 2, K + 1>(ops, "im2col" + axes,
                              [](A a, const auto& x) { return pl::im2col(x, window_at<K>(a)); });
  define<2, 3, 2>(ops, "col2im" + axes, [](A a, const auto& x) {
    return pl::col2im(x, shape_at<K>(a, 4 * K), window_at<K>(a));
  });
}

}  // namespace

void add_windows(Operations& ops) {
  add_columns<1>(ops);
  add_columns<2>(ops);
  add_columns<3>(ops);
  define<1, 5, 2>(ops, "windows1",
                  [](A a, const auto& x) { return pl::windows(x, window_at<1>(a)); });
  define<2, 4, 3>(ops, "windows2",
                  [](A a, const auto& x) { return pl::windows(x, window_at<2>(a)); });
  define<2, 4, 3>(ops, "border_windows2", [](A a, const auto& x) {
    return pl::windows(x, window_at<2>(a), static_cast<pl::border>(a[8]));
  });
  add_merge<1>(ops, "merge_sum", pl::merge::sum);
  add_merge<2>(ops, "merge_sum", pl::merge::sum);
  add_merge<2>(ops, "merge_mean", pl::merge::mean);
  add_merge<1>(ops, "merge_max", pl::merge::max);
  add_merge<2>(ops, "merge_min", pl::merge::min);
  define<1, 6, 3>(ops, "unfold_backward", []<class X>(A a, const X& x) {
    return pl::unfold_backward(x, shape_at<X::rank - 1>(a, 3), a[0], a[1], a[2]);
  });
}

}  // namespace testing
