// What the unrolled folds do with their totals: finish them, and store them.

namespace pleat::detail::PLEAT_TARGET {
namespace {

#if HWY_TARGET != HWY_SCALAR

template <class T>
HWY_INLINE void store_or_stream(hn::Vec<hn::ScalableTag<T>> v, std::byte* to, bool stream) {
  if (stream) return hn::Stream(v, hn::ScalableTag<T>(), reinterpret_cast<T*>(to));
  store<T>(hn::ScalableTag<T>(), v, to);
}

template <class Fn, class T, Index Vectors, class... Scalar>
HWY_INLINE void apply(hn::Vec<hn::ScalableTag<T>> (&totals)[Vectors], Scalar... scalar) {
  const hn::ScalableTag<T> d;
#pragma GCC unroll 4
  for (Index u = 0; u != Vectors; ++u)
    totals[u] = compute(Fn{}, d, totals[u], load_uniform<T>(d, scalar)...);
}

/// Applies the tile's finish to some sums.
template <class Fn, class T, Index Vectors>
HWY_INLINE void finish([[maybe_unused]] const Tile& tile,
                       [[maybe_unused]] hn::Vec<hn::ScalableTag<T>> (&totals)[Vectors]) {
  if constexpr (std::same_as<Fn, fn::Add>) {
    if (tile.finish == nullptr) return;
    for (const FinishOp& op : tile.finish->chain()) {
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
}

#endif

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
