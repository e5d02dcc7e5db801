// Read once for each target, where `hn` is Highway.

namespace pleat::simd::PLEAT_TARGET {

template <>
struct VectorCode<Softsign> {
  template <class D, class V>
  static V apply(Softsign /*operation*/, D d, V x) {
    return hn::Div(x, hn::Add(hn::Set(d, 1), hn::Abs(x)));
  }
};

}  // namespace pleat::simd::PLEAT_TARGET
