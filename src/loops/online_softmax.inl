// The rows of one piece of a softmax. A NaN may escape the maximum, but it reaches the total.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
void weigh_rows(const SoftmaxPiece& piece) {
  using D = hn::ScalableTag<T>;
  constexpr D d;
  constexpr Index lanes = lane_count<D>;
  constexpr T nothing = -std::numeric_limits<T>::infinity();
  const auto at = [](Address address) { return reinterpret_cast<T*>(pointer_to(address)); };
  T* const largest = at(piece.largest);
  T* const totals = at(piece.totals);
  T* const factors = at(piece.factors);
  const Index rows = piece.rows;
  const Index length = round_up(piece.length, lanes);
  const Index pitch = piece.pitch() / bytes_of<T>;
  T* const first = at(piece.scores);

  // The maxima go first, so that no row's exponentials wait for one.
  for (Index row = 0; row != rows; ++row) {
    T* const scores = first + row * pitch;
    std::fill(scores + piece.length, scores + length, nothing);
    // With this as the least, a row that is masked so far has weights of 0.
    const T before = piece.is_first ? std::numeric_limits<T>::lowest() : largest[row];
    auto most = hn::Set(d, before);
    for (Index i = 0; i != length; i += lanes) most = hn::Max(most, hn::Load(d, scores + i));
    largest[row] = hn::GetLane(hn::MaxOfLanes(d, most));
    factors[row] = before - largest[row];
  }
  std::fill(factors + rows, factors + round_up(rows, lanes), T{0});
  for (Index row = 0; row < rows; row += lanes)
    hn::Store(compute(fn::Exp{}, d, hn::Load(d, factors + row)), d, factors + row);

  for (Index row = 0; row != rows; ++row) {
    T* const scores = first + row * pitch;
    const auto most = hn::Set(d, largest[row]);
    auto total = hn::Zero(d);
    for (Index i = 0; i != length; i += lanes) {
      const auto weight = compute(fn::Exp{}, d, hn::Sub(hn::Load(d, scores + i), most));
      hn::Store(weight, d, scores + i);
      total = hn::Add(total, weight);
    }
    const T earlier = piece.is_first ? 0 : totals[row] * factors[row];
    totals[row] = earlier + hn::GetLane(hn::SumOfLanes(d, total));
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
