// `cast` between any two element types, by the rules of `convert_value`.

namespace pleat::detail::PLEAT_TARGET {

/// Between integer lanes: extends by the source's sign, or keeps the low bits.
template <class D, class V>
HWY_INLINE hn::Vec<D> resize_integers(D to, V v) {
  using From = hn::TFromV<V>;
  if constexpr (sizeof(From) < sizeof(hn::TFromD<D>)) {
    return hn::BitCast(to, hn::PromoteTo(hn::Rebind<hwy::MakeWide<From>, D>(), v));
  } else if constexpr (sizeof(From) > sizeof(hn::TFromD<D>)) {
    const auto bits = hn::BitCast(hn::Rebind<std::uint64_t, D>(), v);
    return hn::BitCast(to, hn::TruncateTo(hn::RebindToUnsigned<D>(), bits));
  } else {
    return hn::BitCast(to, v);
  }
}

template <class D, class V>
HWY_INLINE hn::Vec<D> to_floats(D to, V v) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (std::same_as<From, To>) {
    return v;
  } else if constexpr (sizeof(From) == sizeof(To)) {
    return hn::ConvertTo(to, v);
  } else if constexpr (sizeof(From) > sizeof(To)) {
    const hn::Rebind<double, D> wide;
    const auto value = to_floats(wide, v);
    const auto result = hn::DemoteTo(to, value);
    if constexpr (is_avx) return result;
    // Highway's portable code stops at the largest float, rather than overflow.
    const auto overflows = truth(wide, hn::Ge(hn::Abs(value), hn::Set(wide, 0x1.ffffffp127)));
    return hn::IfThenElse(mask_of(to, overflows), hn::Add(result, result), result);
  } else if constexpr (std::same_as<From, std::uint32_t>) {
    return hn::ConvertTo(to, resize_integers(hn::RebindToSigned<D>(), v));
  } else {
    return hn::PromoteTo(to, v);
  }
}

/// Adding this rounds to a whole number, and leaves that number in the low bits.
template <class D>
HWY_INLINE hn::Vec<D> shifter(D d) {
  using Real = hn::TFromD<D>;
  return hn::Set(d, static_cast<Real>(sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52));
}

/// Only values in range reach Highway's conversions, whose edges differ between targets.
template <Integer To, class D, class V>
HWY_INLINE Register<To, D> saturate(D /*d*/, V v) {
  using From = hn::TFromV<V>;
  using Limits = std::numeric_limits<To>;
  const hn::Rebind<From, D> from;
  const hn::RebindToSigned<decltype(from)> integers;
  const Tag<To, D> to;
  if constexpr (sizeof(From) < sizeof(Lane<To, D>)) {
    return saturate<To>(to, hn::PromoteTo(hn::Rebind<double, D>(), v));
  } else if constexpr (sizeof(To) < 4) {
    // Both limits are exact.
    if constexpr (std::is_unsigned_v<To>) {
      v = hn::IfThenElseZero(hn::Gt(v, hn::Zero(from)), v);
    } else {
      v = hn::Max(hn::IfThenElseZero(hn::Eq(v, v), v), hn::Set(from, From{Limits::min()}));
    }
    v = hn::Min(v, hn::Set(from, From{Limits::max()}));
    if constexpr (is_avx) {
      // This sum has the whole number in its low bits, and `fit` drops the rest. `ConvertTo` would
      // test the range again.
      return resize_integers(to, hn::BitCast(integers, hn::Add(hn::Trunc(v), shifter(from))));
    } else {
      return resize_integers(to, hn::ConvertTo(integers, v));
    }
  } else {
    const auto lowest = hn::Set(from, static_cast<From>(Limits::min()));
    const auto too_high = hn::Ge(v, hn::Set(from, static_cast<From>(Limits::max())));
    const auto too_low = hn::Le(v, lowest);
    v = hn::IfThenZeroElse(hn::Or(hn::IsNaN(v), hn::Or(too_high, too_low)), v);
    auto bits = hn::Zero(integers);
    if constexpr (std::is_unsigned_v<To> && sizeof(To) == sizeof(From)) {
      const auto top = hn::Set(from, static_cast<From>(Limits::max()) / 2);
      const auto has_top = hn::Ge(v, top);
      v = hn::Sub(v, hn::IfThenElseZero(has_top, top));
      bits = hn::IfThenElseZero(hn::RebindMask(integers, has_top), hn::SignBit(integers));
    }
    using Bits = hn::TFromD<decltype(integers)>;
    bits = hn::Or(bits, hn::ConvertTo(integers, v));
    bits = hn::IfThenElse(hn::RebindMask(integers, too_low),
                          hn::Set(integers, static_cast<Bits>(Limits::min())), bits);
    bits = hn::IfThenElse(hn::RebindMask(integers, too_high),
                          hn::Set(integers, static_cast<Bits>(Limits::max())), bits);
    return resize_integers(to, bits);
  }
}

/// The caller fits the result to a `To` that is shorter than its lanes.
template <class To, class From, class D>
HWY_INLINE Register<To, D> convert(D d, Register<From, D> v) {
  if constexpr (Complex<To> && Complex<From>) {
    return {to_floats(Tag<To, D>(), v.real), to_floats(Tag<To, D>(), v.imag)};
  } else if constexpr (Complex<To>) {
    return {convert<RealOf<To>, From>(d, v), hn::Zero(Tag<To, D>())};
  } else if constexpr (Complex<From> && Boolean<To>) {
    return hn::Or(convert<To, RealOf<From>>(d, v.real), convert<To, RealOf<From>>(d, v.imag));
  } else if constexpr (Complex<From>) {
    return convert<To, RealOf<From>>(d, v.real);
  } else if constexpr (Boolean<To>) {
    const Tag<From, D> from;
    return truth(from, hn::Not(hn::Eq(v, hn::Zero(from))));
  } else if constexpr (Boolean<From>) {
    return convert<To, Lane<bool, D>>(d, hn::Neg(v));
  } else if constexpr (Floating<To>) {
    return to_floats(Tag<To, D>(), v);
  } else if constexpr (Floating<From>) {
    return saturate<To>(d, v);
  } else {
    return resize_integers(Tag<To, D>(), v);
  }
}

}  // namespace pleat::detail::PLEAT_TARGET
