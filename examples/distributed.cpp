// A 3-D stencil and an overlap-add across MPI ranks. Each rank holds a slab of the first axis. The
// functions are written for the whole array, and pleat finds and fetches the halos that they read.

#include <pleat/interop/mpi.hpp>

#include "example.hpp"

namespace {

/// Lopsided, as an upwind scheme is: it reaches two planes back and one ahead.
pl::Lazy<double, 3> stencil(const pl::Lazy<double, 3>& u) {
  static const pl::Tensor weights = noise<double>(pl::Shape<3>{4, 3, 3}, 1) / 4;
  constexpr pl::Window<3> around{.kernel = {4, 3, 3}, .padding = {2, 1, 1}, .padding_after = 1};
  return (pl::windows(u, around) * weights).sum({3, 4, 5});
}

/// One row of `hop` samples for each frame. What lies beyond the last row is dropped.
pl::Lazy<double, 2> overlap_add(const pl::Lazy<double, 2>& frames) {
  constexpr pl::Index hop = 48;
  const auto [count, length] = frames.sizes();
  const pl::Window<1> framing{.kernel = length, .stride = hop, .blocks = count};
  return pl::merge_windows(frames, {count * hop}, framing).reshape({count, hop});
}

bool run() {
  pl::Tensor field = noise<double>(pl::Shape<3>{30, 24, 40}, 2);
  pl::mpi::Slabs u(MPI_COMM_WORLD, field);
  for (int step = 0; step != 5; ++step) u.assign(stencil, u);

  const pl::Tensor frames = noise<double>(pl::Shape<2>{101, 160}, 3);
  pl::mpi::Slabs<double, 2> signal(MPI_COMM_WORLD, {101, 48});
  signal.assign(overlap_add, pl::mpi::Slabs(MPI_COMM_WORLD, frames));

  // Only to check the results, rank 0 also does all of it alone.
  const pl::Tensor all_of_u = u.gather(0);
  const pl::Tensor all_of_signal = signal.gather(0);
  if (all_of_u.numel() == 0) return true;
  for (int step = 0; step != 5; ++step) field = stencil(field);
  const pl::Tensor expected_signal = overlap_add(frames);
  return report("stencil, against one process", largest_difference(all_of_u, field), 1e-13) &&
         report("overlap-add", largest_difference(all_of_signal, expected_signal), 1e-13);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = exit_status(run);
  MPI_Finalize();
  return status;
}
