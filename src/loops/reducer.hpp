#pragma once

// The folds that do not depend on an expression's type.

#include <complex>
#include <pleat/graph/node.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

struct Folding {
  FoldKind kind;
  Accumulator type;
};

/// Folds each row, of at least one vector, to one value. An `out_stride` of 0 folds the rows too.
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

/// Over the operands `(value, extreme, index)`, finds the least index whose value is the extreme
/// or NaN. Its one scalar is `max_index`.
const Kernel& first_match_kernel(Accumulator type);

/// Calls `visit` with a zero of the accumulator's type.
template <class Visit>
decltype(auto) with_accumulator(Accumulator type, const Visit& visit) {
  switch (type) {
    case Accumulator::int32:
      return visit(std::int32_t{});
    case Accumulator::int64:
      return visit(std::int64_t{});
    case Accumulator::uint64:
      return visit(std::uint64_t{});
    case Accumulator::float32:
      return visit(float{});
    case Accumulator::float64:
      return visit(double{});
    case Accumulator::complex64:
      return visit(std::complex<float>{});
    case Accumulator::complex128:
      break;
  }
  return visit(std::complex<double>{});
}

}  // namespace pleat::detail
