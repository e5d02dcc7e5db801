#include "loops/reducer.hpp"

#include <pleat/kernel/compiled.hpp>

#define PLEAT_PER_TARGET_FILE "loops/fold_rows.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

template <class Fn, class T>
constexpr Reducer reducer{
    {fold_kind<Fn>, element_type<T>},
    kernel_of<Read<T>, Fn>,
    {baseline::fold_rows<Fn, T>, avx2::fold_rows<Fn, T>, avx512::fold_rows<Fn, T>},
    &identity_of<Fn, T>};

}  // namespace

const Reducer& reducer_for(Folding folding) {
  if (folding.type.bytes < 4) {
    return with_integer(folding.type, [kind = folding.kind]<class T>(T) -> const Reducer& {
      using Short = std::conditional_t<sizeof(T) < 4, T, std::int32_t>;
      return kind == FoldKind::maximum ? reducer<fn::Maximum, Short> : reducer<fn::Minimum, Short>;
    });
  }
  return with_accumulator(folding.type, [kind = folding.kind]<class T>(T) -> const Reducer& {
    if constexpr (!Complex<T>) {
      if (kind == FoldKind::maximum) return reducer<fn::Maximum, T>;
      if (kind == FoldKind::minimum) return reducer<fn::Minimum, T>;
    }
    // Signs make no difference to a wrapping sum or product.
    using Sum = std::conditional_t<std::same_as<T, std::uint64_t>, std::int64_t, T>;
    return kind == FoldKind::sum ? reducer<fn::Add, Sum> : reducer<fn::Multiply, Sum>;
  });
}

}  // namespace pleat::detail
