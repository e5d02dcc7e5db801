#include <algorithm>
#include <map>
#include <ostream>
#include <pleat/array/print.hpp>

namespace pleat::detail {
namespace {

/// A larger array shows only `edge` entries at each end of an axis.
constexpr Index most_shown_whole = 1000;
constexpr Index edge = 3;

class Printer {
 public:
  Printer(std::ostream& out, Extents sizes, const void* tree, FormatBox format)
      : out_(out),
        sizes_(sizes),
        tree_(tree),
        format_(format),
        origin_(sizes.size()),
        extents_(sizes.begin(), sizes.end()) {
    for (Index& extent : extents_) {
      if (volume(sizes) > most_shown_whole && extent > 2 * edge) extent = edge;
    }
  }

  void print() {
    format_corners(0);
    print_axis(0, 0);
  }

 private:
  bool is_cut(std::size_t axis) const { return extents_[axis] != sizes_[axis]; }

  void format_corners(std::size_t axis) {
    if (axis == sizes_.size()) {
      std::vector<std::string>& cells = corners_[origin_];
      format_(tree_, out_, origin_, extents_, cells);
      for (const std::string& cell : cells) width_ = std::max(width_, cell.size());
      return;
    }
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
  const void* tree_;
  FormatBox format_;
  std::vector<Index> origin_;
  std::vector<Index> extents_;
  /// By their origins.
  std::map<std::vector<Index>, std::vector<std::string>> corners_;
  std::size_t width_ = 0;
};

}  // namespace

std::ostream& print_array(std::ostream& out, Extents sizes, const void* tree, FormatBox format) {
  if (volume(sizes) == 0) return out << "[]";
  Printer(out, sizes, tree, format).print();
  return out;
}

}  // namespace pleat::detail
