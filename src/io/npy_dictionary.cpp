#include "io/npy_dictionary.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "support/text.hpp"

namespace pleat::detail {
namespace {

/// NumPy's own limit.
constexpr std::size_t most_axes = 64;
/// No key or type comes near this, and messages quote them.
constexpr std::size_t longest_string = 64;

class Parser {
 public:
  Parser(std::string_view text, const Subject& file)
      : size_(text.size()), rest_(text), file_(file) {}

  NpyDictionary dictionary() {
    NpyDictionary result;
    std::set<std::string_view> keys;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      if (!keys.insert(key).second) file_.refuse({"the header has the key '", key, "' twice"});
      expect(":");
      read_value(key, result);
      if (!comes("}")) expect(",");
    }
    skip_spaces();
    if (!rest_.empty()) malformed("nothing more");
    for (const char* key : {"descr", "fortran_order", "shape"}) {
      if (!keys.contains(key)) file_.refuse({"the header lacks the key '", key, "'"});
    }
    return result;
  }

 private:
  void read_value(std::string_view key, NpyDictionary& result) {
    if (key == "descr") {
      if (comes("[")) file_.refuse({"it holds a structured array, which pleat has no type for"});
      result.descr = quoted();
    } else if (key == "fortran_order") {
      result.fortran_order = take("True");
      if (!result.fortran_order && !take("False")) malformed("True or False");
    } else if (key == "shape") {
      result.shape = shape();
    } else {
      file_.refuse({"the header has the unknown key '", key, "'"});
    }
  }

  std::vector<Index> shape() {
    std::vector<Index> sizes;
    expect("(");
    while (!take(")")) {
      if (sizes.size() == most_axes) file_.refuse({"the shape has over ", most_axes, " axes"});
      sizes.push_back(extent());
      if (!comes(")")) expect(",");
    }
    return sizes;
  }

  Index extent() {
    skip_spaces();
    Index value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::invalid_argument) malformed("an extent");
    if (error != std::errc{}) file_.refuse({"an extent of the shape overflows 64 bits"});
    if (value < 0) file_.refuse({"the shape has the negative extent ", value});
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // Python 2 marked its long integers.
    return value;
  }

  std::string_view quoted() {
    if (!comes("'") && !comes("\"")) malformed("a string");
    const std::size_t end = rest_.find(rest_[0], 1);
    const std::string_view content = rest_.substr(1, end - 1);
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (end > longest_string || !std::ranges::all_of(content, is_printable))
      malformed("a short ASCII string");
    rest_.remove_prefix(end + 1);
    return content;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool comes(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool take(std::string_view token) {
    if (!comes(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) malformed(join_phrases({"'", token, "'"}));
  }

  [[noreturn]] void malformed(std::string_view wanted) const {
    file_.refuse(
        {"the header is malformed: expected ", wanted, " at character ", size_ - rest_.size() + 1});
  }

  std::size_t size_;
  std::string_view rest_;
  const Subject& file_;
};

}  // namespace

NpyDictionary parse_npy_dictionary(std::string_view text, const Subject& file) {
  return Parser(text, file).dictionary();
}

std::string format_npy_dictionary(const NpyDictionary& dictionary) {
  std::string shape = join_phrases({Extents(dictionary.shape)});
  if (dictionary.shape.size() == 1) shape.insert(shape.size() - 1, ",");
  return join_phrases({"{'descr': '", dictionary.descr.c_str(),
                       "', 'fortran_order': ", dictionary.fortran_order ? "True" : "False",
                       ", 'shape': ", shape.c_str(), ", }"});
}

}  // namespace pleat::detail
