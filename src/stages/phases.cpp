#include "stages/phases.hpp"

#include <algorithm>
#include <numeric>

namespace pleat::detail {

Phases::Phases(const WindowAxis& window) : window_(window) {
  // A step that is never taken may be of any size, so it is made harmless.
  if (window.kernel == 1) window_.dilation = 1;
  if (window.blocks == 1) {
    // With a stride of its whole length, the window is one box and not one for each tap.
    constexpr Index longest = Index{1} << 31U;
    const bool fits = window.kernel <= longest / window_.dilation;
    window_.stride = window_.dilation * (fits ? window.kernel : 1);
  }
  const Index common = std::gcd(window_.stride, window_.dilation);
  tap_period_ = window_.stride / common;
  block_shift_ = window_.dilation / common;
}

Index Phases::phase_count() const { return std::min(tap_period_, window_.kernel); }

Index Phases::first_cell(const PhaseBox& box) const {
  return window_.stride * box.q.first + window_.dilation * box.phases.first - window_.padding;
}

RaggedRow Phases::row_of(const PhaseBox& box, Index round_stride) const {
  return {.length = box.q.end - box.q.first,
          .rounds = box.rounds.end,
          .round_stride = round_stride,
          .start = -box.q.first,
          .shift = block_shift_,
          .span = window_.blocks};
}

Interval Phases::blocks_over(Interval cells) const {
  const Index reach = window_.dilation * (window_.kernel - 1);
  const Index first = ceil_div(cells.first + window_.padding - reach, window_.stride);
  const Index end = ceil_div(cells.end + window_.padding, window_.stride);
  return {std::max<Index>(first, 0), std::min(end, window_.blocks)};
}

void Phases::cover(Interval cells, Options options,
                   FunctionRef<void(const PhaseBox&)> visit) const {
  const Index stride = window_.stride;
  const Index dilation = window_.dilation;
  for (Index phase = 0; phase != phase_count();) {
    // Neighbouring phases go together while their `q` and their rounds have the same bounds.
    Index alike = options.one_phase ? 1 : phase_count() - phase;
    const Index with_extra_round = window_.kernel % tap_period_;
    if (phase < with_extra_round) alike = std::min(alike, with_extra_round - phase);
    const auto first_q_from = [&](Index cell) {
      const Index offset = cell + window_.padding - dilation * phase;
      const Index past = offset % stride;
      alike = std::min(alike, ceil_div(past > 0 ? past : past + stride, dilation));
      return ceil_div(offset, stride);
    };
    const Interval q{first_q_from(cells.first), first_q_from(cells.end)};
    cover_rounds({q, {phase, phase + alike}, {0, ceil_div(window_.kernel - phase, tap_period_)}},
                 options, visit);
    phase += alike;
  }
}

void Phases::cover_rounds(PhaseBox box, Options options,
                          FunctionRef<void(const PhaseBox&)> visit) const {
  const Index blocks = window_.blocks;
  const Index rounds = box.rounds.end;
  const Interval q{std::max<Index>(box.q.first, 0),
                   std::min(box.q.end, blocks + block_shift_ * (rounds - 1))};
  if (q.first >= q.end) return;
  const auto rounds_at = [&](Index at) {
    return Interval{std::max<Index>(ceil_div(at - blocks + 1, block_shift_), 0),
                    std::min(at / block_shift_ + 1, rounds)};
  };
  if (options.by_round) {
    for (Index round = rounds_at(q.first).first; round < rounds_at(q.end - 1).end; ++round) {
      box.q = {std::max(q.first, block_shift_ * round),
               std::min(q.end, blocks + block_shift_ * round)};
      box.rounds = {round, round + 1};
      if (box.q.first < box.q.end) visit(box);
    }
    return;
  }
  // The interior goes first: it reads memory in order, and leaves the borders' taps in the cache.
  const Interval interior{std::max(q.first, block_shift_ * (rounds - 1)), std::min(q.end, blocks)};
  if (options.ragged_lanes != 0 && (interior.first != q.first || interior.end != q.end)) {
    const PhaseBox whole{q, box.phases, {0, rounds}, true};
    if (row_of(whole, 0).suits(options.ragged_lanes)) return visit(whole);
  }
  if (interior.first < interior.end) visit({interior, box.phases, {0, rounds}});
  for (box.q.end = q.first; box.q.end != q.end;) {
    box.rounds = rounds_at(box.q.end);
    box.q = {box.q.end, std::min(q.end, blocks + block_shift_ * box.rounds.first)};
    if (box.rounds.end != rounds) box.q.end = std::min(box.q.end, block_shift_ * box.rounds.end);
    const Index count = box.rounds.end - box.rounds.first;
    if (count > 0 && count != rounds) visit(box);
  }
}

Index Phases::border_width(Interval cells) const {
  const Interval q{ceil_div(cells.first + window_.padding, window_.stride),
                   ceil_div(cells.end + window_.padding, window_.stride)};
  const Index interior =
      std::min(q.end, window_.blocks) - std::max(q.first, block_shift_ * (round_count() - 1));
  return q.end - q.first - std::max<Index>(interior, 0);
}

bool Phases::covers(Interval cells) const {
  Index covered = 0;
  cover(cells, {}, [&](const PhaseBox& box) {
    covered += (box.q.end - box.q.first) * (box.phases.end - box.phases.first);
  });
  return covered == cells.end - cells.first;
}

}  // namespace pleat::detail
