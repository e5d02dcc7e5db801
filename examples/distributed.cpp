// A 3-D stencil and an overlap-add across MPI ranks. Each rank owns a slab of the first axis, and
// `footprint` tells how much of its neighbours' slabs it needs.

#include <mpi.h>

#include "example.hpp"

namespace {

template <std::size_t N>
using Array = pl::Tensor<double, N>;

/// Lopsided, as an upwind scheme is: it reaches two planes back and one ahead.
auto stencil(const Array<3>& u) {
  static const Array<3> weights = noise<double>(pl::Shape<3>{4, 3, 3}, 1) / 4;
  constexpr pl::Window<3> around{.kernel = {4, 3, 3}, .padding = {2, 1, 1}, .padding_after = 1};
  return (pl::windows(u, around) * weights).sum({3, 4, 5});
}

/// One row of `hop` samples for each frame. What lies beyond the last row is dropped.
auto overlap_add(const Array<2>& frames) {
  constexpr pl::Index hop = 48;
  const auto [count, length] = frames.sizes();
  const pl::Window<1> framing{.kernel = length, .stride = hop, .blocks = count};
  return pl::merge_windows(frames, {count * hop}, framing).reshape({count, hop});
}

struct Halo {
  pl::Index before;
  pl::Index after;
};

/// Asks what the middle slice of `f`'s result reads. `f` treats all slices alike.
template <std::size_t N>
Halo halo_of(auto f, pl::Shape<N> sizes) {
  constexpr pl::Index middle = 16;
  sizes[0] = 2 * middle + 1;
  const Array<N> probe(sizes);
  const auto result = f(probe);
  pl::IndexBox<N> slice{.origin = {middle}, .sizes = result.sizes()};
  slice.sizes[0] = 1;
  const pl::IndexBox<N> read = pl::footprint(result, slice, probe).value();
  if (read.origin[0] == 0 || read.origin[0] + read.sizes[0] == sizes[0])
    throw std::runtime_error("the probe is too thin to show the whole halo");
  return {middle - read.origin[0], read.origin[0] + read.sizes[0] - (middle + 1)};
}

struct World {
  World() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }

  /// This rank's part of an array that all ranks hold.
  auto slab(const auto& whole) const {
    return whole.slice(0, whole.size(0) * rank / size, whole.size(0) * (rank + 1) / size);
  }

  /// Sends to the rank that is `step` further on, and receives from the opposite one.
  void shift(const auto& sent, const auto& received, int step) const {
    const auto peer = [this](int other) {
      return other < 0 || other >= size ? MPI_PROC_NULL : other;
    };
    const auto count = static_cast<int>(sent.numel());
    MPI_Sendrecv(sent.data(), count, MPI_DOUBLE, peer(rank + step), 0, received.data(), count,
                 MPI_DOUBLE, peer(rank - step), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  int rank = 0;
  int size = 1;
};

/// This rank's slab of `f(whole)`, from its slab of `whole`.
template <std::size_t N>
Array<N> apply(const World& world, auto f, const Array<N>& own, Halo halo) {
  const pl::Index count = own.size(0);
  if (count < std::max(halo.before, halo.after))
    throw std::runtime_error("too many ranks: a slab is thinner than the halo");
  // At the ends of the whole array nothing arrives, and the zeros stand for its padding.
  Array<N> wide = pad(own, 0, halo.before, halo.after);
  world.shift(own.narrow(0, count - halo.before, halo.before), wide.narrow(0, 0, halo.before), 1);
  world.shift(own.narrow(0, 0, halo.after), wide.narrow(0, halo.before + count, halo.after), -1);
  return f(wide).narrow(0, halo.before, count);
}

/// Applies `f` `steps` times. Only to check the result, each rank also does all of it alone.
template <std::size_t N>
bool agrees(const char* name, auto f, Array<N> whole, int steps) {
  const World world;
  const Halo halo = halo_of(f, whole.sizes());
  Array<N> own = world.slab(whole);
  for (int step = 0; step != steps; ++step) own = apply(world, f, own, halo);

  for (int step = 0; step != steps; ++step) whole = f(whole);
  double error = largest_difference(own, world.slab(whole));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (world.rank != 0) return true;
  std::cout << name << " on " << world.size << " ranks, halo " << halo.before << " before and "
            << halo.after << " after\n";
  return report("difference from one process", error, 1e-13);
}

bool run() {
  const bool first = agrees("stencil", stencil, noise<double>(pl::Shape<3>{30, 24, 40}, 2), 5);
  return agrees("overlap-add", overlap_add, noise<double>(pl::Shape<2>{101, 160}, 3), 1) && first;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  // The other ranks may be waiting for this one.
  if (exit_status(run) != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  return MPI_Finalize();
}
