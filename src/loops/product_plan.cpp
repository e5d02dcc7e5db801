// Each tile estimates its cycles for one matrix, on a core that starts two multiplications and two
// loads a cycle. The least wins.

#include "loops/product_plan.hpp"

#include <limits>

#include "loops/unrolled_folds.hpp"

namespace pleat::detail {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

double real(Index count) { return static_cast<double>(count); }

class ProductCosts {
 public:
  ProductCosts(const MatrixProduct& product, Index vector_bytes)
      : p_(product),
        bytes_(product.bytes),
        lanes_(std::max<Index>(vector_bytes / bytes_, 1)),
        column_(product.columns.inner()),
        tap_(product.taps.inner()),
        stretch_(stretch_of(product.columns, bytes_, lanes_)),
        taps_(real(product.taps.count)) {}

  Loading packing() const {
    if (column_.extent > 2 && column_.stride[1] == bytes_ &&
        (4 * column_.extent >= lanes_ || !has_dense_taps()))
      return Loading::dense;
    if (column_.extent > 3 && column_.stride[1] == 2 * bytes_) return Loading::stepped;
    return has_dense_taps() ? Loading::transposed : Loading::one_by_one;
  }

  double wide(Loading loading) const {
    if (p_.rows.count < 2 || p_.columns.count < 2 || p_.rows.count * p_.columns.count < 9)
      return never;
    // Long sums for a few results are faster with the lanes along the taps.
    if (std::max(p_.rows.count, p_.columns.count) <= 4 && p_.taps.count >= 256) return never;
    const bool in_place = loading == Loading::in_place;
    if (in_place && (column_.stride[1] != bytes_ || stretch_.length < lanes_)) return never;
    const double spared = stray_columns(p_, loading, lanes_) != 0 ? 0.5 : 0;
    const double vectors = in_place ? windows() : real(ceil_div(p_.columns.count, lanes_)) - spared;
    const double runs = real(p_.columns.count / column_.extent);
    const double pieces = column_.extent % lanes_ == 0 ? vectors : vectors + runs - 1;
    // No tile has three rows.
    const double rows = real(p_.rows.count == 3 ? 4 : p_.rows.count);
    const double sums = vectors * taps_ * std::max(rows / 2 * (vectors == 1 ? 1.2 : 1), 2.0);
    const double stores = column_.stride[0] == bytes_ ? 1.5 * pieces : 1.5 * real(p_.columns.count);
    const double passes = real(ceil_div(p_.taps.count, max_tile_depth));
    return sums * (in_place ? in_place_slowdown() : 1) + taps_ * packing(loading, vectors, pieces) +
           rows * passes * (stores + vectors + 4) + 60;
  }

  double small() const {
    const bool is_plain = p_.rows.nest.depth == 1 && p_.columns.nest.depth == 1 &&
                          p_.taps.nest.depth == 1 && column_.stride == Offsets{bytes_, bytes_};
    if (!is_plain || column_.extent > lanes_ || p_.taps.count > 32) return never;
    return real(ceil_div(p_.rows.count, Index{4})) * (2.5 * taps_ + 5);
  }

  double tiny() const {
    if (p_.batch.depth == 0 || p_.batch.loops[p_.batch.depth - 1].extent < 16 ||
        p_.rows.nest.depth > 1 || p_.columns.nest.depth != 1 || p_.taps.nest.depth != 1)
      return never;
    const Side::Loop row = p_.rows.inner();
    const auto is_dense = [&](Index count, Index step, Index lines, Index pitch) {
      return count * lines <= lanes_ && step == bytes_ && (lines == 1 || pitch == count * bytes_);
    };
    const auto fits = [&](const Side::Loop& a, std::size_t j, const Side::Loop& b, std::size_t k) {
      return is_dense(a.extent, a.stride[j], b.extent, b.stride[k]) ||
             is_dense(b.extent, b.stride[k], a.extent, a.stride[j]);
    };
    const bool suits = is_dense(column_.extent, column_.stride[0], row.extent, row.stride[0]) &&
                       fits(tap_, 0, row, 1) && fits(tap_, 1, column_, 1);
    return suits ? taps_ + 2 : never;
  }

  double dot() const {
    const bool is_stepped = tap_.stride[1] == 2 * bytes_;
    if (tap_.stride[0] != bytes_ || (tap_.stride[1] != bytes_ && !is_stepped) || tap_.extent < 4 ||
        p_.columns.count < std::max<Index>(p_.rows.count, 3))
      return never;
    // Without rows to share them, a long dense row of results is better in the lanes.
    if (p_.rows.count < 3 && is_dense_or_stepped(column_) &&
        column_.extent > std::min(tap_.extent, 2 * lanes_))
      return never;
    const double vectors = taps_ / real(tap_.extent) * real(ceil_div(tap_.extent, lanes_));
    const bool is_square = p_.rows.count >= 3 && !is_stepped;
    const double results = is_square
                               ? real(round_up(p_.rows.count, 4) * round_up(p_.columns.count, 4))
                               : real(p_.rows.count * p_.columns.count);
    return results * (vectors * (is_square ? 0.7 : is_stepped ? 2 : 1.1) + 4);
  }

  double stencil() const {
    if (p_.rows.count > 2 || p_.columns.nest.depth < 2 || !is_dense_or_stepped(column_) ||
        p_.taps.count < 2 || p_.taps.count > max_tile_depth || column_.extent < 3 ||
        p_.columns.inner(1).extent < 4)
      return never;
    // Long rows under a few taps are as fast one at a time, and that reads memory in order.
    const Index pitch = magnitude(p_.columns.inner(1).stride[1]);
    const bool shares_loads = std::ranges::any_of(
        p_.taps.nest.active(),
        [&](const Side::Loop& tap) { return magnitude(tap.stride[1]) == pitch; });
    const bool suits_rows = column_.stride[1] == bytes_ ? !shares_loads || p_.taps.count <= 9
                                                        : p_.taps.count <= most_stepped_taps;
    if (column_.extent >= 8 * lanes_ && suits_rows) return never;
    const double vectors =
        real(p_.columns.count / column_.extent * ceil_div(column_.extent, lanes_));
    return real(p_.rows.count) * vectors * (taps_ * (column_.stride[1] == bytes_ ? 0.6 : 2) + 1);
  }

 private:
  bool has_dense_taps() const { return tap_.stride[1] == bytes_ && tap_.extent * bytes_ >= 16; }

  bool is_dense_or_stepped(const Side::Loop& loop) const {
    return loop.stride[0] == bytes_ && (loop.stride[1] == bytes_ || loop.stride[1] == 2 * bytes_);
  }

  /// The vectors that cover the columns where they lie. One may bridge the gap between two runs.
  double windows() const {
    const Index by_runs = stretch_.count / column_.extent * ceil_div(column_.extent, lanes_);
    return real(p_.columns.count / stretch_.count *
                std::min(by_runs, ceil_div(stretch_.length, lanes_)));
  }

  /// Taps far apart defeat the prefetcher, and a power of two apart they evict one another.
  double in_place_slowdown() const {
    const Index apart = magnitude(tap_.stride[1]);
    return apart <= 256 ? 1 : apart % 1024 == 0 ? 1.5 : 1.15;
  }

  double packing(Loading loading, double vectors, double pieces) const {
    switch (loading) {
      case Loading::in_place:
        return 0;
      case Loading::dense:
        return 2 * pieces;
      case Loading::stepped:
        return 3 * pieces;
      case Loading::transposed:
        return 0.3 * vectors * real(lanes_);
      case Loading::one_by_one:
        break;
    }
    return vectors * real(lanes_);
  }

  const MatrixProduct& p_;
  Index bytes_;
  Index lanes_;
  Side::Loop column_;
  Side::Loop tap_;
  Stretch stretch_;
  double taps_;
};

}  // namespace

Index stray_columns(const MatrixProduct& product, Loading loading, Index lanes) {
  const Index rest = product.columns.count % lanes;
  if (loading == Loading::in_place || product.columns.count < lanes ||
      rest > std::min(lanes / 4, product.columns.inner().extent) ||
      product.taps.count < 8 * lanes || product.rows.count < 4 * wide_tile_rows)
    return 0;
  Index dense = product.bytes;
  for (std::size_t out = 0; out != product.taps.nest.depth; ++out) {
    if (product.taps.inner(out).stride[0] != dense) return 0;
    dense *= product.taps.inner(out).extent;
  }
  return rest;
}

Stretch stretch_of(const Side& columns, Index element_bytes, Index lanes) {
  if (columns.inner().stride[1] != element_bytes) return {1, 1};
  Stretch stretch{1, 1};
  for (std::size_t out = 0; out != columns.nest.depth; ++out) {
    const Side::Loop loop = columns.inner(out);
    const Index pitch = loop.stride[1] / element_bytes;
    if (pitch < stretch.length || pitch >= stretch.length + lanes ||
        loop.stride[1] % element_bytes != 0)
      break;
    stretch = {stretch.count * loop.extent, stretch.length + (loop.extent - 1) * pitch};
  }
  return stretch;
}

ProductPlan plan_product(const Nest& nest, Index vector_bytes) {
  ProductPlan best{};
  double least = never;
  for (const bool turned : {false, true}) {
    const MatrixProduct product(nest, turned);
    const ProductCosts costs(product, vector_bytes);
    const auto consider = [&](double cycles, ProductTile tile, Loading loading = {}) {
      if (cycles >= least) return;
      least = cycles;
      const Index line = product.taps.inner().extent * product.bytes;
      best = {tile, turned, loading, tile == ProductTile::dot && 2 * line <= vector_bytes};
    };
    consider(costs.small(), ProductTile::small);
    consider(costs.tiny(), ProductTile::tiny);
    consider(costs.stencil(), ProductTile::stencil);
    consider(costs.dot(), ProductTile::dot);
    for (const Loading loading : {Loading::in_place, costs.packing()})
      consider(costs.wide(loading), ProductTile::wide, loading);
  }
  return best;
}

}  // namespace pleat::detail
