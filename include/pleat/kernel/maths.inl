// Maths functions on real lanes. Highway's hold only in a limited range and not at NaN, so each is
// wrapped. A lane's result never depends on the other lanes.

namespace pleat::detail::PLEAT_TARGET {

template <class D>
HWY_INLINE Vec<D> number(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

template <class D>
HWY_INLINE Vec<D> infinity(D d) {
  return number(d, std::numeric_limits<double>::infinity());
}

template <class D>
HWY_INLINE Vec<D> not_a_number(D d) {
  return number(d, std::numeric_limits<double>::quiet_NaN());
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
HWY_INLINE Vec<D> compute(fn::Rsqrt, D d, Vec<D> x) {
  return hn::Div(number(d, 1), hn::Sqrt(x));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Exp, D d, Vec<D> x) {
  // Beyond this, the result overflows or underflows by itself.
  const auto limit = number(d, sizeof(hn::TFromD<D>) == 4 ? 104 : 750);
  const auto bounded = hn::Max(hn::Min(x, limit), hn::Neg(limit));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(d, bounded));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Log, D d, Vec<D> x) {
  const auto zero = hn::Zero(d);
  const auto usual = hn::And(hn::Gt(x, zero), hn::Lt(x, infinity(d)));
  const auto edge = hn::IfThenElse(hn::Eq(x, zero), hn::Neg(infinity(d)),
                                   hn::IfThenElse(hn::Lt(x, zero), not_a_number(d), x));
  return hn::IfThenElse(usual, hn::Log(d, hn::IfThenElse(usual, x, number(d, 1))), edge);
}

template <OneOf<fn::Sin, fn::Cos> Fn, class D>
HWY_INLINE Vec<D> compute(Fn, D d, Vec<D> x) {
  // Highway's range reduction is accurate this far, and less far without a fused multiply-add.
  const auto usual = hn::Le(hn::Abs(x), number(d, HWY_NATIVE_FMA ? 39000 : 100));
  const auto angle = hn::IfThenElseZero(usual, x);
  const auto result = std::same_as<Fn, fn::Sin> ? hn::Sin(d, angle) : hn::Cos(d, angle);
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

/// The polynomials interpolate, at Chebyshev nodes, `erf(x) / x - 1` in `x^2` below 1, and
/// `erfc(x) * exp(x^2)` in `(x - 2) / (x + 2)` from there to where `erf` rounds to 1.
template <class D>
HWY_INLINE Vec<D> compute(fn::Erf, D d, Vec<D> x) {
  constexpr bool single = sizeof(hn::TFromD<D>) == 4;
  const auto one = number(d, 1);
  const auto size = hn::Min(hn::Abs(x), number(d, single ? 4 : 6));
  const auto square = rounded(hn::Mul(size, size));
  const auto t = hn::Div(hn::Sub(size, number(d, 2)), hn::Add(size, number(d, 2)));
  auto near = one;
  auto far = one;
  if constexpr (single) {
    near = polynomial(d, square, 7.875875063e-05, -8.016864287e-04, 5.189087423e-03,
                      -2.685421201e-02, 1.128359472e-01, -3.761262667e-01, 1.283791658e-01);
    far = polynomial(d, t, -8.379754387e-04, 6.811140131e-03, 3.732371759e-03, -7.896830613e-02,
                     2.416582015e-01, -4.271859898e-01, 2.553956763e-01);
  } else {
    near = polynomial(d, square, 5.95717614774891131e-11, -1.13728488567916737e-09,
                      1.46597752740474363e-08, -1.63503127010546952e-07, 1.64610004841213676e-06,
                      -1.49255952668311818e-05, 1.20553311116427105e-04, -8.54832698083379003e-04,
                      5.22397762481801448e-03, -2.68661706450767923e-02, 1.12837916709548791e-01,
                      -3.76126389031837483e-01, 1.28379167095512586e-01);
    far =
        polynomial(d, t, 3.91705929992538858e-06, 1.82014319597500908e-06, -1.40675326945820580e-05,
                   -2.76473054436100525e-05, 2.75431281856667190e-05, 1.74366972329468640e-04,
                   4.35542024527058958e-05, -9.81977320813102192e-04, -8.47143198076042402e-04,
                   6.99746174775357343e-03, 3.73289240349223986e-03, -7.89785810158525337e-02,
                   2.41658194242469870e-01, -4.27185847413957875e-01, 2.55395676310505748e-01);
  }
  const auto result = hn::IfThenElse(hn::Lt(size, one), hn::MulAdd(size, near, size),
                                     hn::NegMulAdd(hn::Exp(d, hn::Neg(square)), far, one));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::CopySign(result, x));
}

}  // namespace pleat::detail::PLEAT_TARGET
