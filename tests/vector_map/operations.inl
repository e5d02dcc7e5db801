namespace pleat::simd::PLEAT_TARGET {

template <>
struct VectorCode<Blend> {
  template <class D, class V>
  static V apply(const Blend& blend, D d, V a, V b) {
    return hn::Add(hn::Mul(hn::Set(d, static_cast<hn::TFromD<D>>(blend.weight)), hn::Mul(a, a)), b);
  }
};

template <>
struct VectorCode<LaneCount> {
  template <class D, class V>
  static V apply(LaneCount /*operation*/, D d, V /*unused*/) {
    return hn::Set(d, static_cast<hn::TFromD<D>>(hn::Lanes(d)));
  }
};

template <>
struct VectorCode<CappedRelu> {
  template <class D, class V>
  static V apply(CappedRelu /*operation*/, D d, V x) {
    return hn::Min(hn::Max(x, hn::Zero(d)), hn::Set(d, 60));
  }
};

}  // namespace pleat::simd::PLEAT_TARGET
