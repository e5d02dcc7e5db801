#include "routines/keys.hpp"

#ifdef PLEAT_VQSORT
#include <hwy/contrib/sort/vqsort.h>
#endif

#include <pleat/kernel/compiled.hpp>

#include "support/element_types.hpp"

#define PLEAT_PER_TARGET_FILE "routines/keys.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

constexpr Index most_counted = 40;

/// Counts the keys that precede each. That takes more comparisons than a sort, but no branch on
/// them.
template <class Key>
void sort_by_counting(Key* keys, Index count) {
  std::array<Key, most_counted> copies{};
  Key* const given = copies.data();
  std::copy_n(keys, count, given);
  for (Index i = 0; i != count; ++i) {
    Index place = 0;
    for (Index j = 0; j != i; ++j) place += given[i] < given[j] ? 0 : 1;
    for (Index j = i + 1; j != count; ++j) place += given[j] < given[i] ? 1 : 0;
    keys[place] = given[i];
  }
}

}  // namespace

KeyCode::KeyCode(ElementType type, bool descending, bool merges_zeros)
    : has_one_zero(merges_zeros) {
  with_element(type, [this]<class T>(T) {
    if constexpr (Floating<T>) {
      infinity = std::bit_cast<SignedOfSize<sizeof(T)>>(
          static_cast<T>(std::numeric_limits<float>::infinity()));
    } else if constexpr (Integer<T> && std::is_unsigned_v<T>) {
      inverted = -1 - std::int64_t{std::numeric_limits<SignedOfSize<sizeof(T)>>::max()};
    }
  });
  if (descending) inverted = ~inverted;
}

template <class Key>
const KeyLoops<Key>& key_loops() {
  static constexpr std::array by_level{baseline::Keys<Key>::loops, avx2::Keys<Key>::loops,
                                       avx512::Keys<Key>::loops};
  return by_level[current_level()];
}

template const KeyLoops<std::int8_t>& key_loops();
template const KeyLoops<std::int16_t>& key_loops();
template const KeyLoops<std::int32_t>& key_loops();
template const KeyLoops<std::int64_t>& key_loops();

template <class Key>
void sort_keys(Key* keys, Index count) {
  // Either way below takes about half a microsecond to start.
  if (count <= most_counted) return sort_by_counting(keys, count);
  if constexpr (sizeof(Key) == 1) {
    std::array<Index, 256> counts{};
    for (Index i = 0; i != count; ++i) ++counts.data()[keys[i] + 128];
    for (int key = -128; key != 128; ++key)
      keys = std::fill_n(keys, counts.data()[key + 128], static_cast<Key>(key));
  } else {
#ifdef PLEAT_VQSORT
    thread_local const hwy::Sorter sorter;
    sorter(keys, static_cast<std::size_t>(count), hwy::SortAscending());
#else
    std::sort(keys, keys + count);
#endif
  }
}

template void sort_keys(std::int8_t*, Index);
template void sort_keys(std::int16_t*, Index);
template void sort_keys(std::int32_t*, Index);
template void sort_keys(std::int64_t*, Index);
template void sort_keys(hwy::uint128_t*, Index);

}  // namespace pleat::detail
