// The kernels of several operands that stages in `src/` need.

#include <pleat/kernel/compiled.hpp>

#include "loops/reducer.hpp"

namespace pleat::detail {
namespace {

template <class T>
using Matches = Apply<fn::Or, bool, Apply<fn::Equal, bool, Read<0, T>, Read<1, T>>,
                      Apply<fn::NotEqual, bool, Read<0, T>, Read<0, T>>>;

template <class T>
using FirstMatch = Apply<fn::Where, Index, Matches<T>, Read<2, Index>, Literal<Index>>;

template <class T>
constexpr FirstMatch<T> first_match{
    {},
    boost::hana::make_basic_tuple(Matches<T>{}, Read<2, Index>{}, Literal<Index>::of(max_index))};

}  // namespace

const Kernel& product_kernel(Accumulator type) {
  return type == Accumulator::float32 ? compiled_kernel<Product<float>, fn::Add, float, float>
                                      : compiled_kernel<Product<double>, fn::Add, double, double>;
}

const Kernel& first_match_kernel(Accumulator type) {
  return with_accumulator(type, []<class T>(T) -> const Kernel& {
    return compiled_kernel<FirstMatch<RealOf<T>>, fn::Minimum, RealOf<T>, RealOf<T>, Index>;
  });
}

const void* first_match_term(Accumulator type) {
  return with_accumulator(type, []<class T>(T) -> const void* { return &first_match<RealOf<T>>; });
}

}  // namespace pleat::detail
