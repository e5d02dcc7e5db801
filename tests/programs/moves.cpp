#include "programs/program.hpp"

namespace testing {

void add_moves(Operations& ops) {
  using A = const List&;
  define<1, 6, 3>(ops, "narrow", [](A a, const auto& x) { return x.narrow(a[0], a[1], a[2]); });
  define<1, 6, 3>(ops, "select", [](A a, const auto& x) { return x.select(a[0], a[1]); });
  define<1, 6, 3>(ops, "slice", [](A a, const auto& x) { return x.slice(a[0], a[1], a[2], a[3]); });
  define<0, 6, 3>(ops, "transpose", [](A a, const auto& x) { return x.transpose(a[0], a[1]); });
  define<0, 6, 3>(ops, "movedim", [](A a, const auto& x) { return x.movedim(a[0], a[1]); });
  define<0, 6, 3>(ops, "flip", [](A a, const auto& x) { return x.flip(a[0]); });
  define<0, 5, 3>(ops, "unsqueeze", [](A a, const auto& x) { return x.unsqueeze(a[0]); });
  define<1, 6, 3>(ops, "squeeze", [](A a, const auto& x) { return x.squeeze(a[0]); });
  define<2, 6, 3>(ops, "diagonal", [](A a, const auto& x) { return x.diagonal(a[0], a[1], a[2]); });
  define<0, 5, 3>(ops, "unfold", [](A a, const auto& x) { return x.unfold(a[0], a[1], a[2]); });
  define<0, 6, 3>(ops, "permute",
                  []<class X>(A a, const X& x) { return x.permute(shape_at<X::rank>(a)); });
  define<0, 6, 3>(ops, "expand",
                  []<class X>(A a, const X& x) { return x.expand(shape_at<X::rank>(a)); });
  define<0, 4, 3>(ops, "expand_more",
                  []<class X>(A a, const X& x) { return x.expand(shape_at<X::rank + 1>(a)); });
  define<0, 6, 3>(ops, "flatten", [](A, const auto& x) { return x.flatten(); });
  define<2, 6, 3>(ops, "flatten_last",
                  [](A, const auto& x) { return x.template flatten<-2, -1>(); });
  define<1, 5, 3>(ops, "unflatten",
                  [](A a, const auto& x) { return x.unflatten(a[0], {a[1], a[2]}); });
  define<1, 4, 3>(ops, "chunk", [](A a, const auto& x) { return x.chunk(a[0], a[1])[a[2]]; });
  define<1, 4, 3>(ops, "split", [](A a, const auto& x) { return x.split(a[0], a[1])[a[2]]; });
  define<1, 6, 3>(ops, "roll", [](A a, const auto& x) { return pl::roll(x, a[0], a[1]); });
  define<1, 6, 3>(ops, "pad",
                  [](A a, const auto& x) { return pl::pad(x, a[0], a[1], a[2], a[3]); });
  define<1, 6, 3>(ops, "border", [](A a, const auto& x) {
    return pl::pad(x, a[0], a[1], a[2], static_cast<pl::border>(a[3]));
  });
  define<1, 6, 3>(ops, "index_select", [](A a, const auto& x) {
    return pl::index_select(x, a[0], std::span(a).subspan(1));
  });
  define<1, 6, 3, 2>(ops, "cat",
                     [](A a, const auto& x, const auto& y) { return pl::cat(a[0], x, y); });
  define<0, 4, 3, 2>(ops, "stack", [](A a, const auto& x, const auto& y) {
    return pl::stack(a[0], std::array{x * 1, x * 1}) + y.unsqueeze(a[0]);
  });
  define<0, 4, 3>(ops, "copies",
                  [](A, const auto& x) { return pl::identity(x).clone().contiguous(); });
  ops["reshape"] = on_ranks<0, 6>([](A a, const auto& x) {
    return with_rank<0, 6>(a.size(),
                           [&]<class M>(M) { return to_value(x.reshape(shape_at<M::value>(a))); });
  });
}

}  // namespace testing
