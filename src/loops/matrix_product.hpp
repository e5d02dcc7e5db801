#pragma once

// A nest that sums the products of two arrays, seen as a batch of matrix products.

#include "loops/nest.hpp"

namespace pleat::detail {

/// Offsets into two arrays.
using Offsets = std::array<Index, 2>;

/// Loops that act as one index of the product, and the two arrays that they step through.
struct Side {
  using Loop = BasicNest<2>::Loop;

  BasicNest<2> nest;
  Index count = 1;

  void add(const Loop& loop) {
    nest.add(loop);
    count *= loop.extent;
  }

  /// The loop that lies `out` places outside the innermost. One that is missing runs once.
  Loop inner(std::size_t out = 0) const {
    return out < nest.depth ? nest.loops[nest.depth - 1 - out] : Loop{1, {}};
  }

  Loop remove(std::size_t i) {
    const Loop loop = nest.loops[i];
    std::copy(&nest.loops[i + 1], &nest.loops[nest.depth--], &nest.loops[i]);
    count /= loop.extent;
    return loop;
  }

  Loop remove_inner() { return nest.depth == 0 ? inner() : remove(nest.depth - 1); }
};

/// Walks a side in order, a run of its innermost loop at a time. After the end it starts again.
class SideWalk {
 public:
  explicit SideWalk(const Side& side) : side_(side), inner_(side.inner()), run_(inner_.extent) {
    std::fill_n(position_.begin(), side.nest.depth, 0);
  }

  const Offsets& offsets() const { return offsets_; }
  /// How many indices follow at the innermost strides, this one included.
  Index run() const { return run_; }

  /// `count` is at most `run()`.
  void advance(Index count = 1) {
    move(inner_, count);
    if ((run_ -= count) != 0) return;
    run_ = inner_.extent;
    move(inner_, -run_);
    for (std::size_t out = 1; out < side_.nest.depth; ++out) {
      const Side::Loop& loop = side_.nest.loops[side_.nest.depth - 1 - out];
      if (++position_[out] != loop.extent) return move(loop, 1);
      position_[out] = 0;
      move(loop, 1 - loop.extent);
    }
  }

  /// Writes the offsets of the next indices.
  void list(std::span<Offsets> to) {
    for (Offsets* next = to.data(); next != to.data() + to.size();) {
      const Index count = std::min<Index>(run_, to.data() + to.size() - next);
      const Offsets first = offsets_;
      const Offsets step = inner_.stride;
      for (Index i = 0; i != count; ++i) *next++ = {first[0] + i * step[0], first[1] + i * step[1]};
      advance(count);
    }
  }

 private:
  void move(const Side::Loop& loop, Index count) {
    for (std::size_t k = 0; k != 2; ++k) offsets_[k] += count * loop.stride[k];
  }

  const Side& side_;
  Side::Loop inner_;
  Index run_;
  Offsets offsets_{};
  std::array<Index, max_axes + 2> position_;
};

/// `out[row, column] += left[row, tap] * right[tap, column]`, for each point of `batch`.
struct MatrixProduct {
  using Addresses = BasicNest<3>::Addresses;

  /// The left factor is array 1 of the nest, or array 2 if the product is `turned`.
  MatrixProduct(const Nest& nest, bool turned) : bytes(nest.element_bytes[0]) {
    const std::size_t left = turned ? 2 : 1;
    const std::size_t right = 3 - left;
    batch.data = {nest.data[0], nest.data[left], nest.data[right]};
    for (const Loop& loop : nest.active()) {
      const auto& stride = loop.stride;
      if (is_tap(loop)) {
        taps.add({loop.extent, {stride[left], stride[right]}});
      } else if (stride[left] == 0) {
        columns.add({loop.extent, {stride[0], stride[right]}});
      } else if (stride[right] == 0) {
        rows.add({loop.extent, {stride[0], stride[left]}});
      } else {
        batch.add({loop.extent, {stride[0], stride[left], stride[right]}});
      }
    }
  }

  template <class Visit>
  void for_each_matrix(const Visit& visit) const {
    for_each_point(batch.active(), 3, batch.data, visit);
  }

  Index bytes;
  /// Out, left and right.
  BasicNest<3> batch;
  /// Out and left.
  Side rows;
  /// Out and right.
  Side columns;
  /// Left and right.
  Side taps;
};

}  // namespace pleat::detail
