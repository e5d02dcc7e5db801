namespace pleat::detail::PLEAT_TARGET {
namespace {

/// `T`s in memory, as lanes of the tag `D`.
template <class T, class D>
HWY_INLINE hn::Vec<D> load_widened(D d, Address at) {
  const auto* const from = reinterpret_cast<const T*>(pointer_to(at));
  if constexpr (std::same_as<T, hn::TFromD<D>>) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>(), from));
  }
}

template <class T, class D>
HWY_INLINE void store_narrowed(D d, hn::Vec<D> v, Address at) {
  auto* const to = reinterpret_cast<T*>(pointer_to(at));
  if constexpr (std::same_as<T, hn::TFromD<D>>) {
    hn::StoreU(v, d, to);
  } else {
    hn::StoreU(to_floats(hn::Rebind<T, D>(), v), hn::Rebind<T, D>(), to);
  }
}

/// A scan whose state is its last result.
template <Scan Kind, class T>
struct Running {
  using State = ScanState<Kind, T>;

  template <class D>
  static HWY_INLINE hn::Vec<D> next(D d, hn::Vec<D> state, Address term, Address factor) {
    const auto x = load_widened<T>(d, term);
    if constexpr (Kind == Scan::sum) {
      return hn::Add(state, x);
    } else if constexpr (Kind == Scan::product) {
      return hn::Mul(state, x);
    } else if constexpr (Kind == Scan::recurrence) {
      return hn::MulAdd(load_widened<T>(d, factor), state, x);
    } else {
      auto wins = Kind == Scan::maximum ? hn::Gt(x, state) : hn::Lt(x, state);
      if constexpr (Floating<T>) wins = hn::Or(wins, hn::IsNaN(x));
      return hn::IfThenElse(wins, x, state);
    }
  }

  static constexpr Index block = 32;

  /// Converting one element at a time would take longer than adding it.
  static HWY_INLINE double sum_block(double sum, Address terms, Address to) {
    const hn::ScalableTag<double> wide;
    constexpr Index lanes = lane_count<decltype(wide)>;
    HWY_ALIGN std::array<double, block> sums;
    for (Index i = 0; i != block; i += lanes)
      hn::Store(load_widened<T>(wide, advance(terms, i, bytes_of<T>)), wide, sums.data() + i);
    HWY_UNROLL(32)
    for (double& each : sums) each = sum += each;
    for (Index i = 0; i != block; i += lanes)
      store_narrowed<T>(wide, hn::Load(wide, sums.data() + i), advance(to, i, bytes_of<T>));
    return sum;
  }

  static void one_line(const ScanRun& run) {
    const hn::CappedTag<State, 1> d;
    auto* const kept = reinterpret_cast<State*>(run.state);
    auto state = hn::Set(d, run.is_first ? scan_start<Kind, State>() : *kept);
    auto [to, term, factor] = run.data;
    const auto stride = run.stride;
    Index left = run.steps;
    if constexpr (Kind == Scan::sum && std::same_as<T, float>) {
      for (; stride[0] == bytes_of<T> && stride[1] == bytes_of<T> && left >= block; left -= block) {
        state = hn::Set(d, sum_block(hn::GetLane(state), term, to));
        to = advance(to, block, stride[0]);
        term = advance(term, block, stride[1]);
      }
    }
    for (; left != 0; --left) {
      state = next(d, state, term, factor);
      store_narrowed<T>(d, state, to);
      to = advance(to, 1, stride[0]);
      term = advance(term, 1, stride[1]);
      factor = advance(factor, 1, stride[2]);
    }
    hn::StoreU(state, d, kept);
  }

  static void many_lines(const ScanRun& given) {
    const ScanRun run = given;
    auto* const states = reinterpret_cast<State*>(run.state);
    if (run.is_first) std::fill_n(states, run.lines, scan_start<Kind, State>());
    const hn::ScalableTag<State> wide;
    constexpr Index lanes = lane_count<decltype(wide)>;
    for (Index t = 0; t != run.steps; ++t) {
      Index line = 0;
      for (; line + lanes <= run.lines; line += lanes) step(wide, run, t, line);
      for (; line != run.lines; ++line) step(hn::CappedTag<State, 1>(), run, t, line);
    }
  }

  template <class D>
  static HWY_INLINE void step(D d, const ScanRun& run, Index t, Index line) {
    State* const kept = reinterpret_cast<State*>(run.state) + line;
    const auto state = next(d, hn::LoadU(d, kept), scan_address<T>(run, 1, t, line),
                            scan_address<T>(run, 2, t, line));
    hn::StoreU(state, d, kept);
    store_narrowed<T>(d, state, scan_address<T>(run, 0, t, line));
  }
};

/// Direct form II, transposed, as SciPy's. Each delay but the last takes in the next.
template <class T>
struct Filter {
  template <class D>
  static HWY_INLINE void step(D d, const ScanRun& run, Index t, Index line) {
    const Index order = std::ssize(run.coefficients) / 2 - 1;
    const double* const b = run.coefficients.data();
    const double* const a = b + order + 1;
    double* delay = reinterpret_cast<double*>(run.state) + line;
    const auto x = load_widened<T>(d, scan_address<T>(run, 1, t, line));
    const auto y = hn::MulAdd(hn::Set(d, b[0]), x, hn::LoadU(d, delay));
    for (Index k = 1; k <= order; ++k, delay += run.lines) {
      const auto fed = hn::MulAdd(hn::Set(d, b[k]), x, hn::LoadU(d, delay + run.lines));
      hn::StoreU(hn::NegMulAdd(hn::Set(d, a[k]), y, fed), d, delay);
    }
    store_narrowed<T>(d, y, scan_address<T>(run, 0, t, line));
  }

  static void many_lines(const ScanRun& given) {
    const ScanRun run = given;
    if (run.is_first)
      std::fill_n(reinterpret_cast<double*>(run.state),
                  run.lines * std::ssize(run.coefficients) / 2, 0.0);
    const hn::ScalableTag<double> wide;
    constexpr Index lanes = lane_count<decltype(wide)>;
    for (Index t = 0; t != run.steps; ++t) {
      Index line = 0;
      for (; line + lanes <= run.lines; line += lanes) step(wide, run, t, line);
      for (; line != run.lines; ++line) step(hn::CappedTag<double, 1>(), run, t, line);
    }
  }

  /// The delays stay in registers, as each step waits for them.
  template <std::size_t... Ks>
  static void short_filter(const ScanRun& run, std::index_sequence<Ks...> /*delays*/) {
    constexpr std::size_t order = sizeof...(Ks);
    const hn::CappedTag<double, 1> d;
    auto* const kept = reinterpret_cast<double*>(run.state);
    const double* const given = run.coefficients.data();
    const std::array b{hn::Set(d, given[0]), hn::Set(d, given[Ks + 1])...};
    const std::array a{hn::Zero(d), hn::Set(d, given[order + Ks + 2])...};
    std::array delay{hn::Set(d, run.is_first ? 0 : kept[Ks])..., hn::Zero(d)};
    const ScanRun line = run;
    for (Index t = 0; t != line.steps; ++t) {
      const auto x = load_widened<T>(d, scan_address<T>(line, 1, t, 0));
      const auto y = hn::MulAdd(b[0], x, delay[0]);
      ((delay[Ks] = hn::NegMulAdd(a[Ks + 1], y, hn::MulAdd(b[Ks + 1], x, delay[Ks + 1]))), ...);
      store_narrowed<T>(d, y, scan_address<T>(line, 0, t, 0));
    }
    (hn::StoreU(delay[Ks], d, kept + Ks), ...);
  }

  template <std::size_t Order>
  static void of_order(const ScanRun& run) {
    short_filter(run, std::make_index_sequence<Order>());
  }

  static void one_line(const ScanRun& run) {
    static constexpr std::array<void (*)(const ScanRun&), 9> by_order{
        many_lines,  of_order<1>, of_order<2>, of_order<3>, of_order<4>,
        of_order<5>, of_order<6>, of_order<7>, of_order<8>};
    const std::size_t order = run.coefficients.size() / 2 - 1;
    (order < by_order.size() ? by_order[order] : many_lines)(run);
  }
};

template <Scan Kind, class T>
constexpr ScanLoops scans_of{Running<Kind, T>::one_line, Running<Kind, T>::many_lines};
template <class T>
constexpr ScanLoops scans_of<Scan::filter, T>{Filter<T>::one_line, Filter<T>::many_lines};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
