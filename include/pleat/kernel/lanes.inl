// How each element type lives in registers. In a kernel of only 8- and 16-bit types, all lanes are
// as wide as the widest. In any other, a lane has 32 or 64 bits: shorter integers widen, and short
// floats become `float`. `true` is all ones. `D` is any tag of the kernel.

namespace pleat::detail::PLEAT_TARGET {

template <class T, std::size_t Bytes>
using IntegerLane = std::conditional_t<Integer<T> && std::is_unsigned_v<T> && sizeof(T) == Bytes,
                                       UnsignedOfSize<Bytes>, SignedOfSize<Bytes>>;

template <class T, std::size_t OtherBytes>
using LaneBeside =
    std::conditional_t<Inexact<T>, std::conditional_t<ShortFloating<T>, float, RealOf<T>>,
                       IntegerLane<T, (OtherBytes < 4  ? OtherBytes
                                       : sizeof(T) < 4 ? 4
                                                       : sizeof(T))>>;

template <class T, class D>
using Lane = LaneBeside<T, sizeof(hn::TFromD<D>)>;

template <class T, class D>
using Tag = hn::Rebind<Lane<T, D>, D>;

template <class V>
struct Pair {
  V real;
  V imag;
};

template <class T, class D>
using Register = std::conditional_t<Complex<T>, Pair<hn::Vec<Tag<T, D>>>, hn::Vec<Tag<T, D>>>;

template <class D>
inline constexpr Index lane_count = static_cast<Index>(hn::MaxLanes(D{}));

template <class D>
inline constexpr bool float_lanes = std::is_floating_point_v<hn::TFromD<D>>;

inline constexpr bool is_avx = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

/// Keeps a float from being fused into the next addition, so a value rounds alike in every kernel.
template <class V>
HWY_INLINE V rounded(V v) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128 && \
    (HWY_NATIVE_FMA || defined(__FMA__) || (HWY_COMPILER_CLANG && PLEAT_LAX_MATHS))
  asm("" : "+x"(v.raw));
#elif HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_EMU128
  asm("" : "+w"(v.raw));
#endif
  return v;
}

template <class V>
HWY_INLINE Pair<V> rounded(Pair<V> v) {
  return {rounded(v.real), rounded(v.imag)};
}

template <class D, std::size_t... Is>
HWY_INLINE std::array<hn::Vec<D>, sizeof...(Is)> zero_vectors(D d, std::index_sequence<Is...>) {
  return {(static_cast<void>(Is), hn::Zero(d))...};
}

/// `std::array` cannot default-construct NEON vectors, whose constructor has a target of its own.
template <std::size_t Count, class D>
HWY_INLINE std::array<hn::Vec<D>, Count> zero_vectors(D d) {
  return zero_vectors(d, std::make_index_sequence<Count>{});
}

/// A mask as a vector of `bool` lanes.
template <class D, class M>
HWY_INLINE Register<bool, D> truth(D d, M mask) {
  const auto bits = hn::BitCast(hn::RebindToUnsigned<D>(), hn::VecFromMask(d, mask));
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return hn::BitCast(Tag<bool, D>(), hn::TruncateTo(hn::Rebind<std::uint32_t, D>(), bits));
  } else {
    return hn::BitCast(Tag<bool, D>(), bits);
  }
}

template <class D>
HWY_INLINE hn::Mask<D> mask_of(D d, Register<bool, D> truths) {
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return hn::MaskFromVec(hn::BitCast(d, hn::PromoteTo(hn::RebindToSigned<D>(), truths)));
  } else {
    return hn::MaskFromVec(hn::BitCast(d, truths));
  }
}

/// Applies a scalar function, for what no vector operation covers.
template <class D, class F, class V>
HWY_NOINLINE V each_lane(D d, F function, V a, V b) {
  std::array<hn::TFromD<D>, hn::MaxLanes(D{})> first{};
  auto second = first;
  hn::StoreU(a, d, first.data());
  hn::StoreU(b, d, second.data());
  for (std::size_t i = 0; i != first.size(); ++i) {
    first[i] = function(first[i], second[i]);
    // Keeps GCC from the C library's vector functions, which are less exact.
    if constexpr (PLEAT_LAX_MATHS) asm volatile("" : : : "memory");
  }
  return hn::LoadU(d, first.data());
}

template <ShortFloating T, class D>
HWY_INLINE Register<float, D> decode(D /*d*/, hn::Vec<hn::Rebind<std::uint16_t, D>> codes) {
  const Tag<float, D> floats;
  if constexpr (std::same_as<T, bfloat16>) {
    return hn::BitCast(floats, hn::ShiftLeft<16>(hn::PromoteTo(Tag<std::uint32_t, D>(), codes)));
  } else if constexpr (is_avx) {
    return hn::PromoteTo(floats, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), codes));
  } else {
    // Highway's portable conversions lose infinities and NaN.
    const Tag<std::uint32_t, D> words;
    const auto wide = hn::PromoteTo(words, codes);
    return hn::BitCast(floats, each_lane(words, DecodeHalf{}, wide, wide));
  }
}

template <ShortFloating T, class D>
HWY_INLINE hn::Vec<hn::Rebind<std::uint16_t, D>> encode(D /*d*/, Register<float, D> v) {
  const hn::Rebind<std::uint16_t, D> codes;
  const Tag<std::uint32_t, D> words;
  const auto bits = hn::BitCast(words, v);
  if constexpr (std::same_as<T, bfloat16>) {
    const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
    const auto nearest = hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(words, 0x7FFF)), odd));
    const auto is_nan = hn::RebindMask(words, hn::IsNaN(v));
    return hn::TruncateTo(codes, hn::IfThenElse(is_nan, hn::Set(words, 0x7FC0), nearest));
  } else if constexpr (is_avx) {
    return hn::BitCast(codes, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), v));
  } else {
    return hn::TruncateTo(codes, each_lane(words, EncodeHalf{}, bits, bits));
  }
}

/// Wraps or rounds lanes to the values that a `T` can hold.
template <class T, class D, class V>
HWY_INLINE V fit(D d, V v) {
  if constexpr (ShortFloating<T>) {
    return decode<T>(d, encode<T>(d, v));
  } else if constexpr (Inexact<T>) {
    return rounded(v);
  } else if constexpr (Boolean<T> || sizeof(T) == sizeof(Lane<T, D>)) {
    return v;
  } else if constexpr (std::is_signed_v<T>) {
    constexpr int spare_bits = 8 * static_cast<int>(sizeof(Lane<T, D>) - sizeof(T));
    return hn::ShiftRight<spare_bits>(hn::ShiftLeft<spare_bits>(v));
  } else {
    return hn::And(v, hn::Set(Tag<T, D>(), std::numeric_limits<T>::max()));
  }
}

template <class T, class D>
HWY_INLINE Register<T, D> splat(D /*d*/, T value) {
  const Tag<T, D> d;
  if constexpr (Complex<T>) {
    return {hn::Set(d, value.real()), hn::Set(d, value.imag())};
  } else if constexpr (Boolean<T>) {
    return hn::Set(d, value ? -1 : 0);
  } else {
    return hn::Set(d, static_cast<Lane<T, D>>(value));
  }
}

/// Reads through `memcpy`, since staging buffers and `long long` alias the lane types.
template <class T, class D>
HWY_INLINE Register<T, D> load_uniform(D d, const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return splat(d, value);
}

/// GCC 12 crashes where it folds a load of 8 bytes or fewer into a masked widening of integers.
template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D d, const std::byte* from) {
  auto v = hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (!float_lanes<D> && lane_count<D> * sizeof(hn::TFromD<D>) <= 8)
    asm("" : "+v"(v.raw));
#endif
  return v;
}

template <class T, class D>
HWY_INLINE Register<T, D> load(D /*d*/, const std::byte* from) {
  const Tag<T, D> d;
  if constexpr (Complex<T>) {
    Register<T, D> v{hn::Zero(d), hn::Zero(d)};
    hn::LoadInterleaved2(d, reinterpret_cast<const Lane<T, D>*>(from), v.real, v.imag);
    return v;
  } else if constexpr (sizeof(T) == sizeof(Lane<T, D>)) {
    auto v = load_lanes(d, from);
    if constexpr (Boolean<T>) v = hn::Not(hn::VecFromMask(d, hn::Eq(v, hn::Zero(d))));
    return v;
  } else {
    using Stored =
        std::conditional_t<std::is_signed_v<T>, SignedOfSize<sizeof(T)>, UnsignedOfSize<sizeof(T)>>;
    const auto stored = load_lanes(hn::Rebind<Stored, D>(), from);
    if constexpr (ShortFloating<T>) {
      return decode<T>(d, stored);
    } else if constexpr (Boolean<T>) {
      return hn::VecFromMask(d, hn::Gt(hn::PromoteTo(d, stored), hn::Zero(d)));
    } else {
      return hn::PromoteTo(d, stored);
    }
  }
}

template <class T, class D>
HWY_INLINE void store(D /*d*/, Register<T, D> v, std::byte* to) {
  const Tag<T, D> d;
  using Stored = UnsignedOfSize<sizeof(T)>;
  if constexpr (Complex<T>) {
    hn::StoreInterleaved2(v.real, v.imag, d, reinterpret_cast<Lane<T, D>*>(to));
  } else if constexpr (sizeof(T) == sizeof(Lane<T, D>)) {
    if constexpr (Boolean<T>) v = hn::And(v, hn::Set(d, 1));
    hn::StoreU(v, d, reinterpret_cast<Lane<T, D>*>(to));
  } else if constexpr (ShortFloating<T>) {
    hn::StoreU(encode<T>(d, v), hn::Rebind<Stored, D>(), reinterpret_cast<Stored*>(to));
  } else {
    const hn::Rebind<Stored, D> stored;
    const hn::RebindToUnsigned<Tag<T, D>> words;
    auto bits = hn::BitCast(words, v);
    if constexpr (Boolean<T>) bits = hn::And(bits, hn::Set(words, 1));
    hn::StoreU(hn::TruncateTo(stored, bits), stored, reinterpret_cast<Stored*>(to));
  }
}

}  // namespace pleat::detail::PLEAT_TARGET
