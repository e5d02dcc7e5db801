// A resize blends two rows into a line, and then neighbours in that line. The neighbours of one
// vector of results lie close together, so a few loads and shuffles take the place of two gathers.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class W>
struct ResizeTables {
  W* line;
  /// For each element of a row of results: its lower neighbour in `line`, and the weight of the
  /// upper.
  SignedOfSize<sizeof(W)>* lower;
  W* weight;
  Index channels;
};

/// Fills the two tables as for one channel.
template <class W>
void place_columns(const ResizeTables<W> tables, const PlaneBox& to, const PlaneBox& from,
                   const Rescaling axis) {
  constexpr Index lanes = lane_count<hn::ScalableTag<W>>;
  const hn::ScalableTag<double> d;
  const hn::Rebind<W, decltype(d)> weights;
  const hn::RebindToSigned<decltype(weights)> places;
  const auto number = [&](auto value) HWY_ATTR { return hn::Set(d, static_cast<double>(value)); };
  const Index padded = round_up(to.extent[1], lanes);
  const auto origin = number(to.origin[1]);
  const auto last_result = number(to.extent[1] - 1);
  const auto first = number(from.origin[1]);
  const auto last = number(from.extent[1] - 1);
  for (Index i = 0; i != padded; i += lane_count<decltype(d)>) {
    const auto result = hn::Add(origin, hn::Min(hn::Add(number(i), hn::Iota(d, 0)), last_result));
    const auto exact =
        hn::Div(hn::MulAdd(result, number(axis.slope), number(axis.offset)), number(axis.divisor));
    const auto place = hn::Min(hn::Max(hn::Sub(exact, first), hn::Zero(d)), last);
    const auto lower = hn::Floor(place);
    hn::StoreU(hn::ConvertTo(places, to_floats(weights, lower)), places, tables.lower + i);
    hn::StoreU(to_floats(weights, hn::Sub(place, lower)), weights, tables.weight + i);
  }
}

/// Gives each channel of a column its own entries, and the rest of the last vector the last's.
template <class W>
void place_channels(const ResizeTables<W> tables, Index columns) {
  using Place = SignedOfSize<sizeof(W)>;
  const Index channels = tables.channels;
  for (Index column = columns; column-- != 0;) {
    const Index lower = tables.lower[column] * channels;
    const W weight = tables.weight[column];
    for (Index channel = 0; channel != channels; ++channel) {
      tables.lower[column * channels + channel] = static_cast<Place>(lower + channel);
      tables.weight[column * channels + channel] = weight;
    }
  }
  const Index count = columns * channels;
  std::fill_n(tables.lower + count, lane_count<hn::ScalableTag<W>>, tables.lower[count - 1]);
  std::fill_n(tables.weight + count, lane_count<hn::ScalableTag<W>>, W{});
}

/// No lower neighbour of the vector from `i` on lies before this.
template <class W>
HWY_INLINE Index first_neighbour(const ResizeTables<W>& tables, Index i) {
  return tables.lower[i] - (tables.channels - 1);
}

/// The greatest distance from `first_neighbour` to a lower neighbour, in any vector.
template <class W>
Index spread_of(const ResizeTables<W> tables, Index count) {
  constexpr Index lanes = lane_count<hn::ScalableTag<W>>;
  Index spread = 0;
  for (Index i = 0; i < count; i += lanes) {
    for (Index k = std::max<Index>(lanes - tables.channels, 0); k != lanes; ++k)
      spread = std::max(spread, tables.lower[i + k] - first_neighbour(tables, i));
  }
  return spread;
}

template <class T>
void blend_rows(WeightOf<T>* line, const std::byte* lower, const std::byte* upper, Index count,
                double share) {
  const hn::ScalableTag<WeightOf<T>> d;
  constexpr Index lanes = lane_count<decltype(d)>;
  const auto weight = hn::Set(d, static_cast<WeightOf<T>>(share));
  if (count < lanes) {
    hn::StoreU(blend<T>(d, load_few_samples<T>(d, lower, count),
                        load_few_samples<T>(d, upper, count), weight),
               d, line);
    return;
  }
  const auto write = [&](Index i) HWY_ATTR {
    hn::StoreU(blend<T>(d, load_samples<T>(d, lower + i * bytes_of<T>),
                        load_samples<T>(d, upper + i * bytes_of<T>), weight),
               d, line + i);
  };
  for (Index i = 0; i < count - lanes; i += lanes) write(i);
  write(count - lanes);
}

/// `line[places]`, where all lie within `Vectors` vectors from `first` on; with 0, anywhere.
template <Index Vectors, class D, class Places>
HWY_INLINE hn::Vec<D> pick_from_line(D d, const hn::TFromD<D>* line, Index first, Places places) {
  if constexpr (Vectors == 0) {
    return hn::GatherIndex(d, line, places);
  } else {
    constexpr Index lanes = lane_count<D>;
    const hn::RebindToSigned<D> ints;
    const auto number = [&](Index value) HWY_ATTR {
      return hn::Set(ints, static_cast<hn::TFromV<Places>>(value));
    };
    const auto near = hn::Sub(places, number(first));
    const auto order =
        hn::IndicesFromVec(d, Vectors == 1 ? near : hn::And(near, number(lanes - 1)));
    auto picked = hn::TableLookupLanes(hn::LoadU(d, line + first), order);
#pragma GCC unroll 4
    for (Index k = 1; k != Vectors; ++k) {
      picked = hn::IfThenElse(hn::RebindMask(d, hn::Gt(near, number(k * lanes - 1))),
                              hn::TableLookupLanes(hn::LoadU(d, line + first + k * lanes), order),
                              picked);
    }
    return picked;
  }
}

template <class T, Index Vectors>
void blend_columns(std::byte* to, Index count, const ResizeTables<WeightOf<T>> tables) {
  const hn::ScalableTag<WeightOf<T>> d;
  write_samples<T>(d, to, count, [&](Index i) HWY_ATTR __attribute__((always_inline)) {
    const auto places = hn::LoadU(hn::RebindToSigned<decltype(d)>(), tables.lower + i);
    const Index first = first_neighbour(tables, i);
    return blend<T>(d, pick_from_line<Vectors>(d, tables.line, first, places),
                    pick_from_line<Vectors>(d, tables.line + tables.channels, first, places),
                    hn::LoadU(d, tables.weight + i));
  });
}

template <class T>
void resize_box(const PlaneBox& to, const PlaneBox& from, const std::array<Rescaling, 2>& axes,
                Index channels, Address workspace) {
  using W = WeightOf<T>;
  constexpr Index lanes = lane_count<hn::ScalableTag<W>>;
  const Index width = from.extent[1] * channels;
  const Index count = to.extent[1] * channels;
  const Index room = resize_workspace_bytes(std::max(from.extent[1], to.extent[1])) / 3;
  std::byte* const memory = pointer_to(workspace);
  // Vectors reach past both ends of the line.
  W* const line = std::fill_n(reinterpret_cast<W*>(memory), resize_slack / 8, W{});
  std::fill_n(line + width, resize_slack - resize_slack / 8, W{});
  const ResizeTables<W> tables{line, reinterpret_cast<SignedOfSize<sizeof(W)>*>(memory + room),
                               reinterpret_cast<W*>(memory + 2 * room), channels};
  place_columns(tables, to, from, axes[1]);
  if (channels != 1) place_channels(tables, to.extent[1]);
  const Index spread = spread_of(tables, count);
  const auto blend_line = spread < lanes       ? blend_columns<T, 1>
                          : spread < 2 * lanes ? blend_columns<T, 2>
                          : spread < 4 * lanes ? blend_columns<T, 4>
                                               : blend_columns<T, 0>;
  const auto row_at = [&](Index row) {
    return pointer_to(advance(from.data, row - from.origin[0], from.stride[0]));
  };
  for (Index row = 0; row != to.extent[0]; ++row) {
    const Rescaling::Between between = axes[0].at(to.origin[0] + row);
    blend_rows<T>(tables.line, row_at(between.lower),
                  row_at(between.weight == 0 ? between.lower : between.upper), width,
                  between.weight);
    blend_line(pointer_to(advance(to.data, row, to.stride[0])), count, tables);
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
