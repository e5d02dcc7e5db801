// Copies of rows that are dense on both sides, through the cache or past it.

namespace pleat::detail::PLEAT_TARGET {
namespace {

inline constexpr Index vector_bytes = HWY_MAX_BYTES;

template <class D>
HWY_INLINE hn::Vec<D> load_at(D d, const std::byte* from) {
  return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
}

template <class D>
HWY_INLINE void store_at(D d, hn::Vec<D> v, std::byte* to) {
  hn::StoreU(v, d, reinterpret_cast<hn::TFromD<D>*>(to));
}

/// The start of the next vector of a run whose last vector starts at `last`; beyond it at the end.
HWY_INLINE Index next_vector(Index at, Index lanes, Index last) {
  return at == last ? last + 1 : std::min(at + lanes, last);
}

template <std::size_t Width>
HWY_INLINE void copy_run(std::byte* to, const std::byte* from, Index bytes) {
  const hn::CappedTag<std::uint8_t, Width> d;
  const Index last = bytes - static_cast<Index>(Width);
  for (Index i = 0; i < last; i += static_cast<Index>(Width))
    store_at(d, load_at(d, from + i), to + i);
  store_at(d, load_at(d, from + last), to + last);
}

HWY_INLINE void prefetch_run(const std::byte* first, Index ahead, Index bytes) {
  if (ahead == 0) return;
  for (Index line = 0; line < bytes; line += cache_line) prefetch_line(first, ahead + line);
  prefetch_line(first, ahead + bytes - 1);
}

/// Only whole cache lines are streamed: a line that is written both ways is slow.
void stream_run(std::byte* to, const std::byte* from, Index bytes) {
  const hn::ScalableTag<std::uint8_t> d;
  const auto head = std::min(static_cast<Index>(-address_of(to) % cache_line), bytes);
  const Index end = head + (bytes - head) / cache_line * cache_line;
  std::memcpy(to, from, static_cast<std::size_t>(head));
  for (Index i = head; i != end; i += vector_bytes) {
    hn::Stream(load_at(d, from + i), d, reinterpret_cast<std::uint8_t*>(to + i));
  }
  std::memcpy(to + end, from + end, static_cast<std::size_t>(bytes - end));
}

/// Streams rows that are adjacent in the destination but are not whole aligned vectors. A vector
/// that spans two rows is put together in a small buffer, some rows ahead of its use so that its
/// stores are done.
void stream_unaligned_rows(const Plane& p, Index bytes) {
  const hn::ScalableTag<std::uint8_t> d;
  const Index total = p.rows * bytes;
  const auto head = static_cast<Index>(-address_of(p.to) % cache_line);
  const Index end = head + (total - head) / cache_line * cache_line;
  hwy::Prefetch(p.to + total - 1);
  hwy::Prefetch(pointer_to(advance(address_of(p.to), 2, total)));
  std::memcpy(p.to, p.from, static_cast<std::size_t>(head));
  std::array<std::array<std::byte, 2 * vector_bytes>, 4> seams;
  const auto join = [&](Index row) HWY_ATTR {
    if (row + 1 >= p.rows) return;
    std::byte* const seam = seams.data()[row % 4].data();
    store_at(d, load_at(d, p.from + row * p.from_row + bytes - vector_bytes), seam);
    store_at(d, load_at(d, p.from + (row + 1) * p.from_row), seam + vector_bytes);
  };
  for (Index row = 0; row != 3; ++row) join(row);
  Index at = head;
  for (Index row = 0; at != end; ++row) {
    join(row + 3);
    const std::byte* const from = p.from + row * p.from_row;
    const Index start = row * bytes;
    auto* const to = reinterpret_cast<std::uint8_t*>(p.to);
    for (const Index stop = std::min(start + bytes, end) - vector_bytes; at <= stop;
         at += vector_bytes) {
      hn::Stream(load_at(d, from + (at - start)), d, to + at);
    }
    if (at == end || at == start + bytes) continue;
    hn::Stream(load_at(d, seams.data()[row % 4].data() + (at - (start + bytes - vector_bytes))), d,
               to + at);
    at += vector_bytes;
  }
  std::memcpy(p.to + end, p.from + (p.rows - 1) * p.from_row + bytes - (total - end),
              static_cast<std::size_t>(total - end));
}

/// Each row completes the cache line that the one before it began.
void stream_aligned_rows(const Plane& p, Index bytes) {
  const hn::ScalableTag<std::uint8_t> d;
  auto* to = reinterpret_cast<std::uint8_t*>(p.to);
  for (Index row = 0; row != p.rows; ++row, to += bytes) {
    const std::byte* const from = p.from + row * p.from_row;
    for (Index i = 0; i != bytes; i += vector_bytes) hn::Stream(load_at(d, from + i), d, to + i);
  }
}

void copy_rows(const Plane& plane, Index bytes) {
  const Plane p = plane;
  if (p.stream && p.to_row == bytes &&
      (address_of(p.to) | static_cast<Address>(bytes)) % vector_bytes == 0) {
    return stream_aligned_rows(p, bytes);
  }
  if (p.stream && p.to_row == bytes && bytes >= cache_line && p.rows * bytes >= 2048)
    return stream_unaligned_rows(p, bytes);
  for (Index row = 0; row != p.rows; ++row) {
    std::byte* const to = p.to + row * p.to_row;
    const std::byte* const from = p.from + row * p.from_row;
    prefetch_run(from, p.from_ahead, bytes);
    prefetch_run(to, p.to_ahead, bytes);
    if (p.stream && bytes >= 1024) {
      stream_run(to, from, bytes);
    } else if (bytes >= vector_bytes) {
      copy_run<vector_bytes>(to, from, bytes);
    } else {
      copy_run<16>(to, from, bytes);
    }
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
