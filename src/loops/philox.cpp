#include <pleat/graph/generators.hpp>
#include <pleat/kernel/compiled.hpp>

#define PLEAT_PER_TARGET_FILE "loops/philox.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

void philox(const RandomStream& stream, std::uint64_t first_counter, RandomBatch& batch) {
  static constexpr std::array by_level{baseline::philox_batch, avx2::philox_batch,
                                       avx512::philox_batch};
  by_level[current_level()](stream, first_counter, batch);
  if (stream.bound == 0) return;
  __extension__ using WideWord = unsigned __int128;
  for (std::uint64_t& word : batch)
    word = static_cast<std::uint64_t>(WideWord{word} * stream.bound >> 64U);
}

}  // namespace pleat::detail
