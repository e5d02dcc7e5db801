#include "programs/program.hpp"

namespace testing {
namespace {

using A = const List&;

/// The arguments start with `K` each of stride, padding and dilation, and then the groups.
template <class Options, std::size_t K>
Options options_at(A a) {
  return {shape_at<K>(a), shape_at<K>(a, K), shape_at<K>(a, 2 * K), a[3 * K]};
}

/// The bias comes as `(O, 1...)`, so that all operands have one rank.
template <std::size_t K>
void add_convolutions(Operations& ops) {
  constexpr std::size_t rank = K + 2;
  const std::string axes = std::to_string(K);
  const auto forward = options_at<pl::ConvOptions<K>, K>;
  define<rank, rank, rank, 3>(ops, "conv" + axes,
                              [=](A a, const auto& x, const auto& w, const auto& b) {
                                return pl::conv(x, w, b.flatten(), forward(a));
                              });
  define<rank, rank, rank, 3>(ops, "conv_transpose" + axes,
                              [](A a, const auto& x, const auto& w, const auto& b) {
                                auto options = options_at<pl::ConvTransposeOptions<K>, K>(a);
                                options.output_padding = shape_at<K>(a, 3 * K + 1);
                                return pl::conv_transpose(x, w, b.flatten(), options);
                              });
  ops["conv_unbatched" + axes] = on_ranks<rank, rank, 2>(
      [=](A a, const auto& x, const auto& w) { return pl::conv(x.select(0, 0), w, forward(a)); });
  ops["conv_backward_input" + axes] =
      on_ranks<rank, rank, 2>([=](A a, const auto& g, const auto& w) {
        return pl::conv_backward_input(g, w, shape_at<rank>(a, 3 * K + 1), forward(a));
      });
  ops["conv_backward_weight" + axes] =
      on_ranks<rank, rank, 2>([=](A a, const auto& g, const auto& x) {
        return pl::conv_backward_weight(g, x, shape_at<rank>(a, 3 * K + 1), forward(a));
      });
}

}  // namespace

void add_products(Operations& ops) {
  add_convolutions<1>(ops);
  add_convolutions<2>(ops);
  add_convolutions<3>(ops);
  define<1, 5, 3, 2>(ops, "matmul", [](A, const auto& x, const auto& y) { return matmul(x, y); });
  define<2, 3, 3, 2>(ops, "vector_matmul",
                     [](A, const auto& x, const auto& y) { return matmul(x.flatten(), y); });
  define<2, 3, 3, 2>(ops, "matmul_vector",
                     [](A, const auto& x, const auto& y) { return matmul(x, y.flatten()); });
  define<3, 3, 3, 2>(ops, "einsum_batch", [](A, const auto& x, const auto& y) {
    return pl::einsum<"bij,bjk->kbi">(x, y);
  });
  define<2, 4, 3, 2>(ops, "einsum_dots", [](A, const auto& x, const auto& y) {
    return pl::einsum<"...ja, ...jB">(x, y);
  });
  define<3, 3, 3>(ops, "einsum_trace", [](A, const auto& x) { return pl::einsum<"iji->j">(x); });
  define<2, 2, 2, 3>(ops, "einsum_three", [](A, const auto& x, const auto& y, const auto& z) {
    return pl::einsum<"ij,jk,kl->il">(x, y, z);
  });
}

}  // namespace testing
