#pragma once

// The folds that do not depend on an expression's type.

#include <pleat/graph/node.hpp>

#include "loops/nest.hpp"
#include "support/element_types.hpp"

namespace pleat::detail {

struct Folding {
  FoldKind kind;
  /// An accumulator type, or for an extreme, a short integer too.
  ElementType type;
};

/// Folds each row to one value. An `out_stride` of 0 folds the rows too.
struct RowFold {
  const std::byte* in;
  Index row_stride;
  Index rows;
  Index length;
  std::byte* out;
  Index out_stride;
  bool accumulate;
};

struct Reducer {
  Folding folding;
  /// The kernel whose term is its one operand.
  Kernel bare;
  std::array<void (*)(const RowFold&), level_count> fold_rows;
  const void* identity;
};

const Reducer& reducer_for(Folding folding);

}  // namespace pleat::detail
