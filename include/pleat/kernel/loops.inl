// The two loops that run every term: a map, and a fold over a table of taps.
//
// Neither has a scalar tail or a masked load. A row ends with a whole vector that overlaps the one
// before it, and is computed before that one is stored, so `a += a` stays right.

namespace pleat::detail::PLEAT_TARGET {

template <class Term>
using TagFor = hn::ScalableTag<std::conditional_t<Term::wide, double, float>>;

/// Holds one vector of any element type.
struct alignas(HWY_MAX_BYTES) Copies {
  std::array<std::byte, 2 * (HWY_MAX_BYTES < 8 ? 8 : HWY_MAX_BYTES)> bytes;
};

template <class T, class D>
HWY_INLINE const std::byte* dense_row(D d, const std::byte* row, bool dense, Copies* copies,
                                      Index vectors = 1) {
  if (dense) return row;
  auto* const buffer = reinterpret_cast<std::byte*>(copies);
  const auto value = load_uniform<T>(d, row);
  for (Index i = 0; i != vectors; ++i) store<T>(d, value, buffer + i * lane_count<D> * bytes_of<T>);
  return buffer;
}

HWY_INLINE void prefetch_line(const std::byte* row, Index offset) {
  // The address may lie outside the array, so it is formed as an integer.
  const auto address = reinterpret_cast<std::uintptr_t>(row) + static_cast<std::uintptr_t>(offset);
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <std::size_t Bytes>
HWY_INLINE void prefetch_lines(const std::byte* row, Index offset) {
  if (offset == 0) return;
#pragma GCC unroll 8
  for (Index line = 0; line < static_cast<Index>(Bytes); line += 64)
    prefetch_line(row, offset + line);
}

/// A long term is compiled once and called, as unrolling it would gain little and compile slowly.
template <class Term>
inline constexpr bool is_long = Term::size > 24;

template <class D, class Term, class At>
HWY_NOINLINE auto evaluate_apart(const At& at, Index column) {
  return evaluate(D(), Term{}, at, column);
}

template <class D, class Term, class At>
HWY_INLINE auto vector_of(D d, Term term, const At& at, Index column) {
  if constexpr (is_long<Term>) {
    return evaluate_apart<D, Term>(at, column);
  } else {
    return evaluate(d, term, at, column);
  }
}

template <class Fn, class D, class Term, class At, class V>
HWY_INLINE V fold_in(D d, V total, Term term, const At& at, Index column) {
  using T = typename Term::value_type;
  if constexpr (std::same_as<Fn, fn::Add> && std::same_as<Term, Product<T>> && Floating<T>) {
    return hn::MulAdd(evaluate(d, Read<T, 0>{}, at, column), evaluate(d, Read<T, 1>{}, at, column),
                      total);
  } else {
    return compute(Fn{}, Tag<T, D>(), total, vector_of(d, term, at, column));
  }
}

template <class Term, class Indices, class... Operands>
struct TermLoops;

template <class Term, std::size_t... Ks, class... Operands>
struct TermLoops<Term, std::index_sequence<Ks...>, Operands...> {
  using T = typename Term::value_type;
  using D = TagFor<Term>;
  static constexpr std::size_t count = sizeof...(Operands);
  static constexpr Index lanes = lane_count<D>;
  static constexpr bool can_stream = lanes > 1 && !Complex<T> && sizeof(T) >= 4;

  using Scalars = std::array<std::byte, Term::scalar_end>;

  static HWY_INLINE Scalars scalars_of([[maybe_unused]] const Tile& tile) {
    Scalars scalars;
    if constexpr (Term::scalar_end != 0)
      std::memcpy(scalars.data(), tile.scalars, Term::scalar_end);
    return scalars;
  }

  static HWY_INLINE void put(Register<T, D> v, std::byte* to, [[maybe_unused]] bool stream) {
    if constexpr (can_stream) {
      if (stream) return hn::Stream(v, Tag<T, D>(), reinterpret_cast<Lane<T>*>(to));
    }
    store<T>(D(), v, to);
  }

  /// A row goes in chunks, within which one index serves all operands: a uniform one is a chunk of
  /// copies.
  static void map(const Tile& shared_tile) {
    constexpr Index chunk_vectors = 8;
    // Local copies cannot alias the output, so they stay in registers.
    const Tile tile = shared_tile;
    const Scalars scalars = scalars_of(tile);
    [[maybe_unused]] const TileOperand* const in = tile.operands;
    const Index last = tile.length - lanes;
    const Index before_last = last == 0 ? 0 : (last - 1) / lanes * lanes;
    [[maybe_unused]] const Index copied = least(before_last / lanes + 2, chunk_vectors);
    [[maybe_unused]] std::array<std::array<Copies, chunk_vectors>, count> copies;
    [[maybe_unused]] const std::array<Index, count> steps{
        (in[Ks].dense ? bytes_of<Operands> : 0)...};
    Cursor<count, false> at{{}, {(static_cast<void>(Ks), -1)...}, scalars.data()};
    for (Index row = 0; row != tile.rows; ++row) {
      at.rows = {dense_row<Operands>(D(), in[Ks].data + row * in[Ks].row_stride, steps[Ks] != 0,
                                     copies[Ks].data(), copied)...};
      std::byte* out = tile.out + row * tile.out_row_stride;
      for (Index left = before_last;;) {
        if (tile.prefetch)
          (prefetch_lines<chunk_vectors * lanes * sizeof(Operands)>(at.rows[Ks], in[Ks].ahead),
           ...);
        const Index size = least(left, chunk_vectors * lanes);
        for (Index column = 0; column != size; column += lanes) {
          put(vector_of(D(), Term{}, at, column), out + column * bytes_of<T>, tile.stream);
        }
        ((at.rows[Ks] += size * steps[Ks]), ...);
        out += size * bytes_of<T>;
        left -= size;
        if (left == 0) break;
      }
      const Index overhang = last - before_last;
      auto penultimate = splat(D(), T{});
      auto ultimate = penultimate;
      // Each copy of the term is much of the time to compile a kernel.
#pragma GCC unroll 1
      for (Index end = 0; end != 2; ++end) {
        penultimate = ultimate;
        ultimate = vector_of(D(), Term{}, at, end * overhang);
      }
      put(ultimate, out + overhang * bytes_of<T>, tile.stream);
      put(penultimate, out, tile.stream);
    }
  }

  /// Folds every tap into one vector at each of `columns`, which may overlap. The taps go in
  /// unrolled groups.
  template <class Fn, bool LeadingOnly, Index Group, std::size_t... Us>
  static HWY_INLINE void fold_block(const Tile& tile, const Scalars& scalars,
                                    [[maybe_unused]] const std::array<TileOperand, count>& in,
                                    Index row, Index first,
                                    const std::array<Index, sizeof...(Us)> columns,
                                    std::index_sequence<Us...>) {
    std::byte* const out = tile.out + row * tile.out_row_stride + first * bytes_of<T>;
    [[maybe_unused]] const std::array<bool, count> dense{(LeadingOnly ? Ks == 0 : in[Ks].dense)...};
    [[maybe_unused]] const std::array<const std::byte*, count> starts{
        (in[Ks].data + row * in[Ks].row_stride + (dense[Ks] ? first * bytes_of<Operands> : 0))...};
    [[maybe_unused]] std::array<Copies, count> copies;
    Cursor<count, LeadingOnly> at{{}, {(dense[Ks] ? -1 : 0)...}, scalars.data()};

    const auto start = splat(D(), identity_of<Fn, T>);
    std::array<Register<T, D>, sizeof...(Us)> totals{(static_cast<void>(Us), start)...};
    const Index* offsets = tile.tap_offsets;
    Index left = tile.taps;
    do {
#pragma GCC unroll 16
      for (Index tap = 0; tap != Group; ++tap) {
        at.rows = {dense_row<Operands>(D(), starts[Ks] + offsets[Ks], LeadingOnly || dense[Ks],
                                       &copies[Ks])...};
        if (tile.prefetch) {
          (prefetch_lines<(LeadingOnly && Ks != 0 ? 0 : sizeof...(Us) * lanes * sizeof(Operands))>(
               at.rows[Ks], in[Ks].ahead),
           ...);
        }
        ((totals[Us] = fold_in<Fn>(D(), totals[Us], Term{}, at, columns[Us])), ...);
        offsets += count;
      }
    } while ((left -= Group) != 0);
    if (tile.accumulate) {
      ((totals[Us] =
            compute(Fn{}, Tag<T, D>(), load<T>(D(), out + columns[Us] * bytes_of<T>), totals[Us])),
       ...);
    }
    (store<T>(D(), totals[Us], out + columns[Us] * bytes_of<T>), ...);
  }

  template <class Fn, bool LeadingOnly, Index Group = 1>
  static void fold(const Tile& shared_tile) {
    if constexpr (Group != 1) {
      if (shared_tile.taps != Group) return fold<Fn, LeadingOnly>(shared_tile);
    }
    const Tile tile = shared_tile;
    const Scalars scalars = scalars_of(tile);
    const std::array<TileOperand, count> in{tile.operands[Ks]...};
    for (Index row = 0; row != tile.rows; ++row) {
      for (Index first = 0; first != tile.length;) {
        const Index left = tile.length - first;
        if constexpr (lanes == 1) {
          fold_block<Fn, LeadingOnly, Group>(tile, scalars, in, row, first++, {0},
                                             std::make_index_sequence<1>{});
          continue;
        } else if constexpr (LeadingOnly) {
          if (left > 6 * lanes) {
            const Index last = last_of_block<8>(left);
            fold_block<Fn, true, Group>(tile, scalars, in, row, first,
                                        {0, lanes, 2 * lanes, 3 * lanes, 4 * lanes, 5 * lanes,
                                         last < 6 * lanes ? last : 6 * lanes, last},
                                        std::make_index_sequence<8>{});
            first += last + lanes;
            continue;
          }
        }
        if constexpr (lanes > 1) {
          const Index last = last_of_block<4>(left);
          fold_block<Fn, LeadingOnly, Group>(
              tile, scalars, in, row, first,
              {0, lanes < last ? lanes : last, 2 * lanes < last ? 2 * lanes : last, last},
              std::make_index_sequence<4>{});
          first += last + lanes;
        }
      }
    }
  }

  /// Where a block's last vector starts. It never leaves less than a vector, so no two blocks
  /// overlap.
  template <Index Vectors>
  static constexpr Index last_of_block(Index left) {
    if (left <= Vectors * lanes) return left - lanes;
    return (left < (Vectors + 1) * lanes ? Vectors - 2 : Vectors - 1) * lanes;
  }
};

template <class Term, std::size_t... Ks>
TermLoops<Term, std::index_sequence<Ks...>, typename OperandOf<Ks, Term>::type...> with_operands(
    std::index_sequence<Ks...>);

/// The loops of a numbered term, for folding with `Fn` unless that is `void`.
template <class Term, class Fn, Index Taps>
inline constexpr Loops loops_for = [] {
  using Code =
      decltype(with_operands<Term>(std::make_index_sequence<std::popcount(Term::reads)>{}));
  Loops loops{
      .map = &Code::map, .lanes = Code::lanes, .streams = Code::can_stream, .target = HWY_TARGET};
  if constexpr (!std::is_void_v<Fn>) {
    constexpr bool is_short = Code::lanes > 1 && Term::size <= 6;
    constexpr Index group = is_short && Taps >= 2 && Taps <= 16 ? Taps : 1;
    loops.fold = &Code::template fold<Fn, false, group>;
    if constexpr (Code::count >= 1 && is_short)
      loops.fold_leading = &Code::template fold<Fn, true, group>;
  }
  return loops;
}();

}  // namespace pleat::detail::PLEAT_TARGET
