#pragma once

// Random programs whose steps share values, with borders, folds and gradients. The benchmarks time
// the same ones.

#include <pleat/pleat.hpp>
#include <string>
#include <vector>

namespace graphs {

using Value = pleat::Lazy<float, 2>;
using Array = pleat::Tensor<float, 2>;

/// Value 0 is the input, and step `i` makes value `i + 1`. All have the same sizes.
struct Step {
  std::size_t operation;
  std::size_t first;
  std::size_t second;
};

class Program {
 public:
  Program(unsigned seed, std::size_t step_count);

  Value fused(const Value& input) const;
  /// Evaluates each step but the last, and frees it after its last reader.
  Value step_by_step(const Value& input) const;
  std::string text() const;

 private:
  std::vector<Step> steps_;
  /// For each value, the number of its last reader.
  std::vector<std::size_t> last_read_;
};

}  // namespace graphs
