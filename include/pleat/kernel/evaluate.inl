// Computes one vector of a term. Everything here inlines into the loop, so nothing leaves
// registers.

namespace pleat::simd::PLEAT_TARGET {

namespace hn = detail::PLEAT_TARGET::hn;

/// The user specializes this for each operation of `vector_map`.
template <class Operation>
struct VectorCode;

}  // namespace pleat::simd::PLEAT_TARGET

namespace pleat::detail::PLEAT_TARGET {

template <class Operation>
inline constexpr bool has_vector_code =
    requires { sizeof(simd::PLEAT_TARGET::VectorCode<Operation>); };

/// Where each operand's current row starts, and where the scalars are.
template <std::size_t Count, bool LeadingOnly>
struct Cursor {
  std::array<const std::byte*, Count> rows;
  /// 0 for an operand that is one value, whose row is then a buffer of copies; else all ones.
  std::array<Index, Count> column_masks;
  const std::byte* scalars;
};

template <class D, std::size_t I, class T, std::size_t Count, bool LeadingOnly>
HWY_INLINE Register<T, D> evaluate(D d, Read<T, I>, const Cursor<Count, LeadingOnly>& at,
                                   Index column) {
  if constexpr (!LeadingOnly) {
    return load<T>(d, at.rows[I] + (column & at.column_masks[I]) * bytes_of<T>);
  } else if constexpr (I == 0) {
    return load<T>(d, at.rows[I] + column * bytes_of<T>);
  } else {
    return load_uniform<T>(d, at.rows[I]);
  }
}

template <class D, class T, std::size_t Offset, class At>
HWY_INLINE Register<T, D> evaluate(D d, Literal<T, Offset>, const At& at, Index) {
  return load_uniform<T>(d, at.scalars + Offset);
}

template <class D, class T, std::uint64_t Bits, class At>
HWY_INLINE Register<T, D> evaluate(D d, Number<T, Bits>, const At&, Index) {
  return splat(d, T(static_cast<RealOf<T>>(std::bit_cast<double>(Bits))));
}

template <class T, class D>
HWY_INLINE std::array<T, hn::MaxLanes(D{})> spill(D d, Register<T, D> v) {
  std::array<std::byte, sizeof(T) * hn::MaxLanes(D{})> bytes;
  store<T>(d, v, bytes.data());
  return std::bit_cast<std::array<T, hn::MaxLanes(D{})>>(bytes);
}

template <class T, class D, class F, class... Arrays>
HWY_INLINE Register<T, D> call_on_lanes(D d, const F& function, const Arrays&... lanes) {
  std::array<T, hn::MaxLanes(D{})> results;
  for (std::size_t i = 0; i != results.size(); ++i) results[i] = function(lanes[i]...);
  const auto bytes = std::bit_cast<std::array<std::byte, sizeof(results)>>(results);
  return load<T>(d, bytes.data());
}

template <class T, class... Arguments, class D, class Fn>
HWY_INLINE Register<T, D> apply(D d, Fn fn, [[maybe_unused]] const std::byte* scalars,
                                Register<Arguments, D>... values) {
  using Last = typename decltype((std::type_identity<Arguments>{}, ...))::type;
  if constexpr (fn::FromUser<Fn>) {
    using Callable = typename Fn::Callable;
    const Callable& callable = State<Callable>::read(scalars + Fn::offset);
    if constexpr (Fn::template vectorized<T>) {
      using Code = simd::PLEAT_TARGET::VectorCode<Callable>;
      return fit<T>(d, Code::apply(callable, Tag<T, D>(), values...));
    } else {
      return call_on_lanes<T>(d, callable, spill<Arguments>(d, values)...);
    }
  } else if constexpr (std::same_as<Fn, fn::Cast>) {
    return fit<T>(d, convert<T, Last>(d, values...));
  } else if constexpr (!Complex<Last> || Fn::template vectorized<Last>) {
    return fit<T>(d, compute(fn, Tag<Last, D>(), values...));
  } else if constexpr (sizeof...(Arguments) == 1) {
    return call_on_lanes<T>(d, ScalarCode<Fn>{}, spill<T>(d, values)..., spill<T>(d, values)...);
  } else {
    return call_on_lanes<T>(d, ScalarCode<Fn>{}, spill<T>(d, values)...);
  }
}

template <class D, class Fn, class T, class... Arguments, class At>
HWY_INLINE Register<T, D> evaluate(D d, Apply<Fn, T, Arguments...>, const At& at, Index column) {
  return PLEAT_TARGET::apply<T, typename Arguments::value_type...>(
      d, Fn{}, at.scalars, evaluate(d, Arguments{}, at, column)...);
}

}  // namespace pleat::detail::PLEAT_TARGET
