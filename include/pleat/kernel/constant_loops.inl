// The loops of a nest that is a constant: they inline into the caller, and dispatch nothing.

namespace pleat::detail::PLEAT_TARGET {

// Elsewhere Highway adds features, such as NEON's crypto, that ordinary callers lack. GCC would
// give inlined code the caller's -ffast-math.
#if HWY_ARCH_X86 && !(PLEAT_LAX_MATHS && HWY_COMPILER_GCC_ACTUAL)
#define PLEAT_ENTRY HWY_INLINE
#else
#define PLEAT_ENTRY inline
#endif

/// `Steps` has the stride along the row of each array, the destination's first. If rows go in
/// groups of four, `Across` has the strides from one to the next, and else zeros.
template <auto Steps, auto Across>
struct ConstantCursor {
  std::array<const std::byte*, Steps.size() - 1> rows;
  const std::byte* scalars;
  Index row_in_group = 0;
};

/// Column `which` of a block of 4 by 4. The compiler shares the loads and shuffles among the four.
template <class T, class D>
HWY_INLINE Register<T, D> transposed_lanes(D d, const std::byte* block, Index pitch, Index which) {
  const auto mix = [](bool upper, auto a, auto b) HWY_ATTR {
    return upper ? InterleaveUpper(Tag<T, D>(), a, b) : InterleaveLower(Tag<T, D>(), a, b);
  };
  return mix(which % 2 != 0, mix(which >= 2, load<T>(d, block), load<T>(d, block + 2 * pitch)),
             mix(which >= 2, load<T>(d, block + pitch), load<T>(d, block + 3 * pitch)));
}

template <class T, Index Step, class D, std::size_t... Lanes>
HWY_INLINE Register<T, D> gather_lanes(D d, const std::byte* first, std::index_sequence<Lanes...>) {
  std::array<std::byte, sizeof...(Lanes) * sizeof(T)> lanes;
  (std::memcpy(&lanes[Lanes * sizeof(T)], first + Index{Lanes} * Step * bytes_of<T>, sizeof(T)),
   ...);
  return load<T>(d, lanes.data());
}

template <class D, std::size_t I, class T, auto Steps, auto Across>
HWY_INLINE Register<T, D> evaluate(D d, Read<T, I>, const ConstantCursor<Steps, Across>& at,
                                   Index column) {
  constexpr Index step = Steps[I + 1];
  const std::byte* const first = at.rows[I] + column * step * bytes_of<T>;
  if constexpr (step == 0 || lane_count<D> == 1) {
    return load_uniform<T>(d, first);
  } else if constexpr (step == 1) {
    return load<T>(d, first);
  } else if constexpr (Across[I + 1] == 1 && sizeof(T) == 4) {
    return transposed_lanes<T>(d, first - at.row_in_group * 4, step * 4, at.row_in_group);
  } else {
    return gather_lanes<T, step>(d, first, std::make_index_sequence<hn::MaxLanes(D{})>{});
  }
}

/// `Nest` has its outputs first, of which the last is dense, and then its taps. `Fn` is `void` for
/// a map. The destination overlaps no operand.
template <auto Nest, class Fn, class Term>
struct ConstantLoops {
  using T = typename Term::value_type;
  using Operands = std::make_index_sequence<Term::operands>;
  static constexpr std::size_t row = Nest.outputs - 1;
  template <std::size_t I>
  static constexpr Index extent = Nest.loops[I].extent;
  static constexpr Index length = extent<row>;
  using Widest = std::conditional_t<Term::lane_bytes == 8, double, float>;
  static constexpr bool is_tiny =
      Nest.loops[0].extent * Nest.loops[0].stride[0] * bytes_of<Widest> <=
      Index{most_bytes_in_registers};
  using D = hn::CappedTag<Widest, std::bit_floor(static_cast<std::size_t>(
                                      is_tiny ? least(length, 16 / bytes_of<Widest>) : length))>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr bool groups_rows =
      lanes == 4 && row != 0 && Nest.loops[row == 0 ? 0 : row - 1].extent % 4 == 0;
  using At = ConstantCursor<Nest.loops[row].stride, groups_rows ? Nest.loops[row - 1].stride
                                                                : decltype(Nest.loops[0].stride){}>;
  static constexpr std::int64_t target = HWY_TARGET;

  /// Such a term is compiled once and called, as these loops are unrolled.
  static constexpr bool is_long = Term::size > 24;

  static HWY_NOINLINE Register<T, D> evaluate_apart(const At& at, Index column) {
    return evaluate(D(), Term{}, at, column);
  }

  /// The cursor `count` steps along loop `I`.
  template <std::size_t I, std::size_t... Ks>
  static HWY_INLINE At stepped(At at, Index count, std::index_sequence<Ks...> /*operands*/) {
    ((at.rows[Ks] += count * Nest.loops[I].stride[Ks + 1] * bytes_of<SlotType<Ks, Term>>), ...);
    if constexpr (I < row) at.row_in_group = count % 4;
    return at;
  }

  template <std::size_t I>
  static HWY_INLINE Register<T, D> fold(const At& at, Index column, Register<T, D> total) {
    if constexpr (I == Nest.depth && is_long) {
      return compute(Fn{}, Tag<T, D>(), total, evaluate_apart(at, column));
    } else if constexpr (I == Nest.depth) {
      return fold_in(Fn{}, D(), total, Term{}, at, column);
    } else {
#pragma GCC unroll 4
      for (Index i = 0; i != extent<I>; ++i)
        total = fold<I + 1>(stepped<I>(at, i, Operands{}), column, total);
      return total;
    }
  }

  static HWY_INLINE void put(const At& at, T* out, Index column) {
    auto* const to = reinterpret_cast<std::byte*>(out + column);
    if constexpr (std::is_void_v<Fn> && is_long) {
      store<T>(D(), evaluate_apart(at, column), to);
    } else if constexpr (std::is_void_v<Fn>) {
      store<T>(D(), evaluate(D(), Term{}, at, column), to);
    } else {
      store<T>(D(), fold<Nest.outputs>(at, column, splat(D(), identity_of<Fn, T>)), to);
    }
  }

  /// Runs step `i` of loop `I`, which for the row counts vectors.
  template <std::size_t I>
  static HWY_INLINE void run_step(const At& at, T* out, Index i) {
    if constexpr (I == row) {
      put(at, out, length % lanes == 0 ? i * lanes : least(i * lanes, length - lanes));
    } else {
      run<I + 1>(stepped<I>(at, i, Operands{}), out + i * Nest.loops[I].stride[0]);
    }
  }

  template <std::size_t I, Index... Steps>
  static HWY_INLINE void run_steps(const At& at, T* out, Index first,
                                   std::integer_sequence<Index, Steps...>) {
    (run_step<I>(at, out, first + Steps), ...);
  }

  /// The inner loops are unrolled here: the optimizer must see constant offsets early to keep
  /// arrays in registers.
  template <std::size_t I>
  static HWY_INLINE void run(const At& at, T* out) {
    constexpr Index count = I == row ? ceil_div(length, lanes) : extent<I>;
    constexpr bool unrolls = I + 1 >= row && !is_long && (count < 4 || count % 4 == 0);
    constexpr Index group = unrolls ? least(count, 4) : 1;
    for (Index i = 0; i != count / group; ++i)
      run_steps<I>(at, out, i * group, std::make_integer_sequence<Index, group>{});
  }

  static PLEAT_ENTRY void run_all(const At& at, T* out) { run<0>(at, out); }
};

/// The value of a term without operands.
template <class Term>
PLEAT_ENTRY typename Term::value_type value_of(const std::byte* scalars) {
  const TagFor<Term> d;
  return spill<typename Term::value_type>(d, evaluate(d, Term{}, Cursor<0>{{}, scalars}, 0))[0];
}

#undef PLEAT_ENTRY

}  // namespace pleat::detail::PLEAT_TARGET
