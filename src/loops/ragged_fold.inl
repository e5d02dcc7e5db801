namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class Fn, class T>
struct RaggedFold {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index bytes = bytes_of<T>;

  static HWY_INLINE V nothing() { return hn::Set(D(), identity_of<Fn, T>); }

  static HWY_INLINE V fold_in(V total, Address from) {
    return compute(Fn{}, D(), total, load<T>(D(), pointer_to(from)));
  }

  /// Lane `i` takes lane `i + by`, or the identity if there is none.
  static HWY_INLINE V shifted(V v, Index by) {
    const hn::RebindToSigned<D> d;
    using Lane = hn::TFromD<decltype(d)>;
    const auto from = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<Lane>(by)));
    const auto inside = hn::And(from, hn::Set(d, static_cast<Lane>(lanes - 1)));
    return hn::IfThenElse(hn::RebindMask(D(), hn::Eq(from, inside)),
                          hn::TableLookupLanes(v, hn::IndicesFromVec(D(), inside)), nothing());
  }

  /// Folds the vectors at `columns`, where every tap exists, and if `Ends` the row's first and
  /// last.
  template <bool Ends, std::size_t... Us>
  static HWY_INLINE void fold_block(const RaggedPlane& plane, Address in, Address out, Index first,
                                    Index last, std::index_sequence<Us...>) {
    const RaggedRow& row = plane.row;
    // The last vector may overlap the one before it.
    [[maybe_unused]] const std::array<Index, sizeof...(Us)> columns{
        (Us + 1 == sizeof...(Us) ? last : first + static_cast<Index>(Us) * lanes)...};
    [[maybe_unused]] std::array<V, sizeof...(Us)> totals{(static_cast<void>(Us), nothing())...};
    V left = nothing();
    V right = nothing();
    for (Index round = 0; round != row.rounds; ++round, in = advance(in, 1, row.round_stride)) {
      const Index low = row.first(round);
      const Index high = row.end(round) - lanes;
      V lows = nothing();
      V highs = nothing();
      for (const Index tap : plane.taps) {
        const Address at = advance(in, 1, tap);
        if constexpr (Ends) {
          lows = fold_in(lows, advance(at, low, bytes));
          highs = fold_in(highs, advance(at, high, bytes));
        }
        if (plane.ahead != 0) {
          prefetch_lines<(sizeof...(Us) + (Ends ? 2 : 0)) * lanes * bytes>(
              pointer_to(advance(at, first, bytes)), plane.ahead);
        }
        ((totals[Us] = fold_in(totals[Us], advance(at, columns[Us], bytes))), ...);
      }
      if constexpr (Ends) {
        left = compute(Fn{}, D(), left, shifted(lows, -low));
        right = compute(Fn{}, D(), right, shifted(highs, row.length - lanes - high));
      }
    }
    if (plane.accumulate) {
      ((totals[Us] = fold_in(totals[Us], advance(out, columns[Us], bytes))), ...);
      left = fold_in(left, out);
      right = fold_in(right, advance(out, row.length - lanes, bytes));
    }
    if constexpr (Ends) store<T>(D(), left, pointer_to(out));
    (store<T>(D(), totals[Us], pointer_to(advance(out, columns[Us], bytes))), ...);
    if constexpr (Ends) store<T>(D(), right, pointer_to(advance(out, row.length - lanes, bytes)));
  }

  static constexpr Index block = 6;

  /// Each row is whole blocks, and then one of `Count` vectors that takes the two ends along.
  /// Only vectors of that last block overlap, and it loads all before it stores any.
  template <std::size_t Count>
  static void fold_rows(const RaggedPlane& shared_plane, Index first, Index end) {
    const RaggedPlane plane = shared_plane;
    for (Index number = 0; number != plane.rows.extent; ++number) {
      const Address out = advance(plane.out, number, plane.rows.stride[0]);
      const Address in = advance(plane.in, number, plane.rows.stride[1]);
      Index at = first;
      for (; end - at >= (block + 1) * lanes; at += block * lanes) {
        fold_block<false>(plane, in, out, at, at + (block - 1) * lanes,
                          std::make_index_sequence<block>{});
      }
      fold_block<true>(plane, in, out, at, end - lanes, std::make_index_sequence<Count>{});
    }
  }

  static void run(const RaggedPlane& plane) {
    using Rows = void (*)(const RaggedPlane&, Index, Index);
    static constexpr std::array<Rows, block + 1> by_count{fold_rows<1>, fold_rows<2>, fold_rows<3>,
                                                          fold_rows<4>, fold_rows<5>, fold_rows<6>,
                                                          fold_rows<7>};
    const Index first = std::min(lanes, plane.row.end(0) - lanes);
    const Index end = std::max(plane.row.length - lanes, first + lanes);
    const Index rest = (end - first - lanes) % (block * lanes);
    by_count.data()[ceil_div(rest, lanes)](plane, first, end);
  }
};

#if HWY_TARGET == HWY_SCALAR
template <class Fn, class T>
constexpr RaggedLoop ragged_loop{};
#else
template <class Fn, class T>
constexpr RaggedLoop ragged_loop{&RaggedFold<Fn, T>::run, RaggedFold<Fn, T>::lanes};
#endif

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
