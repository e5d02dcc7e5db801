#include "loops/streaming.hpp"

#include <hwy/cache_control.h>

#include <cstring>

#include "loops/copy.hpp"

namespace pleat::detail {
namespace {

/// In a shorter row, the two ends that cannot be streamed cost more than the rest saves.
constexpr Index least_cut_row = 2048;
/// Small, so that the streamed stores of one chunk overlap the loads of the next.
constexpr Index chunk_bytes = 2048;

class Streamer {
 public:
  Streamer(TileLoop loop, const Tile& whole, std::span<const Index> steps, Index lanes)
      : loop_(loop), whole_(whole), steps_(steps), lanes_(lanes), bytes_(steps[0]) {}

  /// Streams the whole lines of each row, and stores its two ends as usual.
  void cut_rows() const {
    const Index line = cache_line / bytes_;
    const Index rows_ahead = ceil_div(4 * least_cut_row, whole_.length * bytes_);
    for (Index row = 0; row != whole_.rows; ++row) {
      std::byte* const out = whole_.out + row * whole_.out_row_stride;
      Index head = static_cast<Index>(-address_of(out) % cache_line) / bytes_;
      while (head != 0 && head < lanes_) head += line;
      Index tail = (whole_.length - head) % line;
      while (tail != 0 && tail < lanes_) tail += line;
      // The ends are read before they are written, which would hold up the streamed stores.
      const Address later = advance(address_of(out), rows_ahead, whole_.out_row_stride);
      for (const Index at : {Index{0}, line, whole_.length - 1 - line, whole_.length - 1}) {
        if (head + tail != 0) hwy::Prefetch(pointer_to(advance(later, at, bytes_)));
      }
      const Index end = whole_.length - tail;
      if (head != 0) run({row, 1, 0, head}, out, false);
      run({row, 1, head, end}, out + head * bytes_, true);
      if (tail != 0) run({row, 1, end, whole_.length}, out + end * bytes_, false);
    }
  }

  /// Computes chunks of adjacent rows into a buffer, and streams the lines that each completes.
  void buffer_rows(Index first_row, Index end_row) const {
    alignas(cache_line) std::array<std::byte, 2 * chunk_bytes + cache_line> buffer;
    std::byte* to = whole_.out + first_row * whole_.out_row_stride;
    const Index row_bytes = whole_.length * bytes_;
    const Index rows_at_once = std::max<Index>(chunk_bytes / row_bytes, 1);
    const Index columns_at_once = chunk_bytes / bytes_;
    Index held = 0;
    for (Index row = first_row; row < end_row; row += rows_at_once) {
      for (Index first = 0; first != whole_.length;) {
        const Index left = whole_.length - first;
        const Part part{row, std::min(rows_at_once, end_row - row), first,
                        left < 2 * columns_at_once ? whole_.length : first + columns_at_once};
        run(part, buffer.data() + held, false);
        held += part.rows * (part.end - first) * bytes_;
        first = part.end;
        const auto rest = static_cast<Index>(advance(address_of(to), 1, held) % cache_line);
        if (rest >= held) continue;
        stream_bytes(to, buffer.data(), held - rest);
        std::memmove(buffer.data(), buffer.data() + held - rest, static_cast<std::size_t>(rest));
        to += held - rest;
        held = rest;
      }
    }
    std::memcpy(to, buffer.data(), static_cast<std::size_t>(held));
  }

 private:
  struct Part {
    Index row;
    Index rows;
    Index first;
    Index end;
  };

  void run(const Part& part, std::byte* out, bool stream) const {
    std::array<Slot, max_operands + max_seams> operands;
    for (std::size_t k = 0; k + 1 != steps_.size(); ++k) {
      operands[k] = whole_.slots[k];
      operands[k].data += part.row * operands[k].row_stride + part.first * steps_[k + 1];
    }
    Tile tile = whole_;
    tile.slots = operands.data();
    tile.out = out;
    tile.rows = part.rows;
    tile.length = part.end - part.first;
    tile.stream = stream;
    tile.out_ahead = 0;
    loop_(tile);
  }

  TileLoop loop_;
  const Tile& whole_;
  std::span<const Index> steps_;
  Index lanes_;
  Index bytes_;
};

}  // namespace

void run_streaming(TileLoop loop, const Tile& tile, std::span<const Index> row, Index lanes,
                   bool loop_streams) {
  const Streamer streamer(loop, tile, row, lanes);
  const Index row_bytes = tile.length * row[0];
  const Address edges = address_of(tile.out) | static_cast<Address>(tile.out_row_stride) |
                        static_cast<Address>(row_bytes);
  if (loop_streams && edges % cache_line == 0) {
    Tile aligned = tile;
    aligned.stream = true;
    aligned.out_ahead = 0;
    loop(aligned);
  } else if (loop_streams && row_bytes >= least_cut_row) {
    streamer.cut_rows();
  } else if (tile.out_row_stride == row_bytes && tile.rows * row_bytes >= least_cut_row) {
    streamer.buffer_rows(0, tile.rows);
  } else if (row_bytes >= least_cut_row) {
    for (Index number = 0; number != tile.rows; ++number) streamer.buffer_rows(number, number + 1);
  } else {
    loop(tile);
  }
}

}  // namespace pleat::detail
