// What the unrolled folds do with their totals: finish them, and store them.

namespace pleat::detail::PLEAT_TARGET {
namespace {

#if HWY_TARGET != HWY_SCALAR

template <class Fn, class T, Index Vectors, class... Scalar>
HWY_INLINE void apply(hn::Vec<hn::ScalableTag<T>> (&totals)[Vectors], Scalar... scalar) {
  const hn::ScalableTag<T> d;
#pragma GCC unroll 4
  for (Index u = 0; u != Vectors; ++u)
    totals[u] = compute(Fn{}, d, totals[u], load_uniform<T>(d, scalar)...);
}

template <class T, Index Vectors>
HWY_INLINE void finish(const Finish& arithmetic, hn::Vec<hn::ScalableTag<T>> (&totals)[Vectors]) {
  for (const FinishOp& op : arithmetic.chain()) {
    using enum FinishOp::Kind;
    switch (op.kind) {
      case add:
        apply<fn::Add, T>(totals, op.scalar);
        break;
      case subtract:
        apply<fn::Subtract, T>(totals, op.scalar);
        break;
      case multiply:
        apply<fn::Multiply, T>(totals, op.scalar);
        break;
      case divide:
        apply<fn::Divide, T>(totals, op.scalar);
        break;
      case relu:
        apply<fn::Relu, T>(totals);
        break;
      case abs:
        apply<fn::Abs, T>(totals);
        break;
      case sqrt:
        apply<fn::Sqrt, T>(totals);
        break;
    }
  }
}

/// A sum that may finish or stream is compiled apart, as the tests would slow short rows by 5%.
enum class Ending : std::uint8_t { store, finish_or_stream };

inline Ending ending_of(const Tile& tile) {
  return tile.finish == nullptr && !tile.stream ? Ending::store : Ending::finish_or_stream;
}

/// Whether a loop with this ending hands other tiles on.
template <class Fn, Ending End>
inline constexpr bool has_other_ending = std::same_as<Fn, fn::Add> && End == Ending::store;

/// Writes the totals, `pitch` bytes apart.
template <Ending End, class T, Index Vectors>
HWY_INLINE void put_totals([[maybe_unused]] const Tile& tile,
                           hn::Vec<hn::ScalableTag<T>> (&totals)[Vectors], std::byte* out,
                           Index pitch = lane_count<hn::ScalableTag<T>> * bytes_of<T>) {
  const hn::ScalableTag<T> d;
  if constexpr (End == Ending::finish_or_stream) {
    if (tile.finish != nullptr) finish<T>(*tile.finish, totals);
    if (tile.stream) {
#pragma GCC unroll 4
      for (Index u = 0; u != Vectors; ++u)
        hn::Stream(totals[u], d, reinterpret_cast<T*>(out + u * pitch));
      return;
    }
  }
#pragma GCC unroll 4
  for (Index u = 0; u != Vectors; ++u) store<T>(d, totals[u], out + u * pitch);
}

#endif

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
