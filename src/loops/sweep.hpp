#pragma once

// Runs a kernel over a nest of plain memory.

#include <string>

#include "loops/ragged_fold.hpp"
#include "loops/reducer.hpp"
#include "loops/steering.hpp"
#include "loops/summary.hpp"
#include "loops/wiring.hpp"

namespace pleat::detail {

enum class Work : std::uint8_t {
  copy,
  /// With `kernel`.
  map,
  /// With `kernel` and `reducer`.
  fold,
  /// A fold that sums the products of two arrays. It has a `workspace`.
  contraction,
  /// With `summary`. Its arrays are the values and their places.
  summary
};

struct JoinedRow;

struct Operation {
  Work work = Work::copy;
  const Kernel* kernel = nullptr;
  const void* scalars = nullptr;
  const Reducer* reducer = nullptr;
  /// Fold into what the destination holds.
  bool accumulate = false;
  /// The destination is too large to keep in the cache.
  bool stream = false;
  /// The destination holds the states of a summary, and not its results.
  bool is_partial = false;
  /// Bit `k` is set if array `k` is too large to be in the nearer caches.
  std::uint32_t cold = 0;
  const Wiring* wiring = &straight_wiring;
  const Summary* summary = nullptr;
  /// `contraction_workspace_bytes` of scratch.
  Address workspace = 0;
  Index workspace_bytes = 0;
  /// If set, the innermost loops of a plain fold, which the nest leaves out.
  const RaggedRow* ragged = nullptr;
  /// If set, one operand of a map is computed by the sweep itself.
  const JoinedRow* joined = nullptr;
  /// If set, a fold applies it to its results.
  const Finish* finish = nullptr;
  const Steering* steering = nullptr;

  bool operator==(const Operation&) const = default;

  /// Array 0 is only written.
  bool reads_cold() const { return cold > 1; }
  bool folds() const { return work >= Work::fold; }
  /// It folds the values of one array.
  bool is_plain_fold() const { return work == Work::fold && kernel == &reducer->bare; }

  /// For a nest without taps.
  void drop_fold() {
    work = is_plain_fold() ? Work::copy : Work::map;
    if (work == Work::copy) kernel = nullptr;
  }
};

Operation plain_fold(const Reducer& reducer, bool accumulate);

/// Orders, merges and tiles the loops, and runs them.
void sweep(Nest& nest, Operation operation);

/// The statement of an operation.
std::string describe_formula(const Operation& operation);

std::string describe_finish(const Finish& finish);

/// A comment for such a statement.
std::string describe_lanes(Index lanes, const char* scalar_function);

/// The loops that `sweep` would run, as lines of text.
std::string describe_sweep(Nest& nest, Operation operation, const std::string& indent);

}  // namespace pleat::detail
