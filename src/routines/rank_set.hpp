#pragma once

// A set of small numbers that finds its n-th member. It searches from its last answer, so a window
// that slides pays a constant for each.

#include <algorithm>
#include <array>
#include <bit>
#include <pleat/core/index.hpp>

namespace pleat::detail {

class RankSet {
 public:
  struct Word {
    std::uint64_t bits;
    std::int32_t count;
    /// In the first word of a group: the members of all its words.
    std::int32_t group_count;
  };

  static constexpr Index words_for(Index numbers) { return numbers / 64 + 1; }

  /// It starts empty.
  RankSet(Word* words, Index numbers) : words_(words) {
    std::fill_n(words, words_for(numbers), Word{});
  }

  /// `change` is 1 to add a number that is absent, and -1 to remove a member.
  void change(std::uint32_t number, std::int32_t change) {
    const std::uint32_t word = number / 64;
    words_[word].bits ^= std::uint64_t{1} << (number % 64);
    words_[word].count += change;
    words_[word - word % group].group_count += change;
    before_ += word < at_ ? change : 0;
  }

  /// The member that has `n` others below it.
  Index nth(Index n) {
    while (before_ > n) {
      const bool leaps = at_ % group == 0 && before_ - words_[at_ - group].group_count > n;
      at_ -= leaps ? group : 1;
      before_ -= leaps ? words_[at_].group_count : words_[at_].count;
    }
    while (before_ + words_[at_].count <= n) {
      const bool leaps = at_ % group == 0 && before_ + words_[at_].group_count <= n;
      before_ += leaps ? words_[at_].group_count : words_[at_].count;
      at_ += leaps ? group : 1;
    }
    return Index{at_} * 64 + nth_bit(words_[at_].bits, static_cast<std::uint64_t>(n - before_));
  }

 private:
  static constexpr std::uint32_t group = 64;

  static constexpr auto nth_bit_of_byte = [] {
    std::array<std::array<std::uint8_t, 8>, 256> places{};
    for (unsigned byte = 0; byte != places.size(); ++byte) {
      for (unsigned left = byte, n = 0; left != 0; left &= left - 1)
        places[byte][n++] = static_cast<std::uint8_t>(std::countr_zero(left));
    }
    return places;
  }();

  /// Without a branch: running counts of the bits of each byte tell which byte holds it.
  static Index nth_bit(std::uint64_t bits, std::uint64_t n) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::uint64_t counts = bits - (bits >> 1U & 0x55 * each_byte);
    counts = (counts & 0x33 * each_byte) + (counts >> 2U & 0x33 * each_byte);
    const std::uint64_t running = ((counts + (counts >> 4U)) & 0x0F * each_byte) * each_byte;
    const std::uint64_t is_passed = (((n | 0x80U) * each_byte - running) >> 7U) & each_byte;
    const std::uint64_t shift = (is_passed * each_byte >> 56U) * 8;
    const std::uint64_t passed = running << 8U >> shift & 0xFFU;
    return static_cast<Index>(shift) + nth_bit_of_byte[bits >> shift & 0xFFU][n - passed];
  }

  Word* words_;
  std::uint32_t at_ = 0;
  /// The members in the words before `at_`.
  Index before_ = 0;
};

}  // namespace pleat::detail
