// Maths functions on real lanes. Highway's hold only in a limited range and not at NaN, so each is
// wrapped. A lane's result never depends on the other lanes.

namespace pleat::detail::PLEAT_TARGET {

template <class D>
HWY_INLINE Vec<D> number(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

/// Under -ffast-math, Clang drops code in which it can see an infinity or a NaN.
template <class D>
HWY_INLINE Vec<D> special_number(D d, std::uint32_t of_float, std::uint64_t of_double) {
  auto bits = static_cast<UnsignedOfSize<sizeof(hn::TFromD<D>)>>(
      sizeof(hn::TFromD<D>) == 4 ? of_float : of_double);
  if constexpr (PLEAT_LAX_MATHS) asm("" : "+r"(bits));
  return hn::BitCast(d, hn::Set(hn::RebindToUnsigned<D>(), bits));
}

template <class D>
HWY_INLINE Vec<D> infinity(D d) {
  return special_number(d, 0x7F800000, 0x7FF0000000000000);
}

template <class D>
HWY_INLINE Vec<D> not_a_number(D d) {
  return special_number(d, 0x7FC00000, 0x7FF8000000000000);
}

/// Coefficients run from the highest power down.
template <class D, class... Rest>
HWY_INLINE Vec<D> polynomial(D d, Vec<D> x, double highest, Rest... rest) {
  auto sum = number(d, highest);
  ((sum = hn::MulAdd(sum, x, number(d, rest))), ...);
  return sum;
}

/// Replaces the lanes outside `usual` by the scalar library's results.
template <class Fn, class D>
HWY_INLINE Vec<D> with_rare_lanes(D d, hn::Mask<D> usual, Vec<D> result, Vec<D> a, Vec<D> b) {
  if (HWY_LIKELY(hn::AllTrue(d, usual))) return result;
  return hn::IfThenElse(usual, result, each_lane(d, ScalarCode<Fn>{}, a, b));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Sqrt, D, Vec<D> x) {
  return hn::Sqrt(x);
}

template <class D>
inline constexpr bool is_single = sizeof(hn::TFromD<D>) == 4;

/// To 11 bits. AVX-512's own estimate is another, and no result may depend on the width.
template <class D>
HWY_INLINE Vec<D> estimate_rsqrt([[maybe_unused]] D d, Vec<D> x) {
  if constexpr (sizeof(x) > 32) {
    const hn::Half<D> half;
    return Combine(d, estimate_rsqrt(half, UpperHalf(half, x)),
                   estimate_rsqrt(half, LowerHalf(half, x)));
  } else {
    return hn::ApproximateReciprocalSqrt(x);
  }
}

/// Two terms of the series in the estimate's error take less time than a root and a division.
template <class D>
HWY_INLINE Vec<D> compute(fn::Rsqrt, D d, Vec<D> x) {
  const auto one = number(d, 1);
  if constexpr (is_single<D> && HWY_ARCH_X86 && HWY_NATIVE_FMA) {
    const auto y = estimate_rsqrt(d, x);
    const auto root = rounded(hn::Mul(x, y));
    const auto error = hn::NegMulAdd(root, y, one);
    const auto result = hn::MulAdd(rounded(hn::Mul(y, error)), polynomial(d, error, 0.375, 0.5), y);
    // The root of a positive, normal `x` is at most about 2^64. Any other is +infinity or NaN.
    const auto usual = hn::Lt(root, number(d, 0x1p65));
    if (HWY_LIKELY(hn::AllTrue(d, usual))) return result;
    return hn::IfThenElse(usual, result, hn::Div(one, hn::Sqrt(x)));
  } else {
    return hn::Div(one, hn::Sqrt(x));
  }
}

template <class D>
inline constexpr int fraction_bits = is_single<D> ? 23 : 52;

/// `x * 2^n`, where `shifted` is `n + shifter`. The result must be a normal number.
template <class D>
HWY_INLINE Vec<D> scaled(D d, Vec<D> x, Vec<D> shifted) {
  const hn::RebindToUnsigned<D> words;
  const auto exponent = hn::ShiftLeft<fraction_bits<D>>(hn::BitCast(words, shifted));
  return hn::BitCast(d, hn::Add(hn::BitCast(words, x), exponent));
}

/// `exp(x)` beyond the normal numbers, from `power * 2^n`. A subnormal is put together from its
/// bits, as a multiplication that gives one is very slow on many processors.
template <class D>
HWY_INLINE Vec<D> exp_at_ends(D d, Vec<D> x, Vec<D> power, Vec<D> shifted) {
  const hn::RebindToUnsigned<D> words;
  const auto vanishes = hn::Lt(x, number(d, is_single<D> ? -104 : -746));
  const auto in_units = scaled(d, power, hn::Add(shifted, number(d, is_single<D> ? 149 : 1074)));
  const auto least_normal = number(d, is_single<D> ? 0x1p23 : 0x1p52);
  const auto is_subnormal = hn::Lt(x, number(d, is_single<D> ? -87.3365448 : -708.3964185322641));
  const auto sum =
      hn::Add(hn::IfThenElseZero(hn::AndNot(vanishes, is_subnormal), in_units), least_normal);
  const auto tiny =
      hn::BitCast(d, hn::Sub(hn::BitCast(words, sum), hn::BitCast(words, least_normal)));

  const auto is_large = hn::Gt(x, number(d, 1));
  const auto lowered = hn::Sub(shifted, hn::IfThenElseZero(is_large, number(d, 2)));
  const auto normal = hn::Mul(hn::IfThenZeroElse(is_subnormal, scaled(d, power, lowered)),
                              hn::IfThenElse(is_large, number(d, 4), number(d, 1)));
  return hn::IfThenElse(hn::Lt(x, number(d, is_single<D> ? 89 : 710)),
                        hn::IfThenElse(is_subnormal, tiny, normal), hn::Add(x, infinity(d)));
}

/// With `x = n * log(2) + r`, a polynomial in `r`, times `2^n`.
template <class D>
HWY_INLINE Vec<D> compute(fn::Exp, D d, Vec<D> x) {
  const auto shifted = rounded(hn::MulAdd(x, number(d, 1.4426950408889634), shifter(d)));
  const auto n = rounded(hn::Sub(shifted, shifter(d)));
  // The first part of log(2) has so few bits that its product with `n` is exact.
  const auto rough =
      hn::NegMulAdd(n, number(d, is_single<D> ? 0x1.62e4p-1 : 0x1.62e42fee00000p-1), x);
  const auto r = hn::NegMulAdd(n, number(d, is_single<D> ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33),
                               rounded(rough));
  auto power = r;
  if constexpr (is_single<D>) {
    power = polynomial(d, r, 1.381446697e-03, 8.368780661e-03, 4.166839423e-02, 1.666652011e-01,
                       4.999999341e-01, 1, 1);
  } else {
    power = polynomial(d, r, 2.51004725056949961e-08, 2.76202015910315469e-07,
                       2.75572682769056960e-06, 2.48015210578682038e-05, 1.98412698631715573e-04,
                       1.38888889173670814e-03, 8.33333333333003898e-03, 4.16666666666238236e-02,
                       1.66666666666666685e-01, 5.00000000000000111e-01, 1, 1);
  }
  const auto usual = hn::Lt(hn::Abs(x), number(d, is_single<D> ? 87 : 708));
  const auto result = hn::IfThenElseZero(usual, scaled(d, power, shifted));
  const auto vanishes = hn::Lt(x, number(d, is_single<D> ? -104 : -746));
  if (HWY_LIKELY(hn::AllTrue(d, hn::Or(usual, vanishes)))) return result;
  return exp_at_ends(d, x, power, shifted);
}

template <class D>
HWY_INLINE Vec<D> log_of_any(D d, Vec<D> x) {
  const auto zero = hn::Zero(d);
  const auto usual = hn::And(hn::Gt(x, zero), hn::Lt(x, infinity(d)));
  const auto edge = hn::IfThenElse(hn::Eq(x, zero), hn::Neg(infinity(d)),
                                   hn::IfThenElse(hn::Lt(x, zero), not_a_number(d), x));
  return hn::IfThenElse(usual, hn::Log(d, hn::IfThenElse(usual, x, number(d, 1))), edge);
}

/// With `x = 2^n * (1 + f)`, the polynomial is `(log(1 + f) - f) / f^2`. It is cut in two, and
/// needs no division, as the functions after it would wait for either.
template <class D>
HWY_INLINE Vec<D> log_of_normal_float(D d, Vec<D> x) {
  const hn::RebindToSigned<D> words;
  const auto root_of_half = hn::BitCast(words, number(d, 0.7071067811865476));
  const auto bits = hn::Sub(hn::BitCast(words, x), root_of_half);
  const auto n = hn::ConvertTo(d, hn::ShiftRight<23>(bits));
  const auto fraction = hn::Add(hn::And(bits, hn::Set(words, 0x7FFFFF)), root_of_half);
  const auto f = rounded(hn::Sub(hn::BitCast(d, fraction), number(d, 1)));
  const auto square = rounded(hn::Mul(f, f));
  const auto high = polynomial(d, f, -7.621827722e-02, 1.290451586e-01, -1.324300915e-01,
                               1.418181360e-01, -1.660907865e-01);
  const auto middle = polynomial(d, f, 2.000197470e-01, -2.500158250e-01, 3.333332539e-01);
  const auto factor = hn::MulAdd(hn::MulAdd(high, rounded(hn::Mul(f, square)), middle), f,
                                 number(d, -4.999998808e-01));
  return hn::MulAdd(n, number(d, 0.6931471805599453), hn::MulAdd(square, factor, f));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Log, D d, Vec<D> x) {
  if constexpr (is_single<D> && HWY_NATIVE_FMA) {
    const auto result = log_of_normal_float(d, x);
    const auto usual = hn::And(hn::Ge(x, number(d, 0x1p-126)), hn::Lt(x, infinity(d)));
    if (HWY_LIKELY(hn::AllTrue(d, usual))) return result;
    return hn::IfThenElse(usual, result, log_of_any(d, x));
  } else {
    return log_of_any(d, x);
  }
}

template <OneOf<fn::Sin, fn::Cos> Fn, class D>
HWY_INLINE Vec<D> compute(Fn, D d, Vec<D> x) {
  // Highway's range reduction is accurate this far, and less far without a fused multiply-add.
  const auto usual = hn::Le(hn::Abs(x), number(d, HWY_NATIVE_FMA ? 39000 : 100));
  const auto angle = hn::IfThenElseZero(usual, x);
  const auto result = std::same_as<Fn, fn::Sin>
                          ? hn::IfThenElse(hn::Eq(x, hn::Zero(d)), x, hn::Sin(d, angle))
                          : hn::Cos(d, angle);
  return with_rare_lanes<Fn>(d, usual, result, x, x);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Tanh, D d, Vec<D> x) {
  const auto is_nan = hn::IsNaN(x);
  return hn::IfThenElse(is_nan, x, hn::Tanh(d, hn::IfThenZeroElse(is_nan, x)));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Sigmoid, D d, Vec<D> x) {
  const auto one = number(d, 1);
  const auto decay = compute(fn::Exp{}, d, hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), decay, one), hn::Add(one, decay));
}

/// From 1 to where `erf` rounds to 1. For `float`, the polynomial is the fourth root of `erfc`.
/// For `double`, it is `erfc(x) * exp(x^2)` in `(x - 2) / (x + 2)`.
template <class D>
HWY_INLINE Vec<D> far_erf(D d, Vec<D> x) {
  const auto one = number(d, 1);
  if constexpr (is_single<D>) {
    const auto root =
        polynomial(d, rounded(hn::Sub(x, one)), -2.278266766e-05, 3.218991651e-06, 1.389065757e-03,
                   -5.592649803e-03, -3.639615607e-03, 5.076796189e-02, 4.333898425e-03,
                   -4.154863060e-01, 6.297695041e-01);
    const auto square = rounded(hn::Mul(root, root));
    return hn::NegMulAdd(square, square, one);
  } else {
    const auto t = hn::Div(hn::Sub(x, number(d, 2)), hn::Add(x, number(d, 2)));
    const auto factor =
        polynomial(d, t, 3.91705929992538858e-06, 1.82014319597500908e-06, -1.40675326945820580e-05,
                   -2.76473054436100525e-05, 2.75431281856667190e-05, 1.74366972329468640e-04,
                   4.35542024527058958e-05, -9.81977320813102192e-04, -8.47143198076042402e-04,
                   6.99746174775357343e-03, 3.73289240349223986e-03, -7.89785810158525337e-02,
                   2.41658194242469870e-01, -4.27185847413957875e-01, 2.55395676310505748e-01);
    const auto decay = compute(fn::Exp{}, d, hn::Neg(rounded(hn::Mul(x, x))));
    return hn::Sub(one, rounded(hn::Mul(decay, factor)));
  }
}

/// Below 1, the polynomial is `erf(x) / x - 1` in `x^2`.
template <class D>
HWY_INLINE Vec<D> compute(fn::Erf, D d, Vec<D> x) {
  const auto one = number(d, 1);
  const auto size = hn::Abs(x);
  const auto square = rounded(hn::Mul(x, x));
  auto near = one;
  if constexpr (is_single<D>) {
    near = polynomial(d, square, 7.875875063e-05, -8.016864287e-04, 5.189087423e-03,
                      -2.685421201e-02, 1.128359472e-01, -3.761262667e-01, 1.283791658e-01);
  } else {
    near = polynomial(d, square, 5.95717614774891131e-11, -1.13728488567916737e-09,
                      1.46597752740474363e-08, -1.63503127010546952e-07, 1.64610004841213676e-06,
                      -1.49255952668311818e-05, 1.20553311116427105e-04, -8.54832698083379003e-04,
                      5.22397762481801448e-03, -2.68661706450767923e-02, 1.12837916709548791e-01,
                      -3.76126389031837483e-01, 1.28379167095512586e-01);
  }
  const auto far = far_erf(d, hn::Min(size, number(d, is_single<D> ? 4 : 6)));
  return hn::IfThenElse(hn::Ge(size, one), hn::CopySignToAbs(far, x), hn::MulAdd(x, near, x));
}

}  // namespace pleat::detail::PLEAT_TARGET
