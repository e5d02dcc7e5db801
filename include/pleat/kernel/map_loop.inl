// The loop that maps a term. It holds one copy of the term, and has no scalar tail or masked load:
// a row ends with a whole vector that overlaps the one before it.

namespace pleat::detail::PLEAT_TARGET {

/// One lane gains nothing by being narrow.
template <std::size_t LaneBytes>
using WidestTag = hn::ScalableTag<
    std::conditional_t<LaneBytes == 8, double,
                       std::conditional_t<LaneBytes == 4 || HWY_TARGET == HWY_SCALAR, float,
                                          SignedOfSize<LaneBytes>>>>;

template <class Term>
using TagFor = WidestTag<Term::lane_bytes>;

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

/// A local copy cannot alias the output, so it stays in registers.
template <std::size_t Bytes>
HWY_INLINE std::array<std::byte, Bytes> scalars_of([[maybe_unused]] const Tile& tile) {
  std::array<std::byte, Bytes> scalars;
  if constexpr (Bytes != 0) std::memcpy(scalars.data(), tile.scalars, Bytes);
  return scalars;
}

template <class T, class D>
HWY_INLINE void repeat(const std::byte* value, std::byte* to, Index vectors) {
  const auto copies = load_uniform<T>(D(), value);
  do {
    store<T>(D(), copies, to);
    to += lane_count<D> * bytes_of<T>;
  } while (--vectors != 0);
}

template <class Term, class Indices>
struct MapLoop;

template <class Term, std::size_t... Ks>
struct MapLoop<Term, std::index_sequence<Ks...>> {
  using T = typename Term::value_type;
  using D = TagFor<Term>;
  static constexpr std::size_t count = sizeof...(Ks);
  static constexpr Index lanes = lane_count<D>;
  static constexpr bool can_stream = lanes > 1 && !Boolean<T> && sizeof(T) == sizeof(Lane<T, D>);

  /// A row goes in chunks, within which one index serves all slots: a uniform one is a chunk of
  /// copies. The loops of seams want longer chunks, if the stack has room.
  static constexpr Index chunk_vectors =
      Term::seams != 0 && count * lanes * highest<sizeof(SlotType<Ks, Term>)...> <= 1024 ? 16 : 8;

  struct alignas(HWY_MAX_BYTES) Chunk {
    std::array<std::byte, chunk_vectors * lanes * highest<sizeof(SlotType<Ks, Term>)...>> bytes;
  };

  template <std::size_t K>
  static HWY_INLINE const std::byte* start_row(const Slot& slot, Index row, Chunk* chunks,
                                               Index vectors) {
    if constexpr (Term::seams != 0) {
      if (slot.spread == Spread::internal) return chunks[slot.buffer].bytes.data();
    }
    const std::byte* const first = slot.data + row * slot.row_stride;
    if (slot.spread == Spread::dense) return first;
    repeat<SlotType<K, Term>, D>(first, chunks[K].bytes.data(), vectors);
    return chunks[K].bytes.data();
  }

  static HWY_INLINE void put(Register<T, D> v, std::byte* to, [[maybe_unused]] bool stream) {
    if constexpr (can_stream) {
      if (stream) return hn::Stream(v, Tag<T, D>(), reinterpret_cast<Lane<T, D>*>(to));
    }
    store<T>(D(), v, to);
  }

  /// Each seam has a loop of its own. The processor overlaps the turns of a short loop, and would
  /// wait on the long chain of a whole term.
  template <std::size_t K>
  static HWY_INLINE void fill_seam([[maybe_unused]] const Cursor<count>& at,
                                   [[maybe_unused]] std::uint64_t skipped,
                                   [[maybe_unused]] Index size) {
    if constexpr (K >= Term::operands) {
      if (((skipped >> K) & 1U) != 0) return;
      using Value = SlotType<K, Term>;
      auto* const buffer = const_cast<std::byte*>(at.rows[K]);
      Index column = 0;
      do {
        store<Value>(D(), evaluate(D(), typename InSlot<K, Term>::type::Unmarked{}, at, column),
                     buffer + column * bytes_of<Value>);
      } while ((column += lanes) != size);
    }
  }

  /// How far apart the chunks of a series lie.
  struct Pitches {
    Index out;
    std::array<Index, count> in;
  };

  static HWY_INLINE void map_series(const Tile& tile, const Pitches& pitches, Index left,
                                    Index size, Cursor<count> at, std::byte* to) {
    for (;;) {
      if (tile.prefetch) {
        (prefetch_lines<chunk_vectors * lanes * sizeof(SlotType<Ks, Term>)>(at.rows[Ks],
                                                                            tile.slots[Ks].ahead),
         ...);
        prefetch_lines<chunk_vectors * lanes * sizeof(T)>(to, tile.out_ahead);
      }
      if constexpr (Term::seams != 0) (fill_seam<Ks>(at, tile.skipped, size), ...);
      Index column = 0;
      do {
        put(evaluate(D(), Term{}, at, column), to + column * bytes_of<T>, tile.stream);
      } while ((column += lanes) != size);
      if (--left == 0) return;
      ((at.rows[Ks] += pitches.in[Ks]), ...);
      to += pitches.out;
    }
  }

  /// Whether short rows can make one series. Their ends are then stored first, so not in place.
  static HWY_INLINE bool runs_down(const Slot& slot, const Tile& tile) {
    return slot.spread == Spread::uniform ? slot.row_stride == 0
                                          : slot.data != tile.out || tile.length % lanes == 0;
  }

  static void run(const Tile& shared_tile) {
    const Tile tile = shared_tile;
    const auto scalars = scalars_of<Term::scalar_end>(tile);
    [[maybe_unused]] const Slot* const in = tile.slots;
    [[maybe_unused]] std::array<Chunk, count> chunks;
    [[maybe_unused]] const std::array<Index, count> steps{
        (in[Ks].spread == Spread::dense ? bytes_of<SlotType<Ks, Term>> : 0)...};
    const Index whole = tile.length / lanes * lanes;
    const Index chunk =
        tile.prefetch || ((steps[Ks] == 0) || ...) ? least(chunk_vectors * lanes, whole) : whole;
    const bool down =
        tile.rows != 1 && whole <= chunk_vectors * lanes && (runs_down(in[Ks], tile) && ...);
    const Pitches pitches{down ? tile.out_row_stride : chunk * bytes_of<T>,
                          {(down && steps[Ks] != 0 ? in[Ks].row_stride : chunk * steps[Ks])...}};
    // The ends of rows make a series of their own, so those rows must still be in the cache.
    constexpr Index near_rows = 16;
    const Index rows_a_series = !down ? 1 : whole == tile.length ? tile.rows : near_rows;
    const Index chunks_a_row = chunk == whole ? 1 : whole / (chunk_vectors * lanes);
    std::array<std::byte, lanes * sizeof(T)> end;
    for (Index row = 0; row < tile.rows; row += rows_a_series) {
      [[maybe_unused]] const std::array<const std::byte*, count> starts{
          start_row<Ks>(in[Ks], row, chunks.data(), chunk / lanes)...};
      std::byte* const out = tile.out + row * tile.out_row_stride;
      // Unless `down`, an overlapping end is computed first and stored last, for `a += a`.
      for (Index done = whole == tile.length ? 0 : -lanes; done != whole;) {
        const Index first = done < 0 ? tile.length - lanes : done;
        const Index size = done < 0 ? lanes : least(whole - done, chunk);
        const Index along = done == 0 ? chunks_a_row : 1;
        map_series(tile, pitches, down ? least(tile.rows - row, rows_a_series) : along, size,
                   {{(starts[Ks] + first * steps[Ks])...}, scalars.data()},
                   done < 0 && !down ? end.data() : out + first * bytes_of<T>);
        done += along * size;
      }
      if (whole != tile.length && !down)
        std::memcpy(out + (tile.length - lanes) * bytes_of<T>, end.data(), end.size());
    }
  }
};

template <class Term>
using EachSlot = std::make_index_sequence<std::popcount(Term::reads)>;

}  // namespace pleat::detail::PLEAT_TARGET
