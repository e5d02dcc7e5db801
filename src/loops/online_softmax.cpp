#include "loops/online_softmax.hpp"

#include <limits>
#include <pleat/kernel/compiled.hpp>

#define PLEAT_PER_TARGET_FILE "loops/online_softmax.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

template <class T>
void invert_totals(const SoftmaxPiece& piece) {
  const auto* const totals = reinterpret_cast<const T*>(pointer_to(piece.totals));
  std::transform(totals, totals + piece.rows, reinterpret_cast<T*>(pointer_to(piece.factors)),
                 [](T total) { return 1 / total; });
}

}  // namespace

void weigh_scores(const SoftmaxPiece& piece) {
  using Weigh = void (*)(const SoftmaxPiece&);
  static constexpr std::array<std::array<Weigh, 2>, level_count> loops{
      {{baseline::weigh_rows<float>, baseline::weigh_rows<double>},
       {avx2::weigh_rows<float>, avx2::weigh_rows<double>},
       {avx512::weigh_rows<float>, avx512::weigh_rows<double>}}};
  loops[current_level()][piece.element_bytes == 4 ? 0 : 1](piece);
}

void finish_softmax(const SoftmaxPiece& piece) {
  piece.element_bytes == 4 ? invert_totals<float>(piece) : invert_totals<double>(piece);
}

}  // namespace pleat::detail
