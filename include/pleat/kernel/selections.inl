// Functions that test, shift or choose among their arguments. A `V` may be real or complex.

namespace pleat::detail::PLEAT_TARGET {

// clang-format off
template <class D> HWY_INLINE Vec<D> compute(fn::Trunc,    D,   Vec<D> a)           { return hn::CopySign(hn::Trunc(a), a); }
template <class D> HWY_INLINE Vec<D> compute(fn::CopySign, D,   Vec<D> a, Vec<D> b) { return hn::CopySign(a, b); }
template <class D> HWY_INLINE auto   compute(fn::SignBit,  D d, Vec<D> a)           { return truth(d, has_sign_bit(d, a)); }
template <class D> HWY_INLINE auto   compute(fn::IsFinite, D d, Vec<D> a)           { return truth(d, hn::IsFinite(a)); }
template <class D> HWY_INLINE auto   compute(fn::IsInf,    D d, Vec<D> a)           { return truth(d, hn::IsInf(a)); }
template <class D> HWY_INLINE auto   compute(fn::IsFinite, D d, Complexes<D> a)     { return truth(d, hn::And(hn::IsFinite(a.real), hn::IsFinite(a.imag))); }
template <class D> HWY_INLINE auto   compute(fn::IsInf,    D d, Complexes<D> a)     { return truth(d, hn::Or(hn::IsInf(a.real), hn::IsInf(a.imag))); }
// clang-format on

template <class D>
HWY_INLINE Vec<D> compute(fn::Sign, D d, Vec<D> a) {
  const auto one = hn::Set(d, 1);
  return hn::Sub(hn::IfThenElseZero(hn::Lt(hn::Zero(d), a), one),
                 hn::IfThenElseZero(hn::Lt(a, hn::Zero(d)), one));
}

/// It starts from the nearer end, so that both ends are exact.
template <class D>
HWY_INLINE Vec<D> compute(fn::Lerp, D d, Vec<D> from, Vec<D> to, Vec<D> weight) {
  const auto is_early = hn::Lt(hn::Abs(weight), number(d, 0.5));
  return hn::MulAdd(hn::IfThenElse(is_early, weight, hn::Sub(weight, number(d, 1))),
                    hn::Sub(to, from), hn::IfThenElse(is_early, from, to));
}

template <class D, class V>
HWY_INLINE V compute(fn::ReplaceNan, D d, V a, V replacement) {
  return compute(fn::Where{}, d, compute(fn::IsNan{}, d, a), replacement, a);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::NanToNum, D d, Vec<D> a, Vec<D> nan, Vec<D> high, Vec<D> low) {
  const auto other =
      hn::IfThenElse(hn::IsNaN(a), nan, hn::IfThenElse(hn::Lt(a, hn::Zero(d)), low, high));
  return hn::IfThenElse(hn::IsFinite(a), a, other);
}

template <class D, class V>
HWY_INLINE auto compute(fn::IsClose, D d, V a, V b, Vec<D> relative, Vec<D> absolute) {
  const auto gap = compute(fn::Abs{}, d, compute(fn::Subtract{}, d, a, b));
  const auto allowed = hn::Add(absolute, rounded(hn::Mul(relative, compute(fn::Abs{}, d, b))));
  return hn::Or(compute(fn::Equal{}, d, a, b),
                truth(d, hn::And(hn::IsFinite(gap), hn::Le(gap, allowed))));
}

/// A count that is negative or too large shifts everything out.
template <bool Left, bool Uniform, class D>
HWY_INLINE Vec<D> compute(fn::BitShift<Left, Uniform>, D d, Vec<D> a, Vec<D> count) {
  const auto most = hn::Set(d, 8 * sizeof(hn::TFromD<D>) - 1);
  const auto fits = hn::Eq(hn::And(count, most), count);
  count = hn::IfThenElse(fits, count, most);
  if constexpr (Uniform) {
    const int bits = static_cast<std::uint8_t>(hn::GetLane(count));
    a = Left ? hn::ShiftLeftSame(a, bits) : hn::ShiftRightSame(a, bits);
  } else {
    a = Left ? hn::Shl(a, count) : hn::Shr(a, count);
  }
  return !Left && std::is_signed_v<hn::TFromD<D>> ? a : hn::IfThenElseZero(fits, a);
}

}  // namespace pleat::detail::PLEAT_TARGET
