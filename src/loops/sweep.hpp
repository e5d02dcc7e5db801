#pragma once

// Runs a kernel over a nest of plain memory.

#include <string>

#include "loops/nest.hpp"
#include "loops/ragged_fold.hpp"
#include "loops/reducer.hpp"
#include "loops/steering.hpp"

namespace pleat::detail {

struct Operation {
  /// Null for a copy.
  const Kernel* kernel = nullptr;
  const void* scalars = nullptr;
  /// Null for a map.
  const Reducer* reducer = nullptr;
  /// Fold into what the destination holds.
  bool accumulate = false;
  /// The destination is too large to keep in the cache.
  bool stream = false;
  /// For a sum of products, `contraction_workspace_bytes` of scratch; else 0.
  Address workspace = 0;
  /// Bit `k` is set if array `k` is too large to be in the nearer caches.
  std::uint32_t cold = 0;
  /// If set, the innermost loops of a plain fold, which the nest leaves out.
  const RaggedRow* ragged = nullptr;
  const Steering* steering = nullptr;
};

/// Folds the values of one array.
Operation plain_fold(const Reducer& reducer, bool accumulate);

/// Orders, merges and tiles the loops, and runs them.
void sweep(Nest& nest, Operation operation);

/// The statement of a kernel, which folds with `reducer` unless that is null.
std::string describe_formula(const Token* tokens, const Reducer* reducer);

/// A comment for that statement.
std::string describe_lanes(Index lanes, const char* scalar_function);

/// The loops that `sweep` would run, as lines of text.
std::string describe_sweep(Nest& nest, Operation operation, const std::string& indent);

}  // namespace pleat::detail
