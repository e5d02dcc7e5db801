// `pow`, which Highway lacks. `exp(y * log(x))` needs a logarithm more precise than the result.

namespace pleat::detail::PLEAT_TARGET {

/// The unevaluated sum of two `double`s.
template <class V>
struct Extended {
  V high;
  V low;
};

/// `a` must be the larger, or zero.
template <class V>
HWY_INLINE Extended<V> extended_sum(Extended<V> a, Extended<V> b) {
  const V high = hn::Add(a.high, b.high);
  return {high, hn::Add(hn::Add(hn::Sub(a.high, high), b.high), hn::Add(a.low, b.low))};
}

template <class V>
HWY_INLINE Extended<V> extended_product(Extended<V> a, Extended<V> b) {
  const V high = rounded(hn::Mul(a.high, b.high));
  const V error = hn::MulSub(a.high, b.high, high);
  return {high, hn::MulAdd(a.high, b.low, hn::MulAdd(a.low, b.high, error))};
}

/// For a positive normal `x = m * 2^e`: `e * log(2) + 2 * atanh(s)`, with `s = (m - 1) / (m + 1)`.
template <class D>
HWY_INLINE Extended<Vec<D>> extended_log(D d, Vec<D> x) {
  using E = Extended<Vec<D>>;
  const hn::RebindToSigned<D> integers;
  const auto zero = hn::Zero(d);
  const auto one = number(d, 1);
  const auto bits = hn::BitCast(integers, x);
  const auto root_half = hn::BitCast(integers, number(d, 0.7071067811865476));
  const auto exponent = hn::ShiftRight<52>(hn::Sub(bits, root_half));
  const auto m = hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<52>(exponent)));

  const auto above = hn::Sub(m, one);
  const E below = extended_sum<Vec<D>>({number(d, 2), zero}, {above, zero});
  const auto ratio = hn::Div(above, below.high);
  const auto residue = hn::NegMulAdd(ratio, below.low, hn::NegMulAdd(ratio, below.high, above));
  const E s{ratio, hn::Div(residue, below.high)};

  const E square = extended_product(s, s);
  const auto tail = polynomial(d, square.high, 2.0 / 25, 2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17,
                               2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5);
  const E factor = extended_sum(E{number(d, 2.0 / 3), number(d, 0x1.5555555555555p-55)},
                                extended_product(square, E{tail, zero}));
  const E series = extended_sum(E{hn::Add(s.high, s.high), hn::Add(s.low, s.low)},
                                extended_product(extended_product(square, s), factor));
  const E log_two{number(d, 0x1.62e42fefa39efp-1), number(d, 0x1.abc9e3b39803fp-56)};
  return extended_sum(extended_product(E{hn::ConvertTo(d, exponent), zero}, log_two), series);
}

template <class D>
HWY_INLINE Vec<D> positive_power(D d, Vec<D> x, Vec<D> y) {
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    const hn::Rebind<double, D> wide;
    const auto exponent = hn::Mul(hn::PromoteTo(wide, y), hn::Log(wide, hn::PromoteTo(wide, x)));
    return to_floats(d, compute(fn::Exp{}, wide, exponent));
  } else {
    const auto exponent = extended_product({y, hn::Zero(d)}, extended_log(d, x));
    const auto rough = compute(fn::Exp{}, d, exponent.high);
    const auto in_range = hn::And(hn::IsFinite(rough), hn::Gt(rough, hn::Zero(d)));
    return hn::IfThenElse(in_range, hn::MulAdd(rough, exponent.low, rough), rough);
  }
}

template <class D>
HWY_INLINE Vec<D> real_power(D d, Vec<D> x, Vec<D> y) {
  const auto zero = hn::Zero(d);
  const auto one = number(d, 1);
  const auto is_square = hn::Eq(y, number(d, 2));
  if (hn::AllTrue(d, is_square)) return hn::Mul(x, x);
  if constexpr (sizeof(hn::TFromD<D>) == 8 && !HWY_NATIVE_FMA) {
    return hn::IfThenElse(is_square, hn::Mul(x, x), each_lane(d, ScalarCode<fn::Pow>{}, x, y));
  } else {
    const auto size = hn::Abs(x);
    const auto smallest = number(d, std::numeric_limits<hn::TFromD<D>>::min());
    const auto normal = hn::And(hn::Ge(size, smallest), hn::IsFinite(size));
    const auto vanishes = hn::And(hn::Eq(x, zero), hn::Gt(y, zero));
    auto result = positive_power(d, hn::IfThenElse(normal, size, one), y);
    result = hn::IfThenElse(hn::Eq(y, one), size, hn::IfThenZeroElse(vanishes, result));

    const auto whole = hn::Eq(hn::Floor(y), y);
    const auto halved = hn::Mul(y, number(d, 0.5));
    const auto odd = hn::AndNot(hn::Eq(hn::Floor(halved), halved), whole);
    result = hn::IfThenElse(odd, hn::CopySign(result, x), result);
    result = hn::IfThenElse(hn::AndNot(whole, hn::Lt(x, zero)), not_a_number(d), result);
    const auto usual = hn::And(hn::Or(normal, vanishes), hn::IsFinite(y));
    return hn::IfThenElse(is_square, hn::Mul(x, x),
                          with_rare_lanes<fn::Pow>(d, usual, result, x, y));
  }
}

/// Not inlined, so that it leaves the registers to the small exponents.
template <class D>
HWY_NOINLINE Vec<D> any_power(D d, Vec<D> x, hn::TFromD<D> y) {
  // A `float` goes by way of `double`, so a vector of them goes in parts.
  using T = hn::TFromD<D>;
  constexpr auto doubles = lane_count<hn::ScalableTag<double>>;
  const hn::CappedTag<T, static_cast<std::size_t>(least(lane_count<D>, doubles))> part;
  std::array<T, hn::MaxLanes(D{})> lanes;
  hn::StoreU(x, d, lanes.data());
#pragma GCC unroll 1
  for (std::size_t i = 0; i != lanes.size(); i += hn::MaxLanes(part))
    hn::StoreU(real_power(part, hn::LoadU(part, &lanes[i]), hn::Set(part, y)), part, &lanes[i]);
  return hn::LoadU(d, lanes.data());
}

/// `x` to the power `halves / 2`, by multiplications whose rounding errors are added at the end.
template <class D>
HWY_INLINE Vec<D> small_power(D d, Vec<D> x, int halves) {
  const auto zero = hn::Zero(d);
  const auto one = number(d, 1);
  // Adding zero turns -0 into 0.
  if (halves % 2 != 0) x = hn::Add(x, zero);
  auto high = halves % 2 != 0 ? hn::Sqrt(x) : one;
  auto low = zero;
  for (int left = (halves < 0 ? -halves : halves) / 2; left != 0; --left) {
    const auto product = rounded(hn::Mul(high, x));
    low = hn::MulAdd(low, x, hn::MulSub(high, x, product));
    high = product;
  }
  if (halves < 0) {
    const auto inverse = hn::Div(one, high);
    low = rounded(hn::Mul(inverse, hn::NegMulAdd(low, inverse, hn::NegMulAdd(high, inverse, one))));
    high = inverse;
  }
  const double most = is_single<D> ? 0x1p100 : 0x1p960;
  const auto size = hn::Abs(high);
  const auto usual = hn::And(hn::Lt(size, number(d, most)), hn::Gt(size, number(d, 1 / most)));
  const auto result = hn::IfThenElse(usual, hn::Add(high, low), high);
  const auto done = hn::Or(usual, hn::Eq(x, zero));
  if (HWY_LIKELY(hn::AllTrue(d, done))) return result;
  return hn::IfThenElse(done, result, any_power(d, x, static_cast<hn::TFromD<D>>(halves) / 2));
}

template <class D>
HWY_INLINE Vec<D> compute(fn::PowBy, D d, Vec<D> x, Vec<D> exponent) {
  const auto y = hn::GetLane(exponent);
  // Comparing bits leaves the vector units to the work.
  using Bits = UnsignedOfSize<sizeof y>;
  const auto is = [y](decltype(y) known) {
    return std::bit_cast<Bits>(y) == std::bit_cast<Bits>(known);
  };
  if (is(3)) return hn::Mul(rounded(hn::Mul(x, x)), x);
  if (is(2)) return hn::Mul(x, x);
  if constexpr (HWY_NATIVE_FMA) {
    const int halves = y >= -16 && y <= 16 ? static_cast<int>(2 * y) : 0;
    if (static_cast<hn::TFromD<D>>(halves) == 2 * y) return small_power(d, x, halves);
  }
  return any_power(d, x, y);
}

/// A negative exponent gives 0, unless the base is 1 or -1.
template <class D>
HWY_INLINE Vec<D> integer_power(D d, Vec<D> base, Vec<D> exponent) {
  const auto zero = hn::Zero(d);
  const auto one = hn::Set(d, 1);
  const auto negative = hn::Lt(exponent, zero);
  const auto vanishes = hn::AndNot(hn::Eq(compute(fn::Abs{}, d, base), one), negative);
  auto result = one;
  exponent = hn::IfThenElse(negative, hn::And(exponent, one), exponent);
  for (; !hn::AllTrue(d, hn::Eq(exponent, zero)); exponent = hn::ShiftRight<1>(exponent)) {
    result = hn::IfThenElse(hn::Eq(hn::And(exponent, one), one), hn::Mul(result, base), result);
    base = hn::Mul(base, base);
  }
  return hn::IfThenZeroElse(vanishes, result);
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Pow, D d, Vec<D> x, Vec<D> y) {
  if constexpr (float_lanes<D>) {
    return real_power(d, x, y);
  } else {
    return integer_power(d, x, y);
  }
}

}  // namespace pleat::detail::PLEAT_TARGET
