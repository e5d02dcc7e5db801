// `sort`, `argsort` and `topk`. Short lines go through a network, a line in each lane; long ones
// through VQSort.

#include <pleat/graph/lines.hpp>

#include "grad/adjoints.hpp"
#include "graph/indexing.hpp"
#include "graph/line_routine.hpp"
#include "routines/lanes_of_lines.hpp"

namespace pleat::detail {
namespace {

constexpr double operations_to_sort = 40;

class Argsort final : public LineRoutine {
 public:
  Argsort(const char* what, const Node& input, std::size_t axis, bool descending, Index count)
      : LineRoutine(what, is_few(count, input.sizes[axis]) ? 8 : 2 * operations_to_sort,
                    2 * input.type.bytes + bytes_of<Index> + bytes_of<Placed<Index>::Pair>),
        type_(input.type),
        code_(input.type, descending, true),
        network_(input.sizes[axis], [count](Index place) { return place < count; }) {}

  void run(const LineTile& tile) const override {
    with_key(type_, [&]<class Key>(Key) {
      if constexpr (sizeof(Key) < 8) {
        if (!is_few(tile.results, tile.length) && network_.beats_sorting<Index>(tile))
          return by_network<Key>(tile);
        if (tile.length <= Index{1} << 32U) return line_by_line<Key, Placed<Key>>(tile);
      }
      line_by_line<Key, Placed<Index>>(tile);
    });
  }

  Handle pull(const Handle& /*node*/, const Handle& /*g*/) const override { return nullptr; }

 private:
  static bool is_few(Index count, Index length) { return length >= 128 && count <= length / 8; }

  template <class Key>
  void by_network(const LineTile& tile) const {
    const Index width = network_.row_length<Index>(tile);
    const Index all = tile.length * width;
    const auto arrays = arrays_in<Key, Index>(tile, all, network_.rows() * width);
    tile.for_each_batch(width, [&](const LineBatch& batch) {
      const auto [keys, pairs] = arrays;
      tile.pack(batch, as_columns(keys, width));
      key_loops<Key>().encode(keys, all, code_);
      for (Index place = 0; place != tile.length; ++place) {
        for (Index i = place * width; i != place * width + batch.count; ++i)
          pairs[i] = Placed<Key>::of(keys[i], place);
      }
      network_.run(pairs, width, batch.count);
      for (Index i = 0; i != tile.results * width; ++i) pairs[i] = Placed<Key>::place_in(pairs[i]);
      tile.unpack(as_columns(pairs, width), batch);
    });
  }

  /// Lists places among which are those of the least `count` keys. With the line cut into rows,
  /// the least of each column is an element, so `count` of them bound what is wanted.
  template <class Key>
  static Index find_candidates(Key* keys, Index length, Index count, Index columns, Key* least,
                               Index* places) {
    const KeyLoops<Key>& loops = key_loops<Key>();
    const Index rows = ceil_div(length, columns);
    std::fill(keys + length, keys + rows * columns, std::numeric_limits<Key>::max());
    loops.least_of_columns(keys, rows, columns, least);
    sort_keys(least, columns);
    return loops.find_at_most(keys, length, least[count - 1], places);
  }

  template <class Key, class Placing>
  void line_by_line(const LineTile& tile) const {
    const Index length = tile.length;
    const Index count = tile.results;
    const Index columns = round_up(2 * count, cache_line / bytes_of<Key>);
    const bool filters = is_few(count, length);
    const auto arrays = arrays_in<Key, Key, Index, typename Placing::Pair>(
        tile, filters ? round_up(length, columns) : length, filters ? columns : 0, length, length);
    tile.for_each_batch(1, [&](const LineBatch& batch) {
      const auto [keys, least, places, pairs] = arrays;
      tile.pack(batch, as_rows(keys, length));
      key_loops<Key>().encode(keys, length, code_);
      const Index found =
          filters ? find_candidates(keys, length, count, columns, least, places) : length;
      for (Index i = 0; i != found; ++i) {
        const Index place = filters ? places[i] : i;
        pairs[i] = Placing::of(keys[place], place);
      }
      sort_keys(pairs, found);
      for (Index i = 0; i != count; ++i) places[i] = Placing::place_in(pairs[i]);
      tile.unpack(as_rows(places, count), batch);
    });
  }

  ElementType type_;
  KeyCode code_;
  Network network_;
};

Handle first_places(const char* name, const Handle& input, std::size_t axis, bool descending,
                    Index count) {
  return nodes::lines(std::make_shared<Argsort>(name, *input, axis, descending, count),
                      nodes::detach(input), {axis_bit(axis), count, element_type<Index>},
                      {descending ? 1 : 0});
}

class Sort final : public LineRoutine {
 public:
  Sort(const Node& input, std::size_t axis, bool descending)
      : LineRoutine("sort", operations_to_sort, input.type.bytes),
        type_(input.type),
        descending_(descending),
        code_(input.type, descending, false),
        network_(input.sizes[axis], [](Index /*place*/) { return true; }) {}

  void run(const LineTile& tile) const override {
    with_key(type_, [&]<class Key>(Key) { sort_lines<Key>(tile); });
  }

  Handle pull(const Handle& sorted, const Handle& g) const override {
    const Handle& x = sorted->inputs[0];
    const std::size_t axis = sorted->axis();
    return nodes::scattered({name, Outside::absent}, nodes::zeros(g->type, x->sizes), axis,
                            first_places(name, x, axis, descending_, x->sizes[axis]), g);
  }

 private:
  template <class Key>
  void sort_lines(const LineTile& tile) const {
    const KeyLoops<Key>& loops = key_loops<Key>();
    const bool in_lanes = network_.beats_sorting<Key>(tile);
    const Index width = in_lanes ? network_.row_length<Key>(tile) : 1;
    const Index all = tile.length * width;
    Key* const keys = std::get<0>(arrays_in<Key>(tile, in_lanes ? network_.rows() * width : all));
    tile.for_each_batch(width, [&](const LineBatch& batch) {
      tile.pack(batch, as_columns(keys, width));
      loops.encode(keys, all, code_);
      if (in_lanes) {
        network_.run(keys, width, batch.count);
      } else {
        sort_keys(keys, all);
      }
      loops.decode(keys, all, code_);
      tile.unpack(as_columns(keys, width), batch);
    });
  }

  ElementType type_;
  bool descending_;
  KeyCode code_;
  Network network_;
};

}  // namespace

Handle nodes::sort(const Handle& input, Index dim, bool descending) {
  const std::size_t axis = wrap_axis("sort", dim, input->sizes.size());
  if (input->sizes.size() == 0) return input;
  return lines(std::make_shared<Sort>(*input, axis, descending), input,
               {axis_bit(axis), input->sizes[axis], input->type}, {descending ? 1 : 0});
}

Handle nodes::argsort(const Handle& input, Index dim, bool descending) {
  const std::size_t axis = wrap_axis("argsort", dim, input->sizes.size());
  if (input->sizes.size() == 0) return zeros(element_type<Index>, {});
  return first_places("argsort", input, axis, descending, input->sizes[axis]);
}

std::array<Handle, 2> nodes::topk(const Handle& input, Index count, Index dim) {
  constexpr const char* name = "topk";
  const std::size_t axis = wrap_axis(name, dim, input->sizes.size());
  require_at_least(name, "k", count, 0);
  if (count > input->sizes[axis]) {
    fail(name, {"k is ", count, ", but dim ", axis, " of ", Extents(input->sizes), " has only ",
                input->sizes[axis], " elements"});
  }
  const Handle places = first_places(name, input, axis, true, count);
  return {gathered({name, Outside::absent}, input, axis, places), places};
}

}  // namespace pleat::detail
