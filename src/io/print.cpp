#include <algorithm>
#include <map>
#include <ostream>
#include <pleat/geometry/strides.hpp>
#include <pleat/run/assign.hpp>
#include <pleat/run/print.hpp>
#include <sstream>

#include "graph/node.hpp"

namespace pleat::detail {
namespace {

/// A larger array shows only `edge` entries at each end of an axis.
constexpr Index most_shown_whole = 1000;
constexpr Index edge = 3;

class Printer {
 public:
  Printer(std::ostream& out, const Handle& value, PrintElement print_element)
      : out_(out),
        sizes_(value->sizes),
        value_(nodes::detach(value)),
        print_element_(print_element),
        origin_(sizes_.size()),
        extents_(sizes_.begin(), sizes_.end()) {
    for (Index& extent : extents_) {
      if (volume(sizes_) > most_shown_whole && extent > 2 * edge) extent = edge;
    }
  }

  void print() {
    format_corners(0);
    print_axis(0, 0);
  }

 private:
  bool is_cut(std::size_t axis) const { return extents_[axis] != sizes_[axis]; }

  void format_corner() {
    const std::size_t bytes = value_->type.bytes;
    std::vector<std::byte> values(static_cast<std::size_t>(volume(extents_)) * bytes);
    Dims strides(sizes_.size());
    set_row_major(extents_, strides);
    read_box({values.data(), value_->type.bytes, extents_, strides.begin()}, value_, origin_);

    std::ostringstream cell;
    cell.flags(out_.flags() | std::ios::boolalpha);
    cell.precision(out_.precision());
    for (std::size_t at = 0; at != values.size(); at += bytes) {
      cell.str({});
      print_element_(cell, &values[at]);
      width_ = std::max(width_, corners_[origin_].emplace_back(cell.str()).size());
    }
  }

  void format_corners(std::size_t axis) {
    if (axis == sizes_.size()) return format_corner();
    origin_[axis] = 0;
    format_corners(axis + 1);
    origin_[axis] = sizes_[axis] - extents_[axis];
    if (is_cut(axis)) format_corners(axis + 1);
  }

  void print_axis(std::size_t axis, Index position) {
    if (axis == sizes_.size()) {
      const std::string& cell = corners_[origin_][static_cast<std::size_t>(position)];
      out_ << std::string(width_ - cell.size(), ' ') << cell;
      return;
    }
    const std::size_t breaks = sizes_.size() - axis - 1;
    const std::string separator =
        "," + std::string(breaks, '\n') + std::string(breaks == 0 ? 1 : axis + 1, ' ');
    const auto print_run = [&](Index origin) {
      origin_[axis] = origin;
      for (Index i = 0; i != extents_[axis]; ++i) {
        if (i != 0) out_ << separator;
        print_axis(axis + 1, position * extents_[axis] + i);
      }
    };
    out_ << '[';
    print_run(0);
    if (is_cut(axis)) {
      out_ << separator << "..." << separator;
      print_run(sizes_[axis] - edge);
    }
    out_ << ']';
  }

  std::ostream& out_;
  Extents sizes_;
  Handle value_;
  PrintElement print_element_;
  std::vector<Index> origin_;
  std::vector<Index> extents_;
  /// By their origins.
  std::map<std::vector<Index>, std::vector<std::string>> corners_;
  std::size_t width_ = 0;
};

}  // namespace

std::ostream& print_array(std::ostream& out, const Handle& value, PrintElement print) {
  if (volume(value->sizes) == 0) return out << "[]";
  Printer(out, value, print).print();
  return out;
}

}  // namespace pleat::detail
