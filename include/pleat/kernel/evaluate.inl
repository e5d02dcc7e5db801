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

/// Where the current row of each slot starts, and where the scalars are. `Uniform` has a bit for
/// each slot whose row is one value.
template <std::size_t Count, std::size_t Uniform = 0>
struct Cursor {
  std::array<const std::byte*, Count> rows;
  const std::byte* scalars;
};

template <class D, std::size_t I, class T, std::size_t Count, std::size_t Uniform>
HWY_INLINE Register<T, D> evaluate(D d, Read<T, I>, const Cursor<Count, Uniform>& at,
                                   Index column) {
  if constexpr (((Uniform >> I) & 1U) != 0) {
    return load_uniform<T>(d, at.rows[I]);
  } else {
    return load<T>(d, at.rows[I] + column * bytes_of<T>);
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

/// The map loop has already put the values of a seam into its slot.
template <class D, class Plain, class Inner, std::size_t Slot, std::size_t First,
          std::size_t Offset, class At, class T = typename Inner::value_type>
HWY_INLINE Register<T, D> evaluate(D d, Marked<Plain, Inner, Slot, First, Offset>, const At& at,
                                   Index column) {
  return load<T>(d, at.rows[Slot] + column * bytes_of<T>);
}

/// Folds one vector of a term into `total`. A sum of products rounds only once for each.
template <class Fn, class D, class V, class Term, class At>
HWY_INLINE V fold_in(Fn fn, D d, V total, Term term, const At& at, Index column) {
  return compute(fn, Tag<typename Term::value_type, D>(), total, evaluate(d, term, at, column));
}

template <class D, class V, std::floating_point T, class A, class B, class At>
HWY_INLINE V fold_in(fn::Add, D d, V total, Apply<fn::Multiply, T, A, B>, const At& at,
                     Index column) {
  return hn::MulAdd(evaluate(d, A{}, at, column), evaluate(d, B{}, at, column), total);
}

template <class D, class V, std::floating_point T, class A, class At>
HWY_INLINE V fold_in(fn::Add, D d, V total, Apply<fn::Square, T, A>, const At& at, Index column) {
  const V value = evaluate(d, A{}, at, column);
  return hn::MulAdd(value, value, total);
}

}  // namespace pleat::detail::PLEAT_TARGET
