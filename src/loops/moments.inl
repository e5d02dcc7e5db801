// Mean and variance. Sums are of `x - shift` in `double`, where the shift is one of the values or
// near their mean: constant data gives exactly 0, and no `float` overflows.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T, class D = hn::ScalableTag<double>>
struct MomentLoops {
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index bytes = bytes_of<T>;
  /// A `float` leaves bits to spare for a shift that is an outlier. A `double` does not.
  static constexpr bool centres_first = std::same_as<T, double>;

  struct Sums {
    V plain;
    V squares;

    HWY_INLINE void add(V deviation) {
      plain = hn::Add(plain, deviation);
      squares = hn::MulAdd(deviation, deviation, squares);
    }
  };

  static HWY_INLINE Sums no_sums() { return {hn::Zero(D()), hn::Zero(D())}; }
  static HWY_INLINE V read(const std::byte* from) { return to_floats(D(), load<T>(D(), from)); }
  static HWY_INLINE double total_of(V v) { return hn::GetLane(hn::SumOfLanes(D(), v)); }

  static HWY_INLINE void write_result(const Summary& summary, double count, V shift, Sums sums,
                                      std::byte* to) {
    const V offset = hn::Mul(sums.plain, number(D(), 1 / count));
    V result = hn::Add(shift, offset);
    if (summary.statistic != Statistic::mean) {
      const V squares = compute(fn::Relu{}, D(), hn::NegMulAdd(sums.plain, offset, sums.squares));
      result = centres_first ? hn::Div(squares, number(D(), summary.freedom))
                             : hn::Mul(squares, number(D(), 1 / summary.freedom));
      if (summary.statistic == Statistic::deviation) result = hn::Sqrt(result);
    }
    store<T>(D(), to_floats(Tag<T, D>(), result), to);
  }

  static HWY_INLINE Sums sum_column(const TapPanel& panel, Index column, V shift) {
    const std::byte* const first = panel.values + column * bytes;
    Sums even = no_sums();
    Sums odd = no_sums();
    if (panel.taps % 2 != 0) odd.add(hn::Sub(read(first + panel.offsets[0]), shift));
    for (Index tap = panel.taps % 2; tap != panel.taps; tap += 2) {
      even.add(hn::Sub(read(first + panel.offsets[tap]), shift));
      odd.add(hn::Sub(read(first + panel.offsets[tap + 1]), shift));
    }
    return {hn::Add(even.plain, odd.plain), hn::Add(even.squares, odd.squares)};
  }

  static HWY_INLINE V shift_of(const TapPanel& panel, Index column) {
    const V first = read(panel.values + column * bytes + panel.offsets[0]);
    if constexpr (!centres_first) return first;
    return hn::MulAdd(sum_column(panel, column, first).plain,
                      number(D(), 1 / static_cast<double>(panel.taps)), first);
  }

  static void add_panel(const Summary& /*summary*/, const TapPanel& panel, Moments* states) {
    for (Index next = 0; next < panel.columns; next += lanes) {
      const Index column = std::min(next, panel.columns - lanes);
      const V shift = shift_of(panel, column);
      const Sums sums = sum_column(panel, column, shift);
      const auto shifts = spill<double>(D(), shift);
      const auto plain = spill<double>(D(), sums.plain);
      const auto squares = spill<double>(D(), sums.squares);
      for (Index i = next - column; i != lanes; ++i) {
        states[column + i].merge(Moments::of_sums(static_cast<double>(panel.taps), shifts.data()[i],
                                                  plain.data()[i], squares.data()[i]));
      }
    }
  }

  static void finish_panel(const Summary& shared, const TapPanel& shared_panel, std::byte* out) {
    const Summary summary = shared;
    const TapPanel panel = shared_panel;
    for (Index next = 0; next < panel.columns; next += lanes) {
      const Index column = std::min(next, panel.columns - lanes);
      const V shift = shift_of(panel, column);
      write_result(summary, static_cast<double>(panel.taps), shift,
                   sum_column(panel, column, shift), out + column * bytes);
    }
  }

  static HWY_INLINE std::array<double, 2> sum_run(const TapRun& run, double shift) {
    const V copies = hn::Set(D(), shift);
    std::array<Sums, 4> sums{no_sums(), no_sums(), no_sums(), no_sums()};
    Index at = 0;
    for (; at + 4 * lanes <= run.length; at += 4 * lanes) {
#pragma GCC unroll 4
      for (Index u = 0; u != 4; ++u)
        sums.data()[u].add(hn::Sub(read(run.values + (at + u * lanes) * bytes), copies));
    }
    for (; at + lanes <= run.length; at += lanes)
      sums[0].add(hn::Sub(read(run.values + at * bytes), copies));
    std::array totals{total_of(hn::Add(hn::Add(sums[0].plain, sums[1].plain),
                                       hn::Add(sums[2].plain, sums[3].plain))),
                      total_of(hn::Add(hn::Add(sums[0].squares, sums[1].squares),
                                       hn::Add(sums[2].squares, sums[3].squares)))};
    for (; at != run.length; ++at) {
      const double deviation = state_at<T>(address_of(run.values + at * bytes)) - shift;
      totals = {totals[0] + deviation, totals[1] + deviation * deviation};
    }
    return totals;
  }

  static void add_run(const Summary& /*summary*/, const TapRun& run, Moments& state) {
    const auto count = static_cast<double>(run.length);
    double shift = state_at<T>(address_of(run.values));
    if constexpr (centres_first) shift += sum_run(run, shift)[0] / count;
    const auto [plain, squares] = sum_run(run, shift);
    state.merge(Moments::of_sums(count, shift, plain, squares));
  }

  /// The sums of each line's middle about `shift`.
  static HWY_INLINE Sums middle_sums(const WindowPanels& panels, Index line, V shift) {
    if (panels.middle == 0) return no_sums();
    auto plain = spill<double>(D(), shift);
    auto squares = plain;
    for (Index i = 0; i != lanes; ++i) {
      const auto middle =
          state_at<Moments>(advance(panels.middle, line + i, state_bytes_of_summary));
      const double apart = (middle.shift - plain.data()[i]) + middle.offset;
      plain.data()[i] = middle.count * apart;
      squares.data()[i] = middle.squares + middle.count * apart * apart;
    }
    return {hn::LoadU(D(), plain.data()), hn::LoadU(D(), squares.data())};
  }

  /// The shift is the head's last value, which every window holds.
  static void slide(const Summary& shared, const WindowPanels& shared_panels) {
    const Summary summary = shared;
    const WindowPanels panels = shared_panels;
    if constexpr (lanes > 1) {
      if (panels.lines < lanes)
        return MomentLoops<T, hn::CappedTag<double, 1>>::slide(summary, panels);
    }
    const Index pitch = panels.lines * bytes;
    const auto count = static_cast<double>(panels.head_rows + panels.middle_length);
    auto* const suffixes = reinterpret_cast<double*>(pointer_to(panels.scratch));
    for (Index next = 0; next < panels.lines; next += lanes) {
      const Index line = std::min(next, panels.lines - lanes);
      const std::byte* const head = pointer_to(panels.head) + line * bytes;
      const V shift = read(head + (panels.head_rows - 1) * pitch);
      Sums sums = middle_sums(panels, line, shift);
      for (Index row = panels.head_rows; row-- != 0;) {
        sums.add(hn::Sub(read(head + row * pitch), shift));
        hn::StoreU(sums.plain, D(), suffixes + 2 * row * lanes);
        hn::StoreU(sums.squares, D(), suffixes + (2 * row + 1) * lanes);
      }
      sums = no_sums();
      for (Index row = 0; row != panels.starts; ++row) {
        const Index offset = row * pitch + line * bytes;
        if (row != 0) sums.add(hn::Sub(read(pointer_to(panels.tail) + offset - pitch), shift));
        write_result(summary, count, shift,
                     {hn::Add(sums.plain, hn::LoadU(D(), suffixes + 2 * row * lanes)),
                      hn::Add(sums.squares, hn::LoadU(D(), suffixes + (2 * row + 1) * lanes))},
                     pointer_to(panels.results) + offset);
      }
    }
  }
};

template <class T>
constexpr SummaryLoops<Moments> moment_loops{MomentLoops<T>::add_panel,
                                             MomentLoops<T>::finish_panel, MomentLoops<T>::add_run,
                                             MomentLoops<T>::slide};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
