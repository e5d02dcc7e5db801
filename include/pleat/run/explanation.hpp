#pragma once

#include <iosfwd>
#include <pleat/core/index.hpp>
#include <string>

namespace pleat {

/// The plan that an assignment would run. It prints as a loop nest.
struct Explanation {
  /// The size of all whole-array temporaries.
  Index temporary_bytes = 0;
  /// One, and one more for each stage that is stored whole.
  Index passes = 1;
  /// The size of one thread's line buffers and tiles.
  Index scratch_bytes = 0;
  /// An estimate of the traffic to memory: each pass reads and writes each of its arrays once.
  Index bytes_moved = 0;
  int threads = 1;
  /// No arithmetic runs lane by lane.
  bool vectorized = true;
  /// The name of the Highway target.
  std::string target;
  std::string text;
  /// The stages, in the DOT language.
  std::string graphviz;
};

std::ostream& operator<<(std::ostream& out, const Explanation& plan);

}  // namespace pleat
