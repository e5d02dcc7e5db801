// Random words. Each is found from its row-major position, so any tiling gives the same ones.

#include "stages/random.hpp"

#include <cstring>

#include "run/worker.hpp"

namespace pleat::detail {
namespace {

/// Keeps its last batch, which several short rows may share.
template <class Word>
class WordWriter {
 public:
  explicit WordWriter(RandomStream stream) : stream_(stream) {}

  void write(Index position, Index count, Address to, Index stride) {
    while (count != 0) {
      if (position / batch_words != number_) {
        number_ = position / batch_words;
        philox(stream_, static_cast<std::uint64_t>(number_) * (batch_.size() / 2), batch_);
      }
      const Index skipped = position % batch_words;
      const Index run = std::min(count, batch_words - skipped);
      const std::byte* const from = std::as_bytes(std::span(batch_)).data() + skipped * bytes;
      if (stride == bytes) {
        std::memcpy(pointer_to(to), from, static_cast<std::size_t>(run * bytes));
      } else {
        for (Index i = 0; i != run; ++i)
          std::memcpy(pointer_to(advance(to, i, stride)), from + i * bytes, sizeof(Word));
      }
      to = advance(to, run, stride);
      position += run;
      count -= run;
    }
  }

 private:
  static constexpr Index bytes = sizeof(Word);
  static constexpr Index batch_words = sizeof(RandomBatch) / sizeof(Word);

  RandomStream stream_;
  RandomBatch batch_{};
  Index number_ = -1;
};

template <class Word>
class RandomStage final : public Stage {
 public:
  RandomStage(Pipeline& pipeline, RandomStream stream, Result result)
      : Stage("random", pipeline.keep(result), sizeof(Word)), stream_(stream) {
    cost = 4 * sizeof(Word);
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Placement positions = Placement::dense(0, Region::whole(sizes), 1);
    const auto first = static_cast<Index>(positions.of(region, Region::whole(sizes)).data);
    worker.perform([stream = stream_, region, steps = positions.stride, first, to] {
      WordWriter<Word> writer(stream);
      write_from(0, writer, {region, steps, to.stride}, first, to.data);
    });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override { return region; }

 private:
  struct Rows {
    const Region& region;
    /// How far a step along each axis moves the position, and the address.
    const Axes& steps;
    const Axes& strides;
  };

  static void write_from(std::size_t axis, WordWriter<Word>& writer, const Rows& rows,
                         Index position, Address to) {
    const Index extent = rows.region.rank == 0 ? 1 : rows.region.extent[axis];
    if (axis + 1 >= rows.region.rank) return writer.write(position, extent, to, rows.strides[axis]);
    for (Index i = 0; i != extent; ++i) {
      write_from(axis + 1, writer, rows, position + i * rows.steps[axis],
                 advance(to, i, rows.strides[axis]));
    }
  }

  RandomStream stream_;
};

template <class Word>
const Stage& random_stage(Pipeline& pipeline, RandomStream stream, Result result) {
  return pipeline.make<RandomStage<Word>>(pipeline, stream, result);
}

}  // namespace

const Source& add_random(Pipeline& pipeline, RandomStream stream, Index word_bytes, Result result) {
  if (volume(result.sizes) == 0) return pipeline.empty(word_bytes, result.sizes);
  const auto make = word_bytes == 4 ? random_stage<std::uint32_t> : random_stage<std::uint64_t>;
  return pipeline.source(make(pipeline, stream, result), result.sizes);
}

}  // namespace pleat::detail
