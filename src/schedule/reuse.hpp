#pragma once

// Finding the stages that must not simply be pulled, as their values are used again.
//
//   e = exp(x);  e / e.sum(1)  ->  `e` has two readers, and each sum is read by a whole row

#include "run/schedule.hpp"

namespace pleat::detail {

/// About one stage, together with the tree of stages that it pulls.
struct Reuse {
  /// It is to be kept or stored.
  bool is_reused = false;
  /// If it cannot be kept, pulling it again costs less than a temporary.
  bool is_light = false;
  /// What it costs not to keep it.
  double time_lost = 0;
  /// The most that a shared input would lose, as that could then not be kept either.
  double time_at_stake = 0;
  /// For each element.
  double time = 0;
  double operations = 0;
  /// The bytes of the largest array that a fold of the tree reads. Its readers may read it again.
  double memory_read = 0;
  const char* reason = nullptr;
};

/// For each stage, by its place.
std::span<Reuse> find_reuse(Pipeline& pipeline, const Schedule& schedule);

}  // namespace pleat::detail
