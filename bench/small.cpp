// A thousand assignments of 16 x 16, each built and planned anew.

#include "workloads.hpp"

namespace bench {
namespace {

using Matrix = pleat::Tensor<float, 2>;

template <bool Borrows, class Build>
Prepared repeated(Build build) {
  const auto arrays = std::make_shared<std::array<Matrix, 4>>();
  for (std::size_t i = 0; i != arrays->size(); ++i)
    (*arrays)[i] = input({16, 16}, static_cast<pleat::Index>(i));
  const auto run = [build](auto&& out, const auto& a, const auto& b, const auto& c) {
    for (int i = 0; i != 1000; ++i) out = build(a, b, c);
  };
  return {[=] {
            auto& [out, a, b, c] = *arrays;
            const auto borrowed = [](Matrix& m) { return pleat::borrow(m.data(), m.sizes()); };
            if constexpr (Borrows) {
              run(borrowed(out), borrowed(a), borrowed(b), borrowed(c));
            } else {
              run(out, a, b, c);
            }
          },
          [=] { return digest_of(arrays->front()); }};
}

}  // namespace

std::vector<Workload> small_workloads() {
  constexpr auto multiply_add = [](auto& a, auto& b, auto& c) { return a * b + c; };
  return {{"small_tensors", [=] { return repeated<false>(multiply_add); }},
          {"small_borrowed", [=] { return repeated<true>(multiply_add); }},
          {"small_transposed", [] {
             return repeated<false>([](auto& a, auto& b, auto&) { return b + a.transpose(0, 1); });
           }}};
}

}  // namespace bench
