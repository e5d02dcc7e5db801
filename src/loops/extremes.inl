// The place of the first greatest key.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class Key, class D = hn::ScalableTag<Key>>
struct ExtremeLoops {
  using V = hn::Vec<D>;
  using Rows = hn::RebindToSigned<D>;
  using Row = hn::TFromD<Rows>;
  using State = Greatest<Key>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index bytes = bytes_of<Key>;

  static HWY_INLINE V flips_of(const Summary& summary) {
    return hn::BitCast(D(), hn::Set(Rows(), flipped_bits<Key>(summary)));
  }

  static HWY_INLINE V read(const std::byte* from, V flips) {
    return hn::Xor(load<Key>(D(), from), flips);
  }

  static HWY_INLINE auto exceeds(V a, V b) {
    if constexpr (Floating<Key>) {
      return hn::AndNot(hn::Le(a, b), hn::Eq(b, b));
    } else {
      return hn::Gt(a, b);
    }
  }

  /// For each lane, the greatest key so far and its row.
  struct Best {
    V key;
    hn::Vec<Rows> row;

    HWY_INLINE void replace(hn::Mask<D> where, Best other) {
      key = hn::IfThenElse(where, other.key, key);
      row = hn::IfThenElse(hn::RebindMask(Rows(), where), other.row, row);
    }

    HWY_INLINE void add_later(Best later) { replace(exceeds(later.key, key), later); }
    HWY_INLINE void add_earlier(Best earlier) {
      replace(hn::Not(exceeds(key, earlier.key)), earlier);
    }
  };

  static HWY_INLINE Best in_row(V key, Index row) {
    return {key, hn::Set(Rows(), static_cast<Row>(row))};
  }

  static HWY_INLINE Best best_of(const TapPanel& panel, Index column, V flips) {
    const std::byte* const first = panel.values + column * bytes;
    Best best = in_row(read(first + panel.offsets[0], flips), 0);
    for (Index tap = 1; tap != panel.taps; ++tap)
      best.add_later(in_row(read(first + panel.offsets[tap], flips), tap));
    return best;
  }

  static void add_panel(const Summary& summary, const TapPanel& panel, State* states) {
    const V flips = flips_of(summary);
    for (Index next = 0; next < panel.columns; next += lanes) {
      const Index column = std::min(next, panel.columns - lanes);
      const Best best = best_of(panel, column, flips);
      const auto keys = spill<Key>(D(), best.key);
      const auto rows = spill<Row>(D(), best.row);
      for (Index i = next - column; i != lanes; ++i)
        states[column + i].merge({keys.data()[i], panel.places[rows.data()[i]]});
    }
  }

  static void finish_panel(const Summary& summary, const TapPanel& shared_panel, std::byte* out) {
    const TapPanel panel = shared_panel;
    const V flips = flips_of(summary);
    for (Index next = 0; next < panel.columns; next += lanes) {
      const Index column = std::min(next, panel.columns - lanes);
      const auto rows = spill<Row>(D(), best_of(panel, column, flips).row);
      for (Index i = 0; i != lanes; ++i)
        std::memcpy(out + (column + i) * 8, &panel.places[rows.data()[i]], sizeof(Index));
    }
  }

  static HWY_INLINE Key greatest_of(const std::byte* values, Index length, V flips) {
    const Index last = length - lanes;
    V even = read(values + last * bytes, flips);
    V odd = even;
    for (Index at = 0; at < last; at += 2 * lanes) {
      even = compute(fn::Maximum{}, D(), even, read(values + at * bytes, flips));
      odd = compute(fn::Maximum{}, D(), odd,
                    read(values + std::min(at + lanes, last) * bytes, flips));
    }
    return hn::GetLane(fold_lanes<fn::Maximum, Key>(D(), compute(fn::Maximum{}, D(), even, odd)));
  }

  /// The first place of `key`, which is there.
  static HWY_INLINE Index find(Key key, const std::byte* values, Index length, V flips) {
    const V wanted = hn::Xor(hn::Set(D(), key), flips);
    const auto none = hn::Set(Rows(), static_cast<Row>(length));
    const auto search = [&](const auto& matches) HWY_ATTR {
      const auto look = [&](Index at, hn::Vec<Rows> place, hn::Vec<Rows> later) HWY_ATTR {
        return hn::IfThenElse(hn::RebindMask(Rows(), matches(load<Key>(D(), values + at * bytes))),
                              place, later);
      };
      const Index last = length - lanes;
      auto first = look(last, hn::Set(Rows(), static_cast<Row>(last)), none);
      Index at = ceil_div(last, lanes) * lanes;
      for (auto place = hn::Set(Rows(), static_cast<Row>(at)); at != 0;) {
        place = hn::Sub(place, hn::Set(Rows(), Row{lanes}));
        first = look(at -= lanes, place, first);
      }
      return hn::GetLane(fold_lanes<fn::Minimum, Row>(Rows(), hn::Add(first, hn::Iota(Rows(), 0))));
    };
    if constexpr (Floating<Key>) {
      if (std::isnan(key)) return search([](V v) HWY_ATTR { return hn::IsNaN(v); });
    }
    return search([wanted](V v) HWY_ATTR { return hn::Eq(v, wanted); });
  }

  /// The place is looked for only in a run that may hold the greatest.
  static void add_run(const Summary& summary, const TapRun& run, State& state) {
    if constexpr (lanes > 1) {
      if (run.length < lanes)
        return ExtremeLoops<Key, hn::CappedTag<Key, 1>>::add_run(summary, run, state);
    }
    const V flips = flips_of(summary);
    const Key key = greatest_of(run.values, run.length, flips);
    if (state.place >= 0 && State::exceeds(state.key, key)) return;
    state.merge({key, run.first_place + find(key, run.values, run.length, flips) * run.place_step});
  }

  /// Each step waits long for the one before it, so it is taken for several runs in turn.
  static void finish_runs(const Summary& summary, const TapRun& first, const RunSeries& series) {
    constexpr Index at_once = 8;
    const TapRun run = first;
    const V flips = flips_of(summary);
    for (Index done = 0; done < series.count; done += at_once) {
      const Index count = std::min(at_once, series.count - done);
      const std::byte* const values = run.values + done * series.pitch;
      std::array<Key, at_once> keys;
      for (Index i = 0; i != count; ++i)
        keys.data()[i] = greatest_of(values + i * series.pitch, run.length, flips);
      for (Index i = 0; i != count; ++i) {
        const Index place =
            run.first_place +
            find(keys.data()[i], values + i * series.pitch, run.length, flips) * run.place_step;
        std::memcpy(series.out + (done + i) * series.out_pitch, &place, sizeof(place));
      }
    }
  }

  /// Rows count from the head's first, and the whole middle is the one after its last.
  static void roll_windows(const Summary& summary, const WindowPanels& shared_panels) {
    const WindowPanels panels = shared_panels;
    if constexpr (lanes > 1) {
      if (panels.lines < lanes)
        return ExtremeLoops<Key, hn::CappedTag<Key, 1>>::roll_windows(summary, panels);
    }
    const V flips = flips_of(summary);
    const Index pitch = panels.pitch;
    const Index middle_row = panels.head_rows;
    std::byte* const suffixes = pointer_to(panels.scratch);
    for (Index next = 0; next < panels.lines; next += lanes) {
      const Index line = std::min(next, panels.lines - lanes);
      const std::byte* const head = pointer_to(panels.head) + line * bytes;
      const std::byte* const tail = pointer_to(panels.tail) + line * bytes;
      Best best = in_row(read(head + (middle_row - 1) * pitch, flips), middle_row - 1);
      std::array<Index, hn::MaxLanes(D())> in_middle{};
      if (panels.middle != 0) {
        std::array<Key, hn::MaxLanes(D())> keys;
        for (Index i = 0; i != lanes; ++i) {
          const auto middle =
              read_at<State>(advance(panels.middle, line + i, state_bytes_of_summary));
          keys.data()[i] = middle.key;
          in_middle.data()[i] = middle.place;
        }
        best.add_later(in_row(hn::LoadU(D(), keys.data()), middle_row));
      }
      for (Index row = middle_row; row-- != 0;) {
        best.add_earlier(in_row(read(head + row * pitch, flips), row));
        store<Key>(D(), best.key, suffixes + 2 * row * lanes * bytes);
        store<Row>(D(), best.row, suffixes + (2 * row + 1) * lanes * bytes);
      }
      for (Index start = 0; start != panels.starts; ++start) {
        Best window{load<Key>(D(), suffixes + 2 * start * lanes * bytes),
                    load<Row>(D(), suffixes + (2 * start + 1) * lanes * bytes)};
        if (start != 0) {
          const Best added = in_row(read(tail + (start - 1) * pitch, flips), middle_row + start);
          if (start == 1) best = added;
          best.add_later(added);
          window.add_later(best);
        }
        const auto rows = spill<Row>(D(), window.row);
        for (Index i = 0; i != lanes; ++i) {
          const Index row = rows.data()[i];
          const Index beyond = row == middle_row ? in_middle.data()[i] : panels.middle_length - 1;
          const Index place = row - start + (row < middle_row ? 0 : beyond);
          std::memcpy(pointer_to(advance(panels.results, start * panels.lines + line + i, 8)),
                      &place, sizeof(place));
        }
      }
    }
  }
};

template <class Key>
constexpr SummaryLoops<Greatest<Key>> extreme_loops{
    ExtremeLoops<Key>::add_panel, ExtremeLoops<Key>::finish_panel, ExtremeLoops<Key>::add_run,
    ExtremeLoops<Key>::roll_windows, ExtremeLoops<Key>::finish_runs};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
