// The user's function on each line.

#include <pleat/graph/lines.hpp>

#include "grad/adjoints.hpp"
#include "graph/line_routine.hpp"

namespace pleat::detail {
namespace {

class UserRoutine final : public LineRoutine {
 public:
  UserRoutine(LineCall call, Owner function, Index element_bytes)
      : LineRoutine("map_lines", 50, 2 * element_bytes),
        call_(call),
        function_(std::move(function)) {
    lane_by_lane = "the function is the program's own";
  }

  void run(const LineTile& tile) const override {
    tile.transform_each(
        tile.lines.element_bytes[0], [&](const std::byte* line, std::byte* results) {
          // What the function leaves unwritten must not be what the memory held before.
          std::fill_n(results, tile.results * tile.lines.element_bytes[1], std::byte{});
          call_(function_.get(), line, static_cast<std::size_t>(tile.length), results,
                static_cast<std::size_t>(tile.results));
        });
  }

  Handle pull(const Handle& /*node*/, const Handle& /*g*/) const override {
    fail(gradient_name, {"a gradient reaches map_lines, which has none; use detach"});
  }

 private:
  LineCall call_;
  Owner function_;
};

}  // namespace

Handle nodes::map_lines(LineCall call, Owner function, const Handle& input, Index dim,
                        Extents length) {
  constexpr const char* name = "map_lines";
  const std::size_t axis = wrap_axis(name, dim, input->sizes.size());
  const Index results = length.empty() ? input->sizes[axis] : length[0];
  require_at_least(name, "length", results, 0);
  if (input->sizes[axis] == 0 && results != 0)
    fail(name,
         {"dim ", axis, " of ", Extents(input->sizes), " is empty, so there are no lines to read"});
  const auto identity = reinterpret_cast<Index>(function.get());
  return lines(std::make_shared<UserRoutine>(call, std::move(function), input->type.bytes), input,
               {axis_bit(axis), results, input->type}, {identity});
}

}  // namespace pleat::detail
