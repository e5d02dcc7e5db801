#include "loops/scans.hpp"

#include <pleat/kernel/compiled.hpp>

#include "loops/elements.hpp"
#include "support/element_types.hpp"

namespace pleat::detail {
namespace {

constexpr bool is_extreme(Scan kind) { return kind == Scan::maximum || kind == Scan::minimum; }

/// Integers add and multiply without a sign, so that they wrap.
template <Scan Kind, class T>
using ScanState = std::conditional_t<is_extreme(Kind) || Integer<T>, T,
                                     std::conditional_t<Complex<T>, std::complex<double>, double>>;

template <Scan Kind, class State>
constexpr State scan_start() {
  using Limits = std::numeric_limits<State>;
  if constexpr (is_extreme(Kind) && Floating<State>) {
    return Kind == Scan::maximum ? -Limits::infinity() : Limits::infinity();
  } else if constexpr (is_extreme(Kind)) {
    return Kind == Scan::maximum ? Limits::min() : Limits::max();
  } else {
    return State(Kind == Scan::product ? 1 : 0);
  }
}

template <class T>
constexpr Address scan_address(const ScanRun& run, std::size_t array, Index step, Index line) {
  return advance(advance(run.data[array], step, run.stride[array]), line, bytes_of<T>);
}

/// For what has no vector operation.
template <Scan Kind, class T>
void scan_lane_by_lane(const ScanRun& given) {
  using State = ScanState<Kind, T>;
  const ScanRun run = given;
  State state = run.is_first ? scan_start<Kind, State>() : read_at<State>(address_of(run.state));
  for (Index t = 0; t != run.steps; ++t) {
    if constexpr (Kind == Scan::recurrence)
      state *= State(read_at<T>(scan_address<T>(run, 2, t, 0)));
    const State x = read_at<T>(scan_address<T>(run, 1, t, 0));
    state = Kind == Scan::product ? state * x : state + x;
    write_at(scan_address<T>(run, 0, t, 0), static_cast<T>(state));
  }
  write_at(address_of(run.state), state);
}

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/scans.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

template <Scan Kind, class T>
ScanLoops loops_at_level() {
  static constexpr std::array by_level{baseline::scans_of<Kind, T>, avx2::scans_of<Kind, T>,
                                       avx512::scans_of<Kind, T>};
  return by_level[current_level()];
}

/// The node builders let only these pairs through.
template <Scan Kind>
ScanLoops loops_of_scan(ElementType type) {
  return with_accumulator(type, []<class T>(T) -> ScanLoops {
    if constexpr (Floating<T> || (Integer<T> && is_extreme(Kind))) {
      return loops_at_level<Kind, T>();
    } else if constexpr (Integer<T> && sizeof(T) == 8 && Kind == Scan::sum) {
      return loops_at_level<Kind, std::uint64_t>();
    } else if constexpr (Integer<T> && sizeof(T) == 8 && Kind == Scan::product) {
      return {scan_lane_by_lane<Kind, std::uint64_t>, nullptr};
    } else if constexpr (Complex<T> && !is_extreme(Kind) && Kind != Scan::filter) {
      return {scan_lane_by_lane<Kind, T>, nullptr};
    } else {
      fail("scan", {"this scan does not take this element type"});
    }
  });
}

}  // namespace

ScanLoops scan_loops(Scan kind, ElementType type) {
  static constexpr std::array by_kind{loops_of_scan<Scan::sum>,        loops_of_scan<Scan::product>,
                                      loops_of_scan<Scan::maximum>,    loops_of_scan<Scan::minimum>,
                                      loops_of_scan<Scan::recurrence>, loops_of_scan<Scan::filter>};
  return by_kind[static_cast<std::size_t>(kind)](type);
}

}  // namespace pleat::detail
