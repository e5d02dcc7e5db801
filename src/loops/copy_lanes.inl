// Copies that move elements between lanes: fills, reversals and (de)interleaves. Each
// finishes a row with a vector that overlaps the one before it.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
struct Lanewise {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr Index lanes = vector_bytes / bytes;

  template <std::size_t Ways>
  static HWY_INLINE std::array<V, Ways> load_ways(const std::byte* from) {
    const auto* const source = reinterpret_cast<const T*>(from);
    auto v = zero_vectors<Ways>(D());
    if constexpr (Ways == 2) hn::LoadInterleaved2(D(), source, v[0], v[1]);
    if constexpr (Ways == 3) hn::LoadInterleaved3(D(), source, v[0], v[1], v[2]);
    if constexpr (Ways == 4) hn::LoadInterleaved4(D(), source, v[0], v[1], v[2], v[3]);
    return v;
  }

  static void fill(const Plane p) {
    const Index last = p.columns - lanes;
    for (Index row = 0; row != p.rows; ++row) {
      T value;
      std::memcpy(&value, p.from + row * p.from_row, sizeof(T));
      std::byte* const to = p.to + row * p.to_row;
      for (Index i = 0; i < last; i += lanes) store_at(D(), hn::Set(D(), value), to + i * bytes);
      store_at(D(), hn::Set(D(), value), to + last * bytes);
    }
  }

  static void reverse(const Plane p) {
    for (Index row = 0; row != p.rows; ++row) {
      for (Index i = 0, last = p.columns - lanes; i <= last; i = next_vector(i, lanes, last)) {
        const V v = load_at(D(), p.from + row * p.from_row - (i + lanes - 1) * bytes);
        store_at(D(), hn::Reverse(D(), v), p.to + row * p.to_row + i * bytes);
      }
    }
  }

  /// Takes one element in `Ways`. The last is copied alone, as its vector would pass the row's end.
  template <std::size_t Ways>
  static void pick(const Plane p) {
    constexpr Index step = static_cast<Index>(Ways) * bytes;
    const Index end = p.columns - 1;
    for (Index row = 0; row != p.rows; ++row) {
      std::byte* const to = p.to + row * p.to_row;
      const std::byte* const from = p.from + row * p.from_row;
      const Index last = end - lanes;
      for (Index i = 0; i < last; i += lanes)
        store_at(D(), load_ways<Ways>(from + i * step)[0], to + i * bytes);
      store_at(D(), load_ways<Ways>(from + last * step)[0], to + last * bytes);
      std::memcpy(to + end * bytes, from + end * step, sizeof(T));
    }
  }

  template <std::size_t Ways>
  static void deinterleave(const Plane p) {
    for (Index i = 0, last = p.columns - lanes; i <= last; i = next_vector(i, lanes, last)) {
      const auto ways = load_ways<Ways>(p.from + i * p.from_column);
#pragma GCC unroll 4
      for (std::size_t way = 0; way != Ways; ++way) {
        store_at(D(), ways[way], p.to + static_cast<Index>(way) * p.to_row + i * bytes);
      }
    }
  }

  template <std::size_t Ways>
  static void interleave(const Plane p) {
    for (Index i = 0, last = p.rows - lanes; i <= last; i = next_vector(i, lanes, last)) {
      auto v = zero_vectors<Ways>(D());
#pragma GCC unroll 4
      for (std::size_t way = 0; way != Ways; ++way) {
        v[way] = load_at(D(), p.from + static_cast<Index>(way) * p.from_column + i * bytes);
      }
      prefetch_lines<Ways * vector_bytes>(p.to + i * p.to_row, p.to_ahead);
      auto* const to = reinterpret_cast<T*>(p.to + i * p.to_row);
      if constexpr (Ways == 2) hn::StoreInterleaved2(v[0], v[1], D(), to);
      if constexpr (Ways == 3) hn::StoreInterleaved3(v[0], v[1], v[2], D(), to);
      if constexpr (Ways == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], D(), to);
    }
  }

  /// Returns false where no vector copy suits the plane. The destination's columns are dense.
  static bool copy(const Plane& p) {
    using Copy = void (*)(Plane);
    const auto by_ways = [](Index ways, Copy two, Copy three, Copy four) {
      return ways == 2 ? two : ways == 3 ? three : ways == 4 ? four : nullptr;
    };
    const bool crosses = p.from_row == bytes && p.rows > 1;
    Copy chosen = nullptr;
    if (p.columns >= lanes && p.from_column == 0) chosen = fill;
    if constexpr (bytes > 1) {
      if (p.columns >= lanes && p.from_column == -bytes) chosen = reverse;
    }
    if (chosen == nullptr && crosses && p.columns >= lanes && p.from_column == p.rows * bytes) {
      chosen = by_ways(p.rows, deinterleave<2>, deinterleave<3>, deinterleave<4>);
    }
    if (chosen == nullptr && crosses && p.rows >= lanes && p.to_row == p.columns * bytes) {
      chosen = by_ways(p.columns, interleave<2>, interleave<3>, interleave<4>);
    }
    if (chosen == nullptr && crosses) chosen = Transposes<T>::choose(p);
    if (chosen == nullptr && p.columns > lanes && p.from_column % bytes == 0) {
      chosen = by_ways(p.from_column / bytes, pick<2>, pick<3>, pick<4>);
    }
    if (chosen != nullptr) chosen(p);
    return chosen != nullptr;
  }
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
