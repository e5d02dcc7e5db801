#pragma once

#include "programs/program.hpp"

namespace testing {

/// Grows a program, and the reference's value of it.
class Chain {
 public:
  using Array = reference::Array;

  Chain(Random& random, Index most_elements) : random_(random), most_elements_(most_elements) {
    List sizes(static_cast<std::size_t>(random_.between(1, 4)));
    const auto longest = static_cast<Index>(
        std::pow(static_cast<double>(most_elements), 1.0 / static_cast<double>(sizes.size())));
    for (Index& extent : sizes) extent = random_.between(1, longest);
    value_ = push(sizes);
    for (Index left = random_.between(2, 9); left != 0; --left) extend();
  }

  const std::vector<Step>& steps() const { return steps_; }
  const Array& value() const { return value_; }

 private:
  Array push(const List& sizes) {
    List arguments = sizes;
    const Index seed = *arguments.insert(arguments.begin(), random_.between(0, 8));
    steps_.push_back({"input", arguments});
    Index next = 0;
    return {sizes, [&](const List&) { return input_value(next++, seed); }};
  }

  void step(const std::string& name, const List& arguments, Array result) {
    steps_.push_back({name, arguments});
    value_ = std::move(result);
  }

  bool has_room(Index factor) const {
    return std::ssize(value_.values) * factor <= 4 * most_elements_;
  }

  void extend() {
    const Array x = value_;
    if (x.rank() == 0) return step("unsqueeze", {0}, x.unsqueeze(0));
    const Index dim = random_.between(0, x.rank() - 1);
    switch (random_.between(0, 4)) {
      case 0:
        return select(x, dim);
      case 1:
        return rearrange(x, dim);
      case 2:
        return combine(x, dim);
      case 3:
        return extend_axis(x, dim);
      default:
        return slide(x, dim);
    }
  }

  void select(const Array& x, Index dim) {
    const Index start = random_.between(0, x.size(dim) / 3);
    const Index length = x.size(dim) - start - random_.between(0, x.size(dim) / 3);
    const Index other = random_.between(0, x.rank() - 1);
    const Index stride = random_.between(2, 5);
    switch (random_.between(0, 4)) {
      case 0:
        return step("narrow", {dim, start, length}, x.narrow(dim, start, length));
      case 1:
        return step("slice", {dim, start, x.size(dim), stride},
                    x.slice(dim, start, x.size(dim), stride));
      case 2:
        if (other != dim)
          return step("diagonal", {-start, dim, other}, x.diagonal(-start, dim, other));
        return step("flip", {dim}, x.flip(dim));
      case 3:
        if (other != dim) return step("sum_two", {dim, other}, x.sum({dim, other}));
        return step("cumsum", {dim}, x.cumsum(dim));
      default:
        return step("sum", {dim}, x.sum({dim}));
    }
  }

  void rearrange(const Array& x, Index dim) {
    const Index other = random_.between(0, x.rank() - 1);
    step("transpose", {dim, other}, x.transpose(dim, other));
    if (random_.one_in(3)) return;
    List sizes(static_cast<std::size_t>(random_.between(1, 4)), 1);
    for (Index rest = std::ssize(x.values), prime = 2; rest != 1;) {
      if (rest % prime != 0) {
        ++prime;
        continue;
      }
      sizes[static_cast<std::size_t>(random_.between(0, std::ssize(sizes) - 1))] *= prime;
      rest /= prime;
    }
    step("reshape", sizes, value_.reshape(sizes));
  }

  void combine(const Array& x, Index dim) {
    if (random_.one_in(3)) {
      List sizes = x.sizes;
      for (Index& extent : sizes) extent = random_.one_in(3) ? 1 : extent;
      step("multiply", {}, x * push(sizes));
      return step("relu", {}, relu(value_));
    }
    step("again", {}, x);
    switch (random_.between(0, 3)) {
      case 0:
        step("sum_keep", {dim}, x.sum({dim}, true));
        break;
      case 1:
        step("amax_keep", {dim}, x.amax({dim}, true));
        break;
      case 2:
        step("flip", {dim}, x.flip(dim));
        break;
      default:
        step("pad", {dim, 1, -1, 0}, pad(x, dim, 1, -1));
    }
    step("subtract", {}, x - value_);
  }

  void extend_axis(const Array& x, Index dim) {
    const Index before = random_.between(0, std::min<Index>(x.size(dim) - 1, 5));
    const Index after = random_.between(0, std::min<Index>(x.size(dim) - 1, 5));
    const Index mode = random_.between(0, 5);
    List sizes = x.sizes;
    if (!has_room(3)) return;
    if (mode < 3)
      return step("border", {dim, before, after, mode},
                  pad(x, dim, before, after, static_cast<pl::border>(mode)));
    if (mode == 3) return step("pad", {dim, before, after, 2}, pad(x, dim, before, after, 2));
    if (mode == 4 && x.rank() < 5) {
      sizes.insert(sizes.begin(), 3);
      return step("expand_more", sizes, x.expand(sizes));
    }
    sizes[x.axis(dim)] = random_.between(1, x.size(dim));
    step("cat", {dim}, cat(dim, x, push(sizes)));
  }

  void slide(const Array& x, Index dim) {
    if (x.rank() > 4) return;
    if (x.rank() >= 3 && random_.one_in(2)) return has_room(8) ? through_columns(x) : void();
    const Index size =
        random_.between(1, std::min<Index>(x.size(dim), random_.one_in(3) ? 200 : 5));
    const Index stride = random_.one_in(2) ? 1 : random_.between(1, size + 1);
    if (!has_room(size / stride / 8 + 1)) return;
    step("unfold", {dim, size, stride}, x.unfold(dim, size, stride));
    if (random_.one_in(2) || !has_room(1)) {
      return random_.one_in(2) ? step("sum", {-1}, value_.sum({-1}))
                               : step("amax_keep", {-1}, value_.amax({-1}, true));
    }
    if (random_.one_in(2)) return;
    step("relu", {}, relu(value_));
    List arguments{dim, size, stride};
    arguments.insert(arguments.end(), x.sizes.begin(), x.sizes.end());
    const Array last = value_.transpose(dim, -2);
    const Array merged = merge_windows(last, {x.size(dim)}, {{size, stride, 0, 1, last.size(-2)}},
                                       reference::Merge::sum);
    step("unfold_backward", arguments, merged.transpose(dim, -1));
  }

  void through_columns(const Array& x) {
    const List spatial{x.size(-2), x.size(-1)};
    pl::Window<2> w = random_.window(shape_at<2>(spatial));
    w.padding = 2;
    w.padding_after = w.blocks = {};
    const auto slides = reference::slides_of(w, x.sizes);
    List arguments;
    for (const auto& field : {w.kernel, w.stride, w.padding, w.dilation}) {
      arguments.insert(arguments.end(), field.values.begin(), field.values.end());
    }
    step("im2col2", arguments, im2col(x, slides));
    if (random_.one_in(3)) return;
    combine(Array(value_), value_.rank() - 2);
    arguments.insert(arguments.end(), spatial.begin(), spatial.end());
    step("col2im2", arguments, col2im(value_, spatial, slides, reference::Merge::sum));
  }

  Random& random_;
  Index most_elements_;
  std::vector<Step> steps_;
  Array value_ = 0;
};

/// Runs the chain that these bytes choose, under hints that they choose. Returns what went wrong.
std::string fault_of_chain(std::span<const std::uint8_t> script);

}  // namespace testing
