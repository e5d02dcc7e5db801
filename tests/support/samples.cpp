#include "support/samples.hpp"

namespace testing {

std::vector<Matrix> samples(const pl::View<const float, 2>& x) {
  const auto image = x.unflatten(0, {4, -1});
  constexpr pl::Window<2> patch{.kernel = 3, .stride = {1, 2}, .padding = 1};
  constexpr pl::Window<1> taps{.kernel = 4, .padding = 2, .padding_after = 1};
  const pl::Shape<2> spatial{image.size(1), image.size(2)};
  const auto first_row = x.select(0, 0);
  const auto weights = first_row.narrow(0, 0, std::min<Index>(x.size(1), 13));
  const auto some_rows = [](const auto& y) { return pl::index_select(y, 0, {2, 1, 2}); };
  return {x * x.flip(1) + 1,
          x.transpose(0, 1),
          x.slice(1, 0, x.size(1), 2) * 2,
          x - x.mean(),
          x.sum(0, pl::keepdim),
          softmax(x, -1),
          x.cumsum(1),
          pl::lfilter({1, 2}, {1, -1}, pl::cummax(x, 0), 1) + 1,
          pl::sort(x, 1) + 1,
          pl::median(pl::windows(x, {.kernel = 3, .padding = 1}), {2, 3}) + 1,
          x.transpose(0, 1).reshape(x.sizes()) + 1,
          pl::matmul(x, x.transpose(0, 1)),
          pl::col2im(relu(pl::im2col(image, patch)), spatial, patch).flatten<0, 1>(),
          x.flatten().unfold(0, x.numel() / 2, 1).sum(-1).unsqueeze(0),
          pl::col2im(x, {x.size(1)}, taps),
          x.unfold(1, std::min<Index>(x.size(1), 3), 2).amax(-1),
          (x.unfold(1, weights.size(0), 1) * weights).sum(-1),
          some_rows(x * 2),
          pl::rand(x.sizes(), 1),
          pl::pad(x(pl::Slice{.step = -1}), {x.size(1) + 2, 1, 1, 0}, pl::border::symmetric),
          pl::repeat_interleave(pl::tile(x, {2}), 2, 1),
          pl::max_pool(x, patch),
          pl::nansum(x.unfold(1, (x.size(1) + 1) / 2, 1), -1),
          pl::take(x, pl::cast<Index>(x)) + 1,
          pl::scatter_add(x, 1, pl::cast<Index>(x < 0) * -1, x) + 1,
          pl::interpolate(x, {x.size(0) + 3, x.size(1) / 2 + 1}, pl::linear) + 1,
          pl::index_select((x * 2).flatten(), 0, {-1, 0}).unsqueeze(0),
          pl::vjp(some_rows, x.narrow(0, 0, 3), x) * 2,
          pl::cat(0, pl::index_select(x, 0, {3, 0, 3}),
                  x.argmax(0, pl::keepdim) + pl::arange(x.size(1)))};
}

pl::Hints random_hints(Random& random, std::span<const Index> sizes, const pl::Explanation& plan) {
  pl::Hints hints;
  const auto rank = std::ssize(sizes);
  for (Index axis = 0, count = random.between(0, 1) * rank; axis != count; ++axis)
    hints.order.insert(hints.order.begin() + random.between(0, axis),
                       axis - random.between(0, 1) * rank);
  if (random.one_in(2) && plan.text.find("cumsum") == std::string::npos) {
    for (Index axis = 0; axis != rank; ++axis)
      hints.tile.push_back(random.one_in(4) ? pl::dynamic : random.between(2, 50));
  }
  if (rank != 0 && random.one_in(2)) {
    const Index axis = random.between(0, rank - 1);
    if (sizes[static_cast<std::size_t>(axis)] > 1) hints.vector_axis = axis;
  }
  if (has_threads() && random.one_in(4)) hints.threads = random.between(1, 2);
  const std::vector<std::string> targets = pl::available_targets();
  hints.target = targets[static_cast<std::size_t>(random.between(0, std::ssize(targets) - 1))];
  return hints;
}

}  // namespace testing
