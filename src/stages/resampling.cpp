#include "stages/resampling.hpp"

#include "stages/tile_input.hpp"

namespace pleat::detail {
namespace {

/// The last two axes of `region`.
PlaneBox plane_of(const Region& region, const Placement& at) {
  const std::size_t rows = region.rank - 2;
  return {at.data,
          {region.origin[rows], region.origin[rows + 1]},
          {region.extent[rows], region.extent[rows + 1]},
          {at.stride[rows], at.stride[rows + 1]}};
}

bool has_dense_rows(const Region& region, const Placement& at, Index element_bytes) {
  return at.stride[region.rank - 1] == element_bytes || region.extent[region.rank - 1] == 1;
}

/// Where `region` lies in dense rows: where it is, or else in `buffer`.
Placement in_dense_rows(Worker& worker, const Stage& stage, const Region& region, Address buffer) {
  const Placement room = Placement::dense(buffer, region, stage.element_bytes);
  const Placement there = find_or_fill(worker, stage, region, room);
  if (has_dense_rows(region, there, stage.element_bytes)) return there;
  worker.copy(region, room, there, stage.element_bytes);
  return room;
}

/// Has `write` fill dense rows, which end up at `to`.
void write_dense_rows(Worker& worker, const Region& region, const Placement& to,
                      Index element_bytes, Address buffer,
                      FunctionRef<void(const Placement&)> write) {
  if (has_dense_rows(region, to, element_bytes)) return write(to);
  const Placement room = Placement::dense(buffer, region, element_bytes);
  write(room);
  worker.copy(region, to, room, element_bytes);
}

/// Of one buffer. A pass with little room still takes a few rows at a time.
Index resampled_elements(Index capacity, Index element_bytes) {
  return std::max<Index>(capacity / 2, Index{8} << 10U) / element_bytes;
}

class ResizeStage final : public Stage {
 public:
  ResizeStage(Pipeline& pipeline, const Stage& input, ElementType type, bool aligns_corners,
              Result result)
      : Stage("interpolate", pipeline.keep(result), type.bytes),
        input_{&input, false},
        rows_(sizes.size() - 2),
        axes_{Rescaling(input.sizes[rows_], sizes[rows_], aligns_corners),
              Rescaling(input.sizes[rows_ + 1], sizes[rows_ + 1], aligns_corners)},
        type_(type) {
    for (std::size_t axis = 0; axis != rows_; ++axis) {
      if (sizes[axis] <= most_resized_channels) grain.want(axis, sizes[axis]);
    }
    // Each tile works out its columns anew, and a lazy input its edges.
    grain.want(rows_, 32);
    grain.want(rows_ + 1, 1024);
    frames = 2;
    reads = 4;
    set_inputs({&input_, 1});
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Index room = resampled_elements(worker.capacity(), element_bytes);
    const Region all_read = footprint(0, region);
    const std::optional<Placement> memory =
        worker.in_memory(*input_.stage) ? worker.find(*input_.stage, all_read) : std::nullopt;
    for (std::size_t axis = 0; memory && axis != rows_; ++axis) {
      if (holds_channels(region, axis, *memory) && holds_channels(region, axis, to))
        return fill_channels(worker, region, axis, to, *memory);
    }
    const bool reads_in_place = memory && has_dense_rows(all_read, *memory, element_bytes);
    const bool writes_in_place = has_dense_rows(region, to, element_bytes);
    const auto fits = [&](const Axes& tile) {
      const Axes read = reach_of(tile);
      return std::max(tile[rows_ + 1], read[rows_ + 1]) <= widest_resize &&
             (reads_in_place || volume({read.data(), region.rank}) <= room) &&
             (writes_in_place || volume({tile.data(), region.rank}) <= room);
    };
    const Axes tile =
        choose_tile({region.extents(), region.rank, grain, to.stride, Index{1} << 18U}, fits);
    const Address workspace = worker.scratch();
    const Address source = advance(workspace, 1, workspace_bytes());
    const Address target = advance(source, 1, tile_buffer_bytes(*input_.stage, room));
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      const Region read = footprint(0, part);
      const Placement from = in_dense_rows(worker, *input_.stage, read, source);
      write_dense_rows(
          worker, part, to.of(part, region), element_bytes, target, [&](const Placement& at) {
            worker.perform([=, this] { resize_planes(part, at, read, from, 1, workspace); });
          });
    });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    Region read = region;
    for (std::size_t k = 0; k != 2; ++k) {
      const std::size_t axis = rows_ + k;
      read.set(axis, axes_[k].at(region.origin[axis]).lower,
               axes_[k].at(region.end(axis) - 1).upper + 1);
    }
    return read;
  }

  Index scratch_bytes(Index capacity) const override {
    const Index room = resampled_elements(capacity, element_bytes);
    return workspace_bytes() + tile_buffer_bytes(*input_.stage, room) +
           tile_buffer_bytes(*this, room);
  }

 private:
  Index workspace_bytes() const {
    return resize_workspace_bytes(std::max(sizes.back(), input_.stage->sizes.back()));
  }

  Axes reach_of(Axes tile) const {
    for (std::size_t k = 0; k != 2; ++k) tile[rows_ + k] = axes_[k].reach(tile[rows_ + k]);
    return tile;
  }

  /// Whether the elements along `axis` lie side by side in each column, and leave no gap.
  bool holds_channels(const Region& region, std::size_t axis, const Placement& at) const {
    const Index channels = region.extent[axis];
    return channels > 1 && channels <= most_resized_channels && at.stride[axis] == element_bytes &&
           at.stride[rows_ + 1] == channels * element_bytes;
  }

  /// Takes the channels along `axis` together, as one row, from where they lie.
  void fill_channels(Worker& worker, const Region& region, std::size_t axis, const Placement& to,
                     const Placement& from) const {
    const Index channels = region.extent[axis];
    const Region first = region.with(axis, region.origin[axis], region.origin[axis] + 1);
    const Axes tile = choose_tile(
        {first.extents(), first.rank, grain, to.stride, Index{1} << 18U}, [&](const Axes& t) {
          return std::max(t[rows_ + 1], reach_of(t)[rows_ + 1]) <= widest_resize / channels;
        });
    worker.remark({channels, " channels lie side by side"});
    worker.for_each(first, Tiles(first, tile), [&](const Region& part) {
      const Region read = footprint(0, part);
      worker.perform([=, this, at = to.of(part, region),
                      there = from.of(read, footprint(0, region)), workspace = worker.scratch()] {
        resize_planes(part, at, read, there, channels, workspace);
      });
    });
  }

  void resize_planes(const Region& part, const Placement& to, const Region& read,
                     const Placement& from, Index channels, Address workspace) const {
    BasicNest<2> planes{2, 0, {to.data, from.data}, {}, {}};
    for (std::size_t axis = 0; axis != rows_; ++axis)
      planes.add({part.extent[axis], {to.stride[axis], from.stride[axis]}});
    for_each_point(planes.active(), 2, planes.data, [&](const auto& at) {
      resize_plane(plane_of(part, {at[0], to.stride}), plane_of(read, {at[1], from.stride}), axes_,
                   channels, type_, workspace);
    });
  }

  Input input_;
  /// The first of the two axes.
  std::size_t rows_;
  std::array<Rescaling, 2> axes_;
  ElementType type_;
};

class WarpStage final : public Stage {
 public:
  WarpStage(Pipeline& pipeline, const Source& pictures, const std::array<const Source*, 2>& points,
            const Warp& warp, Result result)
      : Stage("grid_sample", pipeline.keep(result), warp.type.bytes),
        inputs_{{{&stored_stage(pipeline, pictures, "it is read in the order of the grid"), false},
                 {&stage_of(pipeline, *points[0]), false},
                 {&stage_of(pipeline, *points[1]), false}}},
        warp_(warp) {
    grain.want(1, 16);
    grain.want(3, 256);
    reads = 16;
    set_inputs(inputs_);
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Index room = points_a_tile(worker.capacity());
    const Axes tile =
        choose_tile({region.extents(), region.rank, grain, to.stride, room},
                    [&](const Axes& t) { return volume({t.data(), region.rank}) <= room; });
    const Index point_bytes = tile_buffer_bytes(*inputs_[1].stage, room);
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      const Region read = footprint(0, part);
      const Region grid = footprint(1, part);
      const Placement pictures = *worker.find(*inputs_[0].stage, read);
      const Placement x = in_dense_rows(worker, *inputs_[1].stage, grid, worker.scratch());
      const Placement y =
          in_dense_rows(worker, *inputs_[2].stage, grid, advance(worker.scratch(), 1, point_bytes));
      const auto write = [&](const Placement& at) {
        for (Index n = 0; n != part.extent[0]; ++n) {
          const auto plane = [n](const Region& box, const Placement& of) {
            return plane_of(box, {advance(of.data, n, of.stride[0]), of.stride});
          };
          const WarpRows rows{plane(part, at),       {plane(grid, x), plane(grid, y)},
                              plane(read, pictures), part.extent[1],
                              at.stride[1],          pictures.stride[1]};
          worker.perform([rows, warp = warp_] { warp_rows(rows, warp); });
        }
      };
      write_dense_rows(worker, part, to.of(part, region), element_bytes,
                       advance(worker.scratch(), 2, point_bytes), write);
    });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    if (input != 0) return region.with(1, 0, 1);
    const Extents whole = inputs_[0].stage->sizes;
    return region.with(2, 0, whole[2]).with(3, 0, whole[3]);
  }

  Index scratch_bytes(Index capacity) const override {
    const Index room = points_a_tile(capacity);
    return 2 * tile_buffer_bytes(*inputs_[1].stage, room) + tile_buffer_bytes(*this, room);
  }

 private:
  Index points_a_tile(Index capacity) const {
    return resampled_elements(capacity / 2, inputs_[1].stage->element_bytes);
  }

  std::array<Input, 3> inputs_;
  /// Its fill belongs to the expression, which outlives its stages.
  Warp warp_;
};

}  // namespace

const Source& add_resize(Pipeline& pipeline, const Source& input, ElementType type,
                         bool aligns_corners, Result result) {
  if (volume(result.sizes) == 0) return pipeline.empty(type.bytes, result.sizes);
  return pipeline.source(
      pipeline.make<ResizeStage>(pipeline, stage_of(pipeline, input), type, aligns_corners, result),
      result.sizes);
}

const Source& add_warp(Pipeline& pipeline, const Source& pictures,
                       const std::array<const Source*, 2>& points, const Warp& warp,
                       Result result) {
  if (volume(result.sizes) == 0) return pipeline.empty(warp.type.bytes, result.sizes);
  return pipeline.source(pipeline.make<WarpStage>(pipeline, pictures, points, warp, result),
                         result.sizes);
}

}  // namespace pleat::detail
