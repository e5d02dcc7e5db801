#pragma once

// The reference: every operation computes each element on its own, straight from the definition.
// It has pleat's names, so one generic lambda can run on both.

#include <functional>
#include <pleat/geometry/border.hpp>
#include <pleat/geometry/window.hpp>
#include <vector>

namespace reference {

using pleat::Index;
using List = std::vector<Index>;

struct Array {
  Array(double value) : values{value} {}
  Array(List extents, const std::function<double(const List&)>& element);

  Index rank() const { return static_cast<Index>(sizes.size()); }
  std::size_t axis(Index dim) const {
    return static_cast<std::size_t>(dim < 0 ? dim + rank() : dim);
  }
  Index size(Index dim) const { return sizes[axis(dim)]; }
  /// The index may have extra leading entries, and any value where the extent is 1.
  double at(const List& index) const;

  Array expand(const List& extents) const;
  Array slice(Index dim, Index start, Index stop, Index step) const;
  Array narrow(Index dim, Index start, Index length) const {
    return slice(dim, start, start + length, 1);
  }
  Array transpose(Index a, Index b) const;
  Array flip(Index dim) const;
  Array diagonal(Index offset, Index a, Index b) const;
  Array unfold(Index dim, Index size, Index step) const;
  Array reshape(const List& extents) const;
  Array unsqueeze(Index dim) const;
  Array sum(const List& dims, bool keep = false) const;
  Array amax(const List& dims, bool keep = false) const;
  Array cumsum(Index dim) const;

  List sizes;
  std::vector<double> values;
};

Array operator+(const Array& a, const Array& b);
Array operator-(const Array& a, const Array& b);
Array operator*(const Array& a, const Array& b);
Array relu(const Array& a);
Array cat(Index dim, const Array& a, const Array& b);
Array pad(const Array& a, Index dim, Index before, Index after, double value = 0);
Array pad(const Array& a, Index dim, Index before, Index after, pleat::border mode);
Array matmul(const Array& a, const Array& b);

struct Slide {
  Index kernel;
  Index stride;
  Index padding;
  Index dilation;
  Index blocks;
};

enum class Merge : std::uint8_t { sum, mean, max, min };

Array windows(const Array& a, const std::vector<Slide>& slides);
Array merge_windows(const Array& a, const List& spatial, const std::vector<Slide>& slides,
                    Merge how);
Array im2col(const Array& a, const std::vector<Slide>& slides);
Array col2im(const Array& a, const List& spatial, const std::vector<Slide>& slides, Merge how);

/// The window on the last `K` of `sizes`.
template <std::size_t K>
std::vector<Slide> slides_of(const pleat::Window<K>& w, const List& sizes) {
  std::vector<Slide> slides;
  for (std::size_t k = 0; k != K; ++k) {
    const Index padded = sizes[sizes.size() - K + k] + w.padding[k] +
                         (w.padding_after.given ? w.padding_after : w.padding)[k];
    const Index fitting = (padded - w.dilation[k] * (w.kernel[k] - 1) - 1) / w.stride[k] + 1;
    slides.push_back({w.kernel[k], w.stride[k], w.padding[k], w.dilation[k],
                      w.blocks.given ? w.blocks[k] : fitting});
  }
  return slides;
}

}  // namespace reference
