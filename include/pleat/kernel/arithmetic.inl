// Arithmetic, comparisons and choices on real lanes. `d` is the tag of the last argument.

namespace pleat::detail::PLEAT_TARGET {

template <class D>
using Vec = hn::Vec<D>;

/// Highway's portable rounding loses the sign of a zero.
template <class V>
HWY_INLINE V signed_like(V whole, V source) {
  return is_avx ? whole : hn::CopySign(whole, source);
}

// clang-format off
template <class D> HWY_INLINE Vec<D> compute(fn::Add,      D, Vec<D> a, Vec<D> b) { return hn::Add(a, b); }
template <class D> HWY_INLINE Vec<D> compute(fn::Subtract, D, Vec<D> a, Vec<D> b) { return hn::Sub(a, b); }
template <class D> HWY_INLINE Vec<D> compute(fn::Multiply, D, Vec<D> a, Vec<D> b) { return hn::Mul(a, b); }
template <class D> HWY_INLINE Vec<D> compute(fn::Divide,   D, Vec<D> a, Vec<D> b) { return hn::Div(a, b); }
template <class D> HWY_INLINE Vec<D> compute(fn::And,      D, Vec<D> a, Vec<D> b) { return hn::And(a, b); }
template <class D> HWY_INLINE Vec<D> compute(fn::Or,       D, Vec<D> a, Vec<D> b) { return hn::Or(a, b); }
template <class D> HWY_INLINE Vec<D> compute(fn::Xor,      D, Vec<D> a, Vec<D> b) { return hn::Xor(a, b); }

template <class D> HWY_INLINE Vec<D> compute(fn::Not,    D, Vec<D> a) { return hn::Not(a); }
template <class D> HWY_INLINE Vec<D> compute(fn::Square, D, Vec<D> a) { return hn::Mul(a, a); }
template <class D> HWY_INLINE Vec<D> compute(fn::Floor,  D, Vec<D> a) { return signed_like(hn::Floor(a), a); }
template <class D> HWY_INLINE Vec<D> compute(fn::Ceil,   D, Vec<D> a) { return signed_like(hn::Ceil(a), a); }
template <class D> HWY_INLINE Vec<D> compute(fn::Round,  D, Vec<D> a) { return signed_like(hn::Round(a), a); }

template <class D> HWY_INLINE auto compute(fn::IsNan,    D d, Vec<D> a)           { return truth(d, hn::IsNaN(a)); }
template <class D> HWY_INLINE auto compute(fn::Equal,    D d, Vec<D> a, Vec<D> b) { return truth(d, hn::Eq(a, b)); }
template <class D> HWY_INLINE auto compute(fn::NotEqual, D d, Vec<D> a, Vec<D> b) { return truth(d, hn::Not(hn::Eq(a, b))); }
template <class D> HWY_INLINE auto compute(fn::Less,     D d, Vec<D> a, Vec<D> b) { return truth(d, hn::Lt(a, b)); }
template <class D> HWY_INLINE auto compute(fn::Greater,  D d, Vec<D> a, Vec<D> b) { return truth(d, hn::Lt(b, a)); }
// clang-format on

template <class D>
HWY_INLINE auto compute(fn::LessEqual, D d, Vec<D> a, Vec<D> b) {
  if constexpr (float_lanes<D>) {
    return truth(d, hn::Le(a, b));
  } else {
    return truth(d, hn::Not(hn::Lt(b, a)));
  }
}

template <class D>
HWY_INLINE auto compute(fn::GreaterEqual, D d, Vec<D> a, Vec<D> b) {
  return compute(fn::LessEqual{}, d, b, a);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Where, D d, Register<bool, D> condition, Vec<D> yes, Vec<D> no) {
  return hn::IfThenElse(mask_of(d, condition), yes, no);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Negate, D d, Vec<D> a) {
  if constexpr (float_lanes<D>) {
    return hn::Neg(a);
  } else {
    return hn::Sub(hn::Zero(d), a);
  }
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Abs, D, Vec<D> a) {
  if constexpr (std::is_signed_v<hn::TFromD<D>>) {
    return hn::Abs(a);
  } else {
    return a;
  }
}

/// With a NaN on either side, the AVX extremes return their second argument. This adds the case
/// that `first` is one.
template <class D>
HWY_INLINE Vec<D> or_nan(D d, Vec<D> first, Vec<D> extreme) {
  if constexpr (HWY_TARGET <= HWY_AVX3) {
    return hn::IfThenElse(hn::Eq(first, first), extreme, first);
  } else {
    return hn::Or(extreme, hn::VecFromMask(d, hn::IsNaN(first)));
  }
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Maximum, D d, Vec<D> a, Vec<D> b) {
  if constexpr (!float_lanes<D>) {
    return hn::Max(a, b);
  } else if constexpr (is_avx) {
    return or_nan(d, b, hn::Max(b, a));
  } else {
    return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(b)), b, a);
  }
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Minimum, D d, Vec<D> a, Vec<D> b) {
  if constexpr (!float_lanes<D>) {
    return hn::Min(a, b);
  } else if constexpr (is_avx) {
    return or_nan(d, b, hn::Min(b, a));
  } else {
    return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(b)), b, a);
  }
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Relu, D d, Vec<D> a) {
  if constexpr (is_avx || !float_lanes<D>) {
    return hn::Max(hn::Zero(d), a);
  } else {
    return hn::IfThenZeroElse(hn::Lt(a, hn::Zero(d)), a);
  }
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Clamp, D d, Vec<D> a, Vec<D> low, Vec<D> high) {
  return compute(fn::Minimum{}, d, compute(fn::Maximum{}, d, a, low), high);
}

/// `fmod`. With a fused multiply-add it is exact while the quotient is an exact integer.
template <class D>
HWY_INLINE Vec<D> truncated_remainder(D d, Vec<D> a, Vec<D> b) {
  using T = hn::TFromD<D>;
  const auto dividend = hn::Abs(a);
  const auto divisor = hn::Abs(b);
  const auto quotient = hn::Trunc(hn::Div(dividend, divisor));
  const auto exact = hn::Lt(quotient, hn::Set(d, 1 / std::numeric_limits<T>::epsilon()));
  if (!HWY_NATIVE_FMA || !hn::AllTrue(d, hn::And(exact, hn::IsFinite(divisor)))) {
    return each_lane(d, TruncatedRemainder{}, a, b);
  }
  const auto rest = hn::NegMulAdd(quotient, divisor, dividend);
  const auto rounded_up = hn::Lt(rest, hn::Zero(d));
  return hn::CopySign(hn::Add(rest, hn::IfThenElseZero(rounded_up, divisor)), a);
}

/// Where a truncating division gave a quotient one above the floor.
template <class D>
HWY_INLINE auto overshoots(D d, Vec<D> rest, Vec<D> divisor) {
  const auto zero = hn::Zero(d);
  return hn::AndNot(hn::Eq(rest, zero), hn::Xor(hn::Lt(rest, zero), hn::Lt(divisor, zero)));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::FloorDivide, D d, Vec<D> a, Vec<D> b) {
  const auto by_zero = hn::Eq(b, hn::Zero(d));
  const auto one = hn::Set(d, 1);
  if constexpr (float_lanes<D>) {
    const auto rest = truncated_remainder(d, a, b);
    const auto whole = hn::Div(hn::Sub(a, rest), b);
    const auto floored = hn::Sub(whole, hn::IfThenElseZero(overshoots(d, rest, b), one));
    const auto plain = hn::Div(a, b);
    return hn::IfThenElse(by_zero, plain, hn::CopySign(hn::Round(floored), plain));
  } else if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return each_lane(d, ScalarCode<fn::FloorDivide>{}, a, b);
  } else {
    // The kernel's lanes are counted for `double`, which holds every 32-bit quotient.
    const hn::Rebind<double, D> wide;
    const auto divisor = to_floats(wide, hn::IfThenElse(by_zero, one, b));
    const auto floored = hn::Floor(hn::Div(to_floats(wide, a), divisor));
    const auto quotient = hn::ConvertTo(hn::RebindToSigned<decltype(wide)>(), floored);
    return hn::IfThenZeroElse(by_zero, resize_integers(d, quotient));
  }
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Remainder, D d, Vec<D> a, Vec<D> b) {
  if constexpr (float_lanes<D>) {
    const auto rest = truncated_remainder(d, a, b);
    return hn::IfThenElse(overshoots(d, rest, b), hn::Add(rest, b), rest);
  } else {
    const auto rest = hn::Sub(a, hn::Mul(compute(fn::FloorDivide{}, d, a, b), b));
    return hn::IfThenZeroElse(hn::Eq(b, hn::Zero(d)), rest);
  }
}

}  // namespace pleat::detail::PLEAT_TARGET
