// Truths become bits, of which only the set ones cost a step.

namespace pleat::detail::PLEAT_TARGET {
namespace {

/// A bit for each of the first 64 truths, or of all `count` if they are fewer.
HWY_INLINE std::uint64_t word_of_truths(const bool* truths, Index count) {
  const hn::CappedTag<std::uint8_t, truths_a_word> d;
  constexpr Index lanes = lane_count<decltype(d)>;
  std::uint64_t word = 0;
  if (lanes < 8 || count < truths_a_word) {
    for (Index i = 0; i != std::min(count, truths_a_word); ++i)
      word |= std::uint64_t{truths[i]} << i;
    return word;
  }
  for (Index i = 0; i != truths_a_word; i += lanes) {
    std::uint64_t bits = 0;
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(truths + i));
    hn::StoreMaskBits(d, hn::TestBit(bytes, hn::Set(d, 1)), reinterpret_cast<std::uint8_t*>(&bits));
    word |= bits << i;
  }
  return word;
}

Index count_truths(const bool* truths, Index count) {
  Index found = 0;
  for (Index i = 0; i < count; i += truths_a_word)
    found += std::popcount(word_of_truths(truths + i, count - i));
  return found;
}

void list_truths(const bool* truths, Extents sizes, Index* coordinates) {
  const Index count = volume(sizes);
  const std::size_t last = sizes.size() - 1;
  const Index width = sizes[last];
  Shape<max_rank> row{};
  Index row_start = 0;
  for (Index i = 0; i < count; i += truths_a_word) {
    for (std::uint64_t word = word_of_truths(truths + i, count - i); word != 0; word &= word - 1) {
      const Index position = i + std::countr_zero(word);
      if (position - row_start >= width) {
        Index rest = position / width;
        row_start = rest * width;
        for (std::size_t axis = last; axis-- != 0; rest /= sizes[axis])
          row[axis] = rest % sizes[axis];
      }
      for (std::size_t axis = 0; axis != last; ++axis) *coordinates++ = row[axis];
      *coordinates++ = position - row_start;
    }
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
