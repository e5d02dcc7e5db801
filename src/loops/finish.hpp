#pragma once

// The arithmetic after a fold, where it reads nothing but the fold's results and scalars.
//
//   sum(windows(x)) / 9  ->  one loop, which divides each sum before it stores it

#include "loops/sweep.hpp"

namespace pleat::detail {

/// One function of a finish that the unrolled sums can apply in their registers.
struct FinishOp {
  enum class Kind : std::uint8_t { add, subtract, multiply, divide, relu, abs, sqrt };

  Kind kind;
  /// The second argument, if it has one.
  const std::byte* scalar;
};

struct Finish {
  /// `kernel` has one operand, whose size is that of its result. The `scalars` must last.
  Finish(const Kernel& kernel, const void* scalars);

  /// The same arithmetic as a chain, or nothing if it is none.
  std::span<const FinishOp> chain() const { return {ops_.data(), length_}; }

  /// Runs the kernel on the results of a fold's nest, in place.
  void run_after(const Nest& fold) const;

  Operation map;

 private:
  bool take_chain(const Token*& next, const std::byte*& scalar);

  std::array<FinishOp, 4> ops_{};
  std::size_t length_ = 0;
};

/// Whether the fold has a finish, which its loop would apply if it were unrolled.
inline bool may_finish_in_registers(const Operation& fold) {
  return fold.finish != nullptr && !fold.finish->chain().empty() &&
         fold.reducer->folding.kind == FoldKind::sum;
}

}  // namespace pleat::detail
