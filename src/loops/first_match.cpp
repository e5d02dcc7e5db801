#include <pleat/kernel/compiled.hpp>

#include "loops/reducer.hpp"

namespace pleat::detail {
namespace {

template <class T>
using Matches = Apply<fn::Or, bool, Apply<fn::Equal, bool, Read<T, 0>, Read<T, 1>>,
                      Apply<fn::NotEqual, bool, Read<T, 0>, Read<T, 0>>>;

template <class T>
using FirstMatch = Apply<fn::Where, Index, Matches<T>, Read<Index, 2>, Literal<Index>>;

}  // namespace

const Kernel& first_match_kernel(Accumulator type) {
  return with_accumulator(type, []<class T>(T) -> const Kernel& {
    return kernel_of<FirstMatch<RealOf<T>>, fn::Minimum>;
  });
}

}  // namespace pleat::detail
