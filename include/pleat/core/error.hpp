#pragma once

#include <initializer_list>
#include <pleat/core/index.hpp>
#include <stdexcept>
#include <string_view>

namespace pleat {

/// A bad shape or argument. The message starts with the operation's name.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// One piece of a message. Formatting is left to `fail`, so a check costs its caller little code.
struct Phrase {
  enum class Kind : std::uint8_t { text, substring, number, shape };

  constexpr Phrase(const char* words) : kind(Kind::text), text(words) {}
  constexpr Phrase(std::string_view words)
      : kind(Kind::substring), size(static_cast<std::uint32_t>(words.size())), text(words.data()) {}
  constexpr Phrase(std::integral auto value)
      : kind(Kind::number), number(static_cast<Index>(value)) {}
  constexpr Phrase(Extents sizes)
      : kind(Kind::shape), size(static_cast<std::uint32_t>(sizes.size())), shape(sizes.data()) {}
  template <std::size_t N>
  constexpr Phrase(const Shape<N>& sizes) : Phrase(Extents(sizes)) {}

  Kind kind;
  std::uint32_t size = 0;
  union {
    const char* text;
    Index number;
    const Index* shape;
  };
};

[[noreturn]] void fail(const char* operation, std::initializer_list<Phrase> message);

constexpr Index checked_index(const char* operation, WideIndex value) {
  if (value > max_index || value < -max_index) fail(operation, {"a size overflows 64 bits"});
  return static_cast<Index>(value);
}

template <class I>
constexpr void require_at_least(const char* operation, const char* name, I value, Index least) {
  if (value < least) fail(operation, {name, " must be at least ", least, ", but is ", value});
}

}  // namespace detail
}  // namespace pleat
