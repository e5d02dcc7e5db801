// The maths functions that are built on `exp`, `log` and Highway's arcs, on real lanes.

namespace pleat::detail::PLEAT_TARGET {

template <class D>
HWY_INLINE hn::Mask<D> has_sign_bit(D d, Vec<D> x) {
  return hn::Lt(hn::CopySignToAbs(number(d, 1), x), hn::Zero(d));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Tan, D d, Vec<D> x) {
  return hn::Div(compute(fn::Sin{}, d, x), compute(fn::Cos{}, d, x));
}

template <OneOf<fn::Asin, fn::Acos> Fn, class D>
HWY_INLINE Vec<D> compute(Fn, D d, Vec<D> x) {
  const auto inside = hn::Le(hn::Abs(x), number(d, 1));
  x = hn::IfThenElseZero(inside, x);
  return hn::IfThenElse(inside, std::same_as<Fn, fn::Asin> ? hn::Asin(d, x) : hn::Acos(d, x),
                        not_a_number(d));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Atan, D d, Vec<D> x) {
  return hn::Atan(d, x);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Atan2, D d, Vec<D> y, Vec<D> x) {
  const auto rise = hn::Abs(y);
  const auto run = hn::Abs(x);
  // Two zeros lie on the axis, and two infinities on the diagonal.
  const auto even = hn::IfThenZeroElse(hn::Eq(rise, hn::Zero(d)), number(d, 1));
  const auto angle = hn::Atan(d, hn::IfThenElse(hn::Eq(rise, run), even, hn::Div(rise, run)));
  const auto mirrored = hn::Sub(number(d, 3.141592653589793), angle);
  return hn::CopySign(hn::IfThenElse(has_sign_bit(d, x), mirrored, angle), y);
}

/// The second term makes up for the rounding of `1 + x`.
template <class D>
HWY_INLINE Vec<D> compute(fn::Log1p, D d, Vec<D> x) {
  const auto one = number(d, 1);
  const auto sum = rounded(hn::Add(one, x));
  const auto log = rounded(compute(fn::Log{}, d, sum));
  const auto lost = hn::Div(hn::Sub(x, hn::Sub(sum, one)), sum);
  return hn::IfThenElse(hn::Eq(sum, one), x,
                        hn::Add(log, hn::IfThenElseZero(hn::IsFinite(log), lost)));
}

/// The exponent is scaled apart from the fraction, so that `log2` of a power of two is exact.
template <OneOf<fn::Log2, fn::Log10> Fn, class D>
HWY_INLINE Vec<D> compute(Fn, D d, Vec<D> x) {
  const hn::RebindToSigned<D> integers;
  const auto usual = hn::And(hn::Gt(x, hn::Zero(d)), hn::IsFinite(x));
  const auto is_small = hn::Lt(x, number(d, 0x1p-64));
  const auto bits =
      hn::BitCast(integers, hn::IfThenElse(is_small, hn::Mul(x, number(d, 0x1p64)), x));
  const auto root_half = hn::BitCast(integers, number(d, 0.7071067811865476));
  const auto whole = hn::ShiftRight<fraction_bits<D>>(hn::Sub(bits, root_half));
  const auto fraction = hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<fraction_bits<D>>(whole)));
  const auto log = compute(fn::Log{}, d, hn::IfThenElse(usual, fraction, x));
  const auto exponent =
      hn::Sub(hn::ConvertTo(d, whole), hn::IfThenElseZero(is_small, number(d, 64)));
  if constexpr (std::same_as<Fn, fn::Log2>) {
    return hn::MulAdd(log, number(d, 1.4426950408889634), exponent);
  } else {
    // The first part of log10(2) has so few bits that its product with the exponent is exact.
    const auto rest = rounded(hn::Mul(exponent, number(d, 4.6050389811952137e-6)));
    return hn::MulAdd(exponent, number(d, 0x1.344p-2),
                      hn::MulAdd(log, number(d, 0.4342944819032518), rest));
  }
}

/// `2^n` goes on in two halves, as it may be no normal number itself.
template <class D>
HWY_INLINE Vec<D> compute(fn::Exp2, D d, Vec<D> x) {
  const auto limit = number(d, is_single<D> ? 160 : 1100);
  x = hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySignToAbs(limit, x), x);
  const auto n = rounded(hn::Sub(rounded(hn::Add(x, shifter(d))), shifter(d)));
  const auto first = rounded(hn::MulAdd(n, number(d, 0.5), shifter(d)));
  const auto second = hn::Add(hn::Sub(n, rounded(hn::Sub(first, shifter(d)))), shifter(d));
  const auto power =
      compute(fn::Exp{}, d, rounded(hn::Mul(hn::Sub(x, n), number(d, 0.6931471805599453))));
  return hn::Mul(hn::Mul(power, scaled(d, number(d, 1), first)), scaled(d, number(d, 1), second));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Expm1, D d, Vec<D> x) {
  const auto usual = hn::Lt(x, number(d, 80));
  const auto near = hn::Expm1(d, hn::Max(hn::IfThenElseZero(usual, x), number(d, -80)));
  if (HWY_LIKELY(hn::AllTrue(d, usual))) return hn::CopySign(near, x);
  return hn::IfThenElse(usual, hn::CopySign(near, x), compute(fn::Exp{}, d, x));
}

/// `(exp(size) + sign * exp(-size)) / 2`, which is still finite where `exp(size)` is not.
template <class D>
HWY_INLINE Vec<D> hyperbolic(D d, Vec<D> size, double sign) {
  const auto half = number(d, 0.5);
  const auto is_large = hn::Gt(size, number(d, is_single<D> ? 88 : 709));
  const auto power = compute(fn::Exp{}, d, hn::IfThenElse(is_large, hn::Mul(size, half), size));
  return hn::IfThenElse(is_large, hn::Mul(hn::Mul(power, half), power),
                        hn::MulAdd(power, half, hn::Div(number(d, sign / 2), power)));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Cosh, D d, Vec<D> x) {
  return hyperbolic(d, hn::Abs(x), 1);
}

/// Below 1, where the two powers cancel, it is Taylor's series.
template <class D>
HWY_INLINE Vec<D> compute(fn::Sinh, D d, Vec<D> x) {
  const auto size = hn::Abs(x);
  const auto square = rounded(hn::Mul(x, x));
  auto series = number(d, 1 / 39916800.0);
  if constexpr (!is_single<D>) {
    series = polynomial(d, square, 1 / 355687428096000.0, 1 / 1307674368000.0, 1 / 6227020800.0,
                        1 / 39916800.0);
  }
  for (const double factorial : {362880, 5040, 120, 6})
    series = hn::MulAdd(series, square, number(d, 1 / factorial));
  const auto near = hn::MulAdd(size, hn::Mul(series, square), size);
  return hn::CopySign(hn::IfThenElse(hn::Lt(size, number(d, 1)), near, hyperbolic(d, size, -1)), x);
}

/// `log1p(excess)`, or `log(2 * size)` where the square in `excess` may have overflowed.
template <class D>
HWY_INLINE Vec<D> area(D d, Vec<D> size, Vec<D> excess) {
  const auto is_large = hn::Gt(size, number(d, 0x1p60));
  return hn::Add(compute(fn::Log1p{}, d, hn::IfThenElse(is_large, size, excess)),
                 hn::IfThenElseZero(is_large, number(d, 0.6931471805599453)));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Asinh, D d, Vec<D> x) {
  const auto one = number(d, 1);
  const auto size = hn::Abs(x);
  const auto square = rounded(hn::Mul(x, x));
  const auto rest = hn::Div(square, hn::Add(one, hn::Sqrt(hn::Add(one, square))));
  return hn::CopySign(area(d, size, hn::Add(size, rest)), x);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Acosh, D d, Vec<D> x) {
  const auto above = hn::Sub(x, number(d, 1));
  const auto root = hn::Sqrt(hn::MulAdd(above, above, hn::Add(above, above)));
  return hn::IfThenElse(hn::Lt(above, hn::Zero(d)), not_a_number(d),
                        area(d, x, hn::Add(above, root)));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Atanh, D d, Vec<D> x) {
  const auto size = hn::Abs(x);
  const auto ratio = hn::Div(hn::Add(size, size), hn::Sub(number(d, 1), size));
  return hn::CopySign(hn::Mul(compute(fn::Log1p{}, d, ratio), number(d, 0.5)), x);
}

/// The polynomial is `(1 + 2x) * erfc(x) * exp(x^2) - 1` in `(x - c) / (x + c)`.
template <class D>
HWY_INLINE Vec<D> compute(fn::Erfc, D d, Vec<D> x) {
  const auto one = number(d, 1);
  const auto limit = number(d, is_single<D> ? 10.3 : 27.4);
  const auto size = hn::IfThenElse(hn::Gt(hn::Abs(x), limit), limit, hn::Abs(x));
  const auto twice = hn::Add(size, size);
  const auto t = hn::Sub(hn::Div(twice, hn::Add(size, number(d, is_single<D> ? 2 : 3))), one);
  auto excess = t;
  if constexpr (is_single<D>) {
    excess = polynomial(d, t, 2.166778932e-05, -3.730590675e-04, -1.251374807e-03, 1.282442498e-03,
                        8.639491471e-03, -8.047965959e-03, -5.420572170e-02, 1.640536474e-01,
                        -1.660312975e-01, -9.276391693e-02, 2.769783911e-01);
  } else {
    excess =
        polynomial(d, t, -4.17096781379482846e-09, -8.40572180521488403e-09,
                   3.28524339817598747e-08, 9.15624423143498465e-08, -1.31142987703078670e-07,
                   -6.04598067133669293e-07, 3.49132534322063775e-07, 3.46369010871842845e-06,
                   -7.27733169318920478e-07, -2.00964889518068065e-05, 4.94822524318831204e-06,
                   1.25098110465905277e-04, -1.05159514308020231e-04, -7.79832030428455380e-04,
                   1.88869031639872205e-03, 2.52939178743923207e-03, -2.37705149146893238e-02,
                   6.83080273458557402e-02, -1.19273663415504785e-01, 1.29645158702704044e-01,
                   -4.75622943534468462e-02, -1.35621106124580670e-01, 2.53008058269729663e-01);
  }
  // `exp` magnifies the rounding of the square, so that is found from an exact half of the bits.
  const hn::RebindToUnsigned<D> words;
  constexpr int low_bits = fraction_bits<D> / 2 + 1;
  const auto high =
      hn::BitCast(d, hn::ShiftLeft<low_bits>(hn::ShiftRight<low_bits>(hn::BitCast(words, size))));
  const auto square = rounded(hn::Mul(size, size));
  const auto lost =
      hn::MulAdd(hn::Sub(size, high), hn::Add(size, high), hn::MulSub(high, high, square));
  const auto factor =
      hn::Div(hn::Add(hn::NegMulAdd(lost, hn::Add(excess, one), excess), one), hn::Add(twice, one));
  const auto tail = rounded(hn::Mul(compute(fn::Exp{}, d, hn::Neg(square)), factor));
  return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(number(d, 2), tail), tail);
}

/// A power of two keeps the squares in range, and adds no rounding.
template <class D>
HWY_INLINE Vec<D> compute(fn::Hypot, D d, Vec<D> a, Vec<D> b) {
  const auto size = hn::Max(hn::Abs(a), hn::Abs(b));
  const auto is_large = hn::Gt(size, number(d, is_single<D> ? 0x1p50 : 0x1p400));
  const auto is_small = hn::Lt(size, number(d, is_single<D> ? 0x1p-50 : 0x1p-400));
  const auto up = number(d, is_single<D> ? 0x1p90 : 0x1p700);
  const auto down = number(d, is_single<D> ? 0x1p-90 : 0x1p-700);
  const auto scale = hn::IfThenElse(is_large, down, hn::IfThenElse(is_small, up, number(d, 1)));
  const auto back = hn::IfThenElse(is_large, up, hn::IfThenElse(is_small, down, number(d, 1)));
  const auto x = hn::Mul(a, scale);
  const auto y = hn::Mul(b, scale);
  return hn::IfThenElse(hn::Or(hn::IsInf(a), hn::IsInf(b)), infinity(d),
                        hn::Mul(hn::Sqrt(hn::MulAdd(x, x, hn::Mul(y, y))), back));
}

/// `log1p(t)` from 0 to 1, by the series of `2 * atanh(t / (2 + t))`.
template <class D>
HWY_INLINE Vec<D> log1p_of_fraction(D d, Vec<D> t) {
  // A negligible ratio is left out, as its square would be subnormal, and slow.
  const auto counts = hn::Gt(t, number(d, is_single<D> ? 0x1p-30 : 0x1p-60));
  const auto ratio = hn::Div(hn::IfThenElseZero(counts, t), hn::Add(t, number(d, 2)));
  const auto square = rounded(hn::Mul(ratio, ratio));
  auto series =
      polynomial(d, square, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3);
  if constexpr (!is_single<D>) {
    series = polynomial(d, square, 2.0 / 33, 2.0 / 31, 2.0 / 29, 2.0 / 27, 2.0 / 25, 2.0 / 23,
                        2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9,
                        2.0 / 7, 2.0 / 5, 2.0 / 3);
  }
  return hn::NegMulAdd(ratio, hn::NegMulAdd(series, square, t), t);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::LogAddExp, D d, Vec<D> a, Vec<D> b) {
  // Equal infinities are no distance apart.
  const auto gap = hn::IfThenZeroElse(hn::Eq(a, b), hn::Abs(hn::Sub(a, b)));
  return hn::Add(hn::Max(a, b), log1p_of_fraction(d, compute(fn::Exp{}, d, hn::Neg(gap))));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Gelu, D d, Vec<D> x) {
  const auto erf = compute(fn::Erf{}, d, rounded(hn::Mul(x, number(d, 0.7071067811865476))));
  return hn::Mul(x, hn::MulAdd(erf, number(d, 0.5), number(d, 0.5)));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Silu, D d, Vec<D> x) {
  return hn::Mul(x, compute(fn::Sigmoid{}, d, x));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Softplus, D d, Vec<D> x) {
  return hn::IfThenElse(hn::Gt(x, number(d, 20)), x, compute(fn::LogAddExp{}, d, x, hn::Zero(d)));
}

}  // namespace pleat::detail::PLEAT_TARGET
