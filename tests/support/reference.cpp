#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace reference {
namespace {

Index count_of(const List& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Index{1}, std::multiplies{});
}

void for_each_index(const List& sizes, const std::function<void(const List&)>& visit) {
  List index(sizes.size());
  for (Index left = count_of(sizes); left != 0; --left) {
    visit(index);
    for (std::size_t axis = sizes.size(); axis-- != 0 && ++index[axis] == sizes[axis];)
      index[axis] = 0;
  }
}

std::size_t position(const List& sizes, const List& index) {
  Index flat = 0;
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    flat = flat * sizes[axis] + (sizes[axis] == 1 ? 0 : index[index.size() - sizes.size() + axis]);
  }
  return static_cast<std::size_t>(flat);
}

List with(List list, std::size_t axis, Index value) {
  list[axis] = value;
  return list;
}

Array zip(const Array& a, const Array& b, const std::function<double(double, double)>& combine) {
  List sizes = a.rank() > b.rank() ? a.sizes : b.sizes;
  const List& other = a.rank() > b.rank() ? b.sizes : a.sizes;
  std::transform(other.rbegin(), other.rend(), sizes.rbegin(), sizes.rbegin(),
                 [](Index x, Index y) { return y == 1 ? x : y; });
  return {sizes, [&](const List& i) { return combine(a.at(i), b.at(i)); }};
}

Array reduce(const Array& a, const List& dims, bool keep, double start,
             const std::function<double(double, double)>& combine) {
  List kept = a.sizes;
  for (const Index dim : dims) kept[a.axis(dim)] = -1;
  List dropped = kept;
  std::erase(dropped, -1);
  std::ranges::replace(kept, -1, 1);
  Array result(kept, [start](const List&) { return start; });
  for_each_index(a.sizes, [&](const List& i) {
    double& total = result.values[position(kept, i)];
    total = combine(total, a.at(i));
  });
  return keep ? result : result.reshape(dropped);
}

/// The cell that a tap lies on, in place of the blocks and taps at the end of `index`; false if
/// outside.
bool find_cell(List& index, const List& sizes, const std::vector<Slide>& slides) {
  const std::size_t lead = sizes.size() - slides.size();
  bool inside = true;
  for (std::size_t k = 0; k != slides.size(); ++k) {
    Index& cell = index[lead + k];
    cell =
        cell * slides[k].stride + index[sizes.size() + k] * slides[k].dilation - slides[k].padding;
    inside = inside && cell >= 0 && cell < sizes[lead + k];
  }
  index.resize(sizes.size());
  return inside;
}

Array swap_groups(Array a, Index count) {
  for (Index k = 1; k <= count; ++k) a = a.transpose(-k, -k - count);
  return a;
}

}  // namespace

Array::Array(List extents, const std::function<double(const List&)>& element)
    : sizes(std::move(extents)) {
  for_each_index(sizes, [&](const List& i) { values.push_back(element(i)); });
}

double Array::at(const List& index) const { return values.at(position(sizes, index)); }

Array Array::expand(const List& extents) const {
  return {extents, [&](const List& i) { return at(i); }};
}

Array Array::slice(Index dim, Index start, Index stop, Index step) const {
  const std::size_t a = axis(dim);
  return {with(sizes, a, (stop - start + step - 1) / step),
          [&](const List& i) { return at(with(i, a, start + i[a] * step)); }};
}

Array Array::transpose(Index a, Index b) const {
  const auto swapped = [&](List list) {
    std::swap(list[axis(a)], list[axis(b)]);
    return list;
  };
  return {swapped(sizes), [&](const List& i) { return at(swapped(i)); }};
}

Array Array::flip(Index dim) const {
  return {sizes,
          [&](const List& i) { return at(with(i, axis(dim), size(dim) - 1 - i[axis(dim)])); }};
}

Array Array::diagonal(Index offset, Index a, Index b) const {
  const Index row = std::max<Index>(-offset, 0);
  const Index column = std::max<Index>(offset, 0);
  List extents = with(with(sizes, axis(a), -1), axis(b), -1);
  std::erase(extents, -1);
  extents.push_back(std::max<Index>(std::min(size(a) - row, size(b) - column), 0));
  return {extents, [&](const List& i) {
            List index;
            for (std::size_t n = 0, next = 0; n != sizes.size(); ++n) {
              index.push_back(n == axis(a)   ? row + i.back()
                              : n == axis(b) ? column + i.back()
                                             : i[next++]);
            }
            return at(index);
          }};
}

Array Array::unfold(Index dim, Index size, Index step) const {
  const std::size_t a = axis(dim);
  List extents = with(sizes, a, (sizes[a] - size) / step + 1);
  extents.push_back(size);
  return {extents, [&](const List& i) {
            return at(with({i.begin(), i.end() - 1}, a, i[a] * step + i.back()));
          }};
}

Array Array::reshape(const List& extents) const {
  Array result = *this;
  result.sizes = extents;
  const auto unknown = std::ranges::find(result.sizes, -1);
  if (unknown != result.sizes.end()) *unknown = count_of(sizes) / -count_of(extents);
  return result;
}

Array Array::unsqueeze(Index dim) const {
  List extents = sizes;
  extents.insert(extents.begin() + (dim < 0 ? dim + rank() + 1 : dim), 1);
  return reshape(extents);
}

Array Array::sum(const List& dims, bool keep) const {
  return reduce(*this, dims, keep, 0, std::plus{});
}

Array Array::amax(const List& dims, bool keep) const {
  return reduce(*this, dims, keep, -std::numeric_limits<double>::infinity(),
                [](double x, double y) { return x > y || std::isnan(x) ? x : y; });
}

Array Array::cumsum(Index dim) const {
  Array result = *this;
  const std::size_t a = axis(dim);
  for_each_index(sizes, [&](const List& i) {
    if (i[a] != 0) result.values[position(sizes, i)] += result.at(with(i, a, i[a] - 1));
  });
  return result;
}

Array operator+(const Array& a, const Array& b) { return zip(a, b, std::plus{}); }
Array operator-(const Array& a, const Array& b) { return zip(a, b, std::minus{}); }
Array operator*(const Array& a, const Array& b) { return zip(a, b, std::multiplies{}); }

Array relu(const Array& a) {
  return zip(a, 0, [](double x, double zero) { return std::max(x, zero); });
}

Array cat(Index dim, const Array& a, const Array& b) {
  const std::size_t axis = a.axis(dim);
  const Index cut = a.size(dim);
  return {with(a.sizes, axis, cut + b.size(dim)), [&](const List& i) {
            return i[axis] < cut ? a.at(i) : b.at(with(i, axis, i[axis] - cut));
          }};
}

Array pad(const Array& a, Index dim, Index before, Index after, double value) {
  const std::size_t axis = a.axis(dim);
  return {with(a.sizes, axis, a.size(dim) + before + after), [&](const List& i) {
            const Index cell = i[axis] - before;
            return cell < 0 || cell >= a.size(dim) ? value : a.at(with(i, axis, cell));
          }};
}

Array pad(const Array& a, Index dim, Index before, Index after, pleat::border mode) {
  const std::size_t axis = a.axis(dim);
  const Index last = a.size(dim) - 1;
  return {with(a.sizes, axis, a.size(dim) + before + after), [&](const List& i) {
            const Index cell = i[axis] - before;
            if (mode == pleat::border::replicate)
              return a.at(with(i, axis, std::clamp<Index>(cell, 0, last)));
            if (mode == pleat::border::reflect)
              return a.at(with(i, axis, last - std::abs(last - std::abs(cell))));
            return a.at(with(i, axis, (cell + last + 1) % (last + 1)));
          }};
}

Array matmul(const Array& a, const Array& b) {
  return (a.unsqueeze(-1) * b.unsqueeze(-3)).sum({-2});
}

Array windows(const Array& a, const std::vector<Slide>& slides) {
  List sizes(a.sizes.begin(), a.sizes.end() - std::ssize(slides));
  for (const Slide& slide : slides) sizes.push_back(slide.blocks);
  for (const Slide& slide : slides) sizes.push_back(slide.kernel);
  return {sizes, [&](List i) { return find_cell(i, a.sizes, slides) ? a.at(i) : 0; }};
}

Array merge_windows(const Array& a, const List& spatial, const std::vector<Slide>& slides,
                    Merge how) {
  List sizes(a.sizes.begin(), a.sizes.end() - 2 * std::ssize(slides));
  sizes.insert(sizes.end(), spatial.begin(), spatial.end());
  std::vector<std::vector<double>> taps(static_cast<std::size_t>(count_of(sizes)));
  for_each_index(a.sizes, [&](const List& tap) {
    List cell = tap;
    if (find_cell(cell, sizes, slides)) taps[position(sizes, cell)].push_back(a.at(tap));
  });
  return {sizes, [&](const List& i) {
            const std::vector<double>& over = taps[position(sizes, i)];
            if (over.empty()) return 0.0;
            if (how == Merge::max) return std::ranges::max(over);
            if (how == Merge::min) return std::ranges::min(over);
            return std::accumulate(over.begin(), over.end(), 0.0) /
                   (how == Merge::mean ? static_cast<double>(over.size()) : 1);
          }};
}

Array im2col(const Array& a, const std::vector<Slide>& slides) {
  List sizes(a.sizes.begin(), a.sizes.end() - std::ssize(slides));
  sizes.push_back(1);
  for (const Slide& slide : slides) {
    sizes[sizes.size() - 2] *= slide.kernel;
    sizes.back() *= slide.blocks;
  }
  return swap_groups(windows(a, slides), std::ssize(slides)).reshape(sizes);
}

Array col2im(const Array& a, const List& spatial, const std::vector<Slide>& slides, Merge how) {
  List sizes(a.sizes.begin(), a.sizes.end() - 1);
  for (const Slide& slide : slides) sizes.back() /= slide.kernel;
  for (const Slide& slide : slides) sizes.push_back(slide.kernel);
  for (const Slide& slide : slides) sizes.push_back(slide.blocks);
  return merge_windows(swap_groups(a.reshape(sizes), std::ssize(slides)), spatial, slides, how);
}

}  // namespace reference
