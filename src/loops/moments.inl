// Mean and variance. Sums are of `x - shift` in `double`, where the shift is one of the values or
// near their mean: constant data gives exactly 0, and no `float` overflows. Sums of `double`s
// that come near an end of the range are made again, of scaled values.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T, class D = hn::ScalableTag<double>>
struct MomentLoops {
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index bytes = bytes_of<T>;
  /// A `float` leaves bits to spare for a shift that is an outlier. A `double` does not.
  static constexpr bool centres_first = std::same_as<T, double>;
  static constexpr bool may_leave_range = std::same_as<T, double>;

  struct Sums {
    V plain;
    V squares;

    HWY_INLINE void add(V deviation) {
      plain = hn::Add(plain, deviation);
      squares = hn::MulAdd(deviation, deviation, squares);
    }
  };

  /// The sums of `x * scale - shift`.
  struct Centred : Sums {
    V shift;
    V scale;
  };

  /// Takes the place of a scale of 1, and costs nothing.
  struct Unscaled {};

  static HWY_INLINE Sums no_sums() { return {hn::Zero(D()), hn::Zero(D())}; }
  static HWY_INLINE double total_of(V v) { return hn::GetLane(hn::SumOfLanes(D(), v)); }
  static HWY_INLINE V factor_of(Unscaled /*scale*/) { return number(D(), 1); }
  static HWY_INLINE V factor_of(V scale) { return scale; }

  static HWY_INLINE V read(const std::byte* from, Unscaled /*scale*/) {
    return to_floats(D(), load<T>(D(), from));
  }
  static HWY_INLINE V read(const std::byte* from, V scale) {
    return hn::Mul(read(from, Unscaled{}), scale);
  }

  /// NaN counts too, as infinities that cancel give it.
  static HWY_INLINE hn::Mask<D> is_large(const Centred& sums, double scale = 1) {
    return hn::Not(
        hn::And(hn::Lt(hn::Abs(sums.shift), number(D(), MomentRange::most_shift * scale)),
                hn::Lt(sums.squares, number(D(), MomentRange::most_squares * scale * scale))));
  }

  static HWY_INLINE hn::Mask<D> is_small(const Centred& sums, double scale = 1) {
    return hn::And(hn::Lt(hn::Abs(sums.shift), number(D(), MomentRange::least_shift * scale)),
                   hn::Lt(sums.squares, number(D(), MomentRange::least_squares * scale * scale)));
  }

  static HWY_INLINE bool is_in_range(const Centred& sums) {
    return !may_leave_range || hn::AllFalse(D(), hn::Or(is_large(sums), is_small(sums)));
  }

  static HWY_INLINE V better_scale(const Centred& sums) {
    return hn::IfThenElse(
        is_large(sums), number(D(), MomentRange::down),
        hn::IfThenElse(is_small(sums), number(D(), MomentRange::up), number(D(), 1)));
  }

  /// Turns sums into results. Its divisions are made once, as they would hold up the roots.
  struct Finisher {
    HWY_INLINE Finisher(const Summary& summary, Index count)
        : statistic(summary.statistic),
          per_value(number(D(), 1 / static_cast<double>(count))),
          freedom(number(D(), centres_first ? summary.freedom : 1 / summary.freedom)) {}

    HWY_INLINE V variance(const Centred& sums) const {
      const V offset = hn::Mul(sums.plain, per_value);
      const V squares = compute(fn::Relu{}, D(), hn::NegMulAdd(sums.plain, offset, sums.squares));
      return centres_first ? hn::Div(squares, freedom) : hn::Mul(squares, freedom);
    }

    HWY_INLINE V scaled(const Centred& sums) const {
      if (statistic == Statistic::mean) return hn::Add(sums.shift, hn::Mul(sums.plain, per_value));
      return statistic == Statistic::deviation ? hn::Sqrt(variance(sums)) : variance(sums);
    }

    HWY_INLINE V unscaled(const Centred& sums) const {
      const V result = hn::Div(scaled(sums), sums.scale);
      return statistic == Statistic::variance ? hn::Div(result, sums.scale) : result;
    }

    Statistic statistic;
    V per_value;
    /// For `float`s, its reciprocal.
    V freedom;
  };

  static HWY_INLINE void write(V result, std::byte* to) {
    store<T>(D(), to_floats(Tag<T, D>(), result), to);
  }

  template <class Scale>
  static HWY_INLINE Sums sum_column(const TapPanel& panel, Index column, V shift, Scale scale) {
    const std::byte* const first = panel.values + column * bytes;
    Sums even = no_sums();
    Sums odd = no_sums();
    if (panel.taps % 2 != 0) odd.add(hn::Sub(read(first + panel.offsets[0], scale), shift));
    for (Index tap = panel.taps % 2; tap != panel.taps; tap += 2) {
      even.add(hn::Sub(read(first + panel.offsets[tap], scale), shift));
      odd.add(hn::Sub(read(first + panel.offsets[tap + 1], scale), shift));
    }
    return {hn::Add(even.plain, odd.plain), hn::Add(even.squares, odd.squares)};
  }

  template <class Scale>
  static HWY_INLINE Centred centre_column(const TapPanel& panel, Index column, Scale scale) {
    V shift = read(panel.values + column * bytes + panel.offsets[0], scale);
    if constexpr (centres_first) {
      shift = hn::MulAdd(sum_column(panel, column, shift, scale).plain,
                         number(D(), 1 / static_cast<double>(panel.taps)), shift);
    }
    return {sum_column(panel, column, shift, scale), shift, factor_of(scale)};
  }

  static void add_panel(const Summary& /*summary*/, const TapPanel& panel, Moments* states) {
    for (Index next = 0; next < panel.columns; next += lanes) {
      const Index column = std::min(next, panel.columns - lanes);
      Centred sums = centre_column(panel, column, Unscaled{});
      if (!is_in_range(sums)) sums = centre_column(panel, column, better_scale(sums));
      const auto scales = spill<double>(D(), sums.scale);
      const auto shifts = spill<double>(D(), sums.shift);
      const auto plain = spill<double>(D(), sums.plain);
      const auto squares = spill<double>(D(), sums.squares);
      for (Index i = next - column; i != lanes; ++i) {
        states[column + i].merge(Moments::of_sums(panel.taps, scales.data()[i], shifts.data()[i],
                                                  plain.data()[i], squares.data()[i]));
      }
    }
  }

  static void finish_panel(const Summary& summary, const TapPanel& shared_panel, std::byte* out) {
    const TapPanel panel = shared_panel;
    const Finisher finish(summary, panel.taps);
    for (Index next = 0; next < panel.columns; next += lanes) {
      const Index column = std::min(next, panel.columns - lanes);
      const Centred sums = centre_column(panel, column, Unscaled{});
      write(is_in_range(sums) ? finish.scaled(sums)
                              : finish.unscaled(centre_column(panel, column, better_scale(sums))),
            out + column * bytes);
    }
  }

  template <class Scale>
  static HWY_INLINE std::array<double, 2> sum_run(const TapRun& run, double shift, Scale scale) {
    const V copies = hn::Set(D(), shift);
    std::array<Sums, 4> sums{no_sums(), no_sums(), no_sums(), no_sums()};
    Index at = 0;
    for (; at + 4 * lanes <= run.length; at += 4 * lanes) {
#pragma GCC unroll 4
      for (Index u = 0; u != 4; ++u)
        sums.data()[u].add(hn::Sub(read(run.values + (at + u * lanes) * bytes, scale), copies));
    }
    for (; at + lanes <= run.length; at += lanes)
      sums[0].add(hn::Sub(read(run.values + at * bytes, scale), copies));
    std::array totals{total_of(hn::Add(hn::Add(sums[0].plain, sums[1].plain),
                                       hn::Add(sums[2].plain, sums[3].plain))),
                      total_of(hn::Add(hn::Add(sums[0].squares, sums[1].squares),
                                       hn::Add(sums[2].squares, sums[3].squares)))};
    for (; at != run.length; ++at) {
      const double deviation = value_in(run, at, scale) - shift;
      totals = {totals[0] + deviation, totals[1] + deviation * deviation};
    }
    return totals;
  }

  template <class Scale>
  static HWY_INLINE double value_in(const TapRun& run, Index at, Scale scale) {
    return read_at<T>(address_of(run.values + at * bytes)) * hn::GetLane(factor_of(scale));
  }

  /// Every lane holds the sums of the whole run.
  template <class Scale>
  static HWY_INLINE Centred centre_run(const TapRun& run, Scale scale) {
    double shift = value_in(run, 0, scale);
    if constexpr (centres_first)
      shift += sum_run(run, shift, scale)[0] / static_cast<double>(run.length);
    const auto [plain, squares] = sum_run(run, shift, scale);
    return {{number(D(), plain), number(D(), squares)}, number(D(), shift), factor_of(scale)};
  }

  static void add_run(const Summary& /*summary*/, const TapRun& run, Moments& state) {
    Centred sums = centre_run(run, Unscaled{});
    if (!is_in_range(sums)) sums = centre_run(run, better_scale(sums));
    state.merge(Moments::of_sums(run.length, hn::GetLane(sums.scale), hn::GetLane(sums.shift),
                                 hn::GetLane(sums.plain), hn::GetLane(sums.squares)));
  }

  /// The sums of each line's middle about `shift`.
  static HWY_INLINE Sums middle_sums(const WindowPanels& panels, Index line, V shift,
                                     double scale) {
    if (panels.middle == 0) return no_sums();
    auto plain = spill<double>(D(), shift);
    auto squares = plain;
    for (Index i = 0; i != lanes; ++i) {
      const auto held = read_at<Moments>(advance(panels.middle, line + i, state_bytes_of_summary));
      const Moments middle = held.times(held.unit() * scale);
      const auto count = static_cast<double>(middle.count);
      const double apart = (middle.shift - plain.data()[i]) + middle.offset;
      plain.data()[i] = count * apart;
      squares.data()[i] = middle.squares + count * apart * apart;
    }
    return {hn::LoadU(D(), plain.data()), hn::LoadU(D(), squares.data())};
  }

  /// The root of a `float` takes half the time of a `double`'s, which would limit the whole loop.
  static HWY_INLINE void write_window(const Finisher& finish, const Centred& sums, std::byte* to) {
    if constexpr (std::same_as<T, float>) {
      if (finish.statistic == Statistic::deviation) {
        const Tag<float, D> floats;
        const V variance = finish.variance(sums);
        const auto narrow = hn::DemoteTo(floats, variance);
        const auto usual =
            hn::And(hn::Gt(narrow, number(floats, 1e-37)), hn::Lt(narrow, number(floats, 1e38)));
        auto root = hn::Sqrt(narrow);
        if (HWY_UNLIKELY(!hn::AllTrue(floats, usual)))
          root = hn::IfThenElse(usual, root, to_floats(floats, hn::Sqrt(variance)));
        return store<float>(D(), root, to);
      }
    }
    write(finish.scaled(sums), to);
  }

  /// Whether some windows were too large, and some too small.
  struct Misses {
    bool large;
    bool small;
  };

  /// The shift is the head's last value, which every window holds. With a scale, it writes only the
  /// windows that need that one.
  template <class Scale>
  static HWY_INLINE Misses roll_lines(const Summary& summary, const WindowPanels& panels,
                                      Index line, Scale scale) {
    const Index pitch = panels.pitch;
    const Finisher finish(summary, panels.head_rows + panels.middle_length);
    const double factor = hn::GetLane(factor_of(scale));
    auto* const suffixes = reinterpret_cast<double*>(pointer_to(panels.scratch));
    const std::byte* const head = pointer_to(panels.head) + line * bytes;
    const std::byte* const tail = pointer_to(panels.tail) + line * bytes;
    const V shift = read(head + (panels.head_rows - 1) * pitch, scale);
    Sums sums = middle_sums(panels, line, shift, factor);
    for (Index row = panels.head_rows; row-- != 0;) {
      sums.add(hn::Sub(read(head + row * pitch, scale), shift));
      hn::StoreU(sums.plain, D(), suffixes + 2 * row * lanes);
      hn::StoreU(sums.squares, D(), suffixes + (2 * row + 1) * lanes);
    }
    sums = no_sums();
    auto large = hn::FirstN(D(), 0);
    auto small = large;
    for (Index row = 0; row != panels.starts; ++row) {
      if (row != 0) sums.add(hn::Sub(read(tail + (row - 1) * pitch, scale), shift));
      const Centred window{
          {hn::Add(sums.plain, hn::LoadU(D(), suffixes + 2 * row * lanes)),
           hn::Add(sums.squares, hn::LoadU(D(), suffixes + (2 * row + 1) * lanes))},
          shift,
          factor_of(scale)};
      std::byte* const to = pointer_to(panels.results) + (row * panels.lines + line) * bytes;
      if constexpr (std::same_as<Scale, Unscaled>) {
        write_window(finish, window, to);
        large = hn::Or(large, is_large(window));
        small = hn::Or(small, is_small(window));
      } else {
        const auto needs = factor < 1 ? is_large(window, factor / 2) : is_small(window, factor);
        write(hn::IfThenElse(needs, finish.unscaled(window), read(to, Unscaled{})), to);
      }
    }
    return {!hn::AllFalse(D(), large), !hn::AllFalse(D(), small)};
  }

  static void roll_windows(const Summary& shared, const WindowPanels& shared_panels) {
    const Summary summary = shared;
    const WindowPanels panels = shared_panels;
    if constexpr (lanes > 1) {
      if (panels.lines < lanes)
        return MomentLoops<T, hn::CappedTag<double, 1>>::roll_windows(summary, panels);
    }
    for (Index next = 0; next < panels.lines; next += lanes) {
      const Index line = std::min(next, panels.lines - lanes);
      [[maybe_unused]] const Misses misses = roll_lines(summary, panels, line, Unscaled{});
      if constexpr (may_leave_range) {
        for (const double scale : {MomentRange::down, MomentRange::up}) {
          if (scale < 1 ? misses.large : misses.small)
            roll_lines(summary, panels, line, number(D(), scale));
        }
      }
    }
  }
};

template <class T>
constexpr SummaryLoops<Moments> moment_loops{MomentLoops<T>::add_panel,
                                             MomentLoops<T>::finish_panel, MomentLoops<T>::add_run,
                                             MomentLoops<T>::roll_windows};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
