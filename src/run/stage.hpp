#pragma once

#include <optional>
#include <pleat/graph/node.hpp>

#include "run/tiling.hpp"
#include "support/function_ref.hpp"
#include "support/identity.hpp"

namespace pleat::detail {

class Stage;
class Worker;
struct Body;

/// The stage that a call adds.
struct Result {
  Identity identity;
  Extents sizes;
};

struct Input {
  const Stage* stage;
  /// The consumer reads it from a buffer, rather than have it write the destination.
  bool buffered;
  /// For a consumer without a body: its neighbouring regions read some of the same values.
  bool is_read_again = false;
};

/// An array that is computed on demand, one box at a time. Stages are immutable, and live in the
/// arena of a `Pipeline`, which runs no destructors.
class Stage {
 public:
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// Writes the values of `region`, which is not empty.
  virtual void fill(Worker& worker, const Region& region, const Placement& to) const = 0;

  /// The box of input number `input` that filling `region` may read.
  virtual Region footprint(std::size_t input, const Region& region) const = 0;

  /// Where the values of `region` lie already, if the stage would only copy them from there.
  /// A steady stage must call `Worker::confine` as in `fill`.
  virtual std::optional<Placement> find(const Worker& /*worker*/, const Region& /*region*/) const {
    return std::nullopt;
  }

  /// A large box within `region` that `find` would give. It may be empty.
  virtual Region part_in_place(const Worker& /*worker*/, const Region& /*region*/) const {
    return Region::none();
  }

  using PieceVisitor = FunctionRef<void(const Region&)>;
  using NestVisitor = FunctionRef<void(const Body&, const Region& loops)>;

  /// Visits boxes that hold all of an input that affects `region`. They may be finer than
  /// `footprint`.
  virtual void for_each_piece(std::size_t input, const Region& region, PieceVisitor visit) const {
    visit(footprint(input, region));
  }

  /// For a stage with a `body`: visits nests that together make just the reads of `region`.
  virtual void for_each_nest(const Region& /*region*/, NestVisitor /*visit*/) const {}

  /// What `Worker::scratch` must provide, when a tile buffer holds `capacity` bytes.
  virtual Index scratch_bytes(Index /*capacity*/) const { return 0; }

  virtual double bytes_written(const Region& region) const {
    return static_cast<double>(region.volume()) * static_cast<double>(element_bytes);
  }

  const char* name;
  Identity identity;
  Extents sizes;
  Index element_bytes;
  std::span<const Input> inputs;
  /// The kernel and its reads of memory, if the stage has any.
  const Body* body = nullptr;
  /// Set if the stage only stands for memory, which can be read in place.
  const Placement* memory = nullptr;
  /// It only runs its body, so each of its footprints is affine.
  bool is_nest = false;
  /// For a region that has moved, it makes the same calls with moved addresses, as long as what it
  /// has passed to `Worker::confine` holds.
  bool is_steady = false;
  /// A small region may read both ends of an array, by way of its inputs.
  bool may_wrap = false;
  /// If it joins parts along an axis: where each starts, and where the last ends.
  Extents part_starts;
  std::size_t joined_axis = 0;
  Grain grain;
  /// The stage can only fill regions that start at 0 on these axes, and reads all before them.
  AxisSet indivisible = 0;
  /// How many input elements each element takes.
  double reads = 1;
  /// Its own operations for each element.
  double cost = 1;
  /// It folds many values into each, so it should not be computed twice.
  bool costly = false;
  bool holds_costly = false;
  /// Why it does arithmetic of its own without vectors, if it does.
  const char* lane_by_lane = nullptr;
  /// Why it has to be stored whole, if it does.
  const char* must_store = nullptr;
  /// The bytes of the largest array in memory that it or an input reads.
  Index largest_read = 0;
  /// The length of the longest chain of inputs.
  std::size_t height = 0;
  /// The stack that `fill` holds while an input is filled, as a multiple of a plain stage's.
  std::size_t frames = 1;

 protected:
  Stage(const char* what, Result result, Index bytes)
      : name(what), identity(result.identity), sizes(result.sizes), element_bytes(bytes) {}
  ~Stage() = default;

  /// Call it once `reads` and `costly` are set.
  void set_inputs(std::span<const Input> all) {
    inputs = all;
    holds_costly = costly;
    for (const Input& input : all) {
      holds_costly = holds_costly || input.stage->holds_costly;
      largest_read = std::max(largest_read, input.stage->largest_read);
      height = std::max(height, input.stage->height + 1);
    }
    cost = reads;
  }
};

}  // namespace pleat::detail
