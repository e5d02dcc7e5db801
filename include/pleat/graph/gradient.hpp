#pragma once

// Gradients, as nodes. A cotangent has the accumulator type of its value.

#include <pleat/graph/node.hpp>
#include <vector>

namespace pleat::detail {

/// One call of `vjp`. While it lives, its thread refuses to compute what depends on its variables.
class Differentiation {
 public:
  Differentiation();
  Differentiation(const Differentiation&) = delete;
  Differentiation& operator=(const Differentiation&) = delete;
  ~Differentiation();

  /// The same values, as the next variable.
  Handle add_variable(const Handle& input);

  /// Finds the gradient of each variable.
  void pull_back(const Handle& result, const Handle& cotangent);
  /// Gives them out in the order of the variables.
  Handle next_gradient() { return gradients_[given_++]; }

  /// Refuses `value` if computing it would lose a gradient.
  static void check_computable(const Handle& value);

 private:
  const Differentiation* outer_;
  std::vector<Handle> variables_;
  std::vector<Handle> gradients_;
  std::size_t given_ = 0;
};

/// The cotangent of one operand of a term, as a term itself.
struct Partial {
  enum class Kind : std::uint8_t { zero, compiled, missing };

  Kind kind;
  const Arithmetic* arithmetic = nullptr;
  /// Which it reads of the cotangent, the result and then each operand, from the lowest bit.
  std::uint32_t reads = 0;
};

Handle pull_partial(const Partial& partial, const Handle& map, const Handle& cotangent);

namespace nodes {

/// `value`, whose derivative by each of `inputs` is the slope in the same place.
Handle with_slopes(const Handle& value, std::span<const Handle> inputs,
                   std::span<const Handle> slopes);

}  // namespace nodes
}  // namespace pleat::detail
