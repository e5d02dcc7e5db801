#pragma once

#include <iosfwd>
#include <optional>
#include <pleat/core/index.hpp>
#include <string>
#include <vector>

namespace pleat {

/// A schedule for one assignment, in the destination's axes. What is left out, the library chooses.
/// No hint changes a result beyond rounding.
struct Hints {
  /// Every axis, from the outermost loop to the innermost.
  std::vector<Index> order = {};
  /// The axis along which a vector's lanes lie; by default the last of `order`.
  std::optional<Index> vector_axis = {};
  /// The extents of the box that one task computes, each positive or `dynamic`.
  std::vector<Index> tile = {};
  /// Holds for small work too.
  std::optional<int> threads = {};
  /// One of `available_targets()`.
  std::string target = {};

  friend bool operator==(const Hints&, const Hints&) = default;
};

/// Prints the C++ initializer that makes the same value.
std::ostream& operator<<(std::ostream& out, const Hints& hints);

/// The names of the Highway targets that this build can use on this CPU, the best first.
std::vector<std::string> available_targets();

}  // namespace pleat
