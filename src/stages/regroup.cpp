// The stage behind a reshape that no split of the loops makes affine. Each of its axes is a run of
// its input's, and a range of such an axis is a few boxes of the input.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class RegroupStage final : public Stage {
 public:
  RegroupStage(Pipeline& pipeline, const Stage& input, Extents groups)
      : Stage("reshape", {fresh_identity(), pipeline.keep(groups)}, input.element_bytes),
        input_{&input, false} {
    match_axes(sizes, input.sizes, owner_);
    Axes run = filled<max_axes>(1);
    for (std::size_t axis = input.sizes.size(); axis-- != 0;) {
      const std::size_t group = owner_[axis];
      weight_[axis] = run[group];
      run[group] *= input.sizes[axis];
      const Index wanted = std::min(input.grain.extent[axis], input.sizes[axis]);
      if (wanted > 1) grain.want(group, wanted * weight_[axis]);
      if (contains(input.grain.whole, axis)) grain.want(group, run[group]);
    }
    set_inputs({&input_, 1});
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Extents fine = input_.stage->sizes;
    Piece piece{region, to, Region{fine.size()}, refine(to, sizes, fine)};
    cut(piece, 0, to.data, 0, 0, [&] { worker.fill(*input_.stage, piece.box, piece.to); });
  }

  /// The values are in place if each run of axes steps evenly through the input's memory.
  std::optional<Placement> find(const Worker& worker, const Region& region) const override {
    const Region box = footprint(0, region);
    const std::optional<Placement> from = worker.find(*input_.stage, box);
    if (!from) return from;
    Placement found{from->data, {}, false, from->is_cold};
    Axes skipped = region.origin;
    for (std::size_t axis = box.rank; axis-- != 0;) {
      const std::size_t group = owner_[axis];
      skipped[group] -= box.origin[axis] * weight_[axis];
      if (box.extent[axis] == 1) continue;
      if (weight_[axis] == 1) found.stride[group] = from->stride[axis];
      if (from->stride[axis] != wrapping_mul_add(weight_[axis], found.stride[group], 0))
        return std::nullopt;
    }
    for (std::size_t group = 0; group != region.rank; ++group)
      found.data = advance(found.data, skipped[group], found.stride[group]);
    return found;
  }

  void for_each_piece(std::size_t /*input*/, const Region& region,
                      PieceVisitor visit) const override {
    const Placement nowhere;
    Piece piece{region, nowhere, Region{input_.stage->sizes.size()}, {}};
    cut(piece, 0, 0, 0, 0, [&] { visit(piece.box); });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    Region needed = Region::whole(input_.stage->sizes);
    AxisSet spread = 0;
    for (std::size_t axis = 0; axis != needed.rank; ++axis) {
      const std::size_t group = owner_[axis];
      if (contains(spread, group)) continue;
      const Index first = region.origin[group] / weight_[axis] % needed.extent[axis];
      const Index last = (region.end(group) - 1) / weight_[axis] % needed.extent[axis];
      needed.set(axis, first, last + 1);
      if (first != last) spread |= axis_bit(group);
    }
    return needed;
  }

 private:
  struct Piece {
    const Region& wanted;
    const Placement& wanted_at;
    Region box;
    Placement to;
  };

  /// Covers positions `[first, end)` of the run of axes from `axis` on, where the first lies at
  /// `data`.
  void cut(Piece& piece, std::size_t axis, Address data, Index first, Index end,
           const auto& use) const {
    if (axis == piece.box.rank) {
      piece.to.data = data;
      return use();
    }
    if (axis == 0 || owner_[axis] != owner_[axis - 1]) {
      first = piece.wanted.origin[owner_[axis]];
      end = piece.wanted.end(owner_[axis]);
    }
    const Index weight = weight_[axis];
    for (Index at = first; at != end;) {
      const Index index = at / weight;
      const Index within = at % weight;
      const Index whole = within == 0 ? (end - at) / weight : 0;
      const Index taken = whole != 0 ? whole * weight : std::min(weight - within, end - at);
      piece.box.set(axis, index, index + std::max<Index>(whole, 1));
      cut(piece, axis + 1, advance(data, at - first, piece.wanted_at.stride[owner_[axis]]), within,
          whole != 0 ? weight : within + taken, use);
      at += taken;
    }
  }

  Input input_;
  std::array<std::size_t, max_axes> owner_{};
  /// The step in the group's coordinate of each axis of the input.
  Axes weight_{};
};

}  // namespace

bool match_axes(Extents coarse, Extents fine, std::span<std::size_t> owners) {
  std::size_t next = 0;
  Index left = 1;
  for (std::size_t axis = 0; axis != fine.size(); ++axis) {
    while (left == 1 && fine[axis] != 1) left = coarse[next++];
    if (left % fine[axis] != 0) return false;
    left /= fine[axis];
    owners[axis] = next == 0 ? 0 : next - 1;
  }
  return !coarse.empty() || fine.empty();
}

Placement refine(const Placement& to, Extents coarse, Extents fine) {
  std::array<std::size_t, max_axes> owners{};
  match_axes(coarse, fine, owners);
  Placement refined{to.data, {}, to.stream, to.is_cold};
  Axes next = to.stride;
  for (std::size_t axis = fine.size(); axis-- != 0;) {
    refined.stride[axis] = next[owners[axis]];
    next[owners[axis]] = wrapping_mul_add(next[owners[axis]], fine[axis], 0);
  }
  return refined;
}

const Stage& regrouped_stage(Pipeline& pipeline, const Source& source, Extents sizes) {
  const Stage& stage = refined_stage(pipeline, source);
  return std::ranges::equal(stage.sizes, sizes)
             ? stage
             : pipeline.make<RegroupStage>(pipeline, stage, sizes);
}

}  // namespace pleat::detail
