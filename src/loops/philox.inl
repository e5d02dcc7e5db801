// Philox4x32-10, with one counter in each lane. A word lies in the low half of its 64 bits.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class D>
HWY_INLINE Vec<D> low_half_times(D d, Vec<D> words, std::uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Mul(hn::And(words, hn::Set(d, 0xFFFFFFFF)), hn::Set(d, factor));
#else
  const hn::Repartition<std::uint32_t, D> halves;
  return hn::MulEven(hn::BitCast(halves, words), hn::BitCast(halves, hn::Set(d, factor)));
#endif
}

void philox_batch(const RandomStream& stream, std::uint64_t first_counter, RandomBatch& batch) {
  const hn::CappedTag<std::uint64_t, 8> d;
  const auto low_half = hn::Set(d, 0xFFFFFFFF);
  for (std::size_t i = 0; 2 * i != batch.size(); i += hn::Lanes(d)) {
    auto first = hn::Add(hn::Iota(d, 0), hn::Set(d, first_counter + i));
    auto second = hn::ShiftRight<32>(first);
    auto third = hn::Set(d, stream.stream);
    auto fourth = hn::ShiftRight<32>(third);
    auto low_key = hn::Set(d, stream.seed);
    auto high_key = hn::ShiftRight<32>(low_key);
    HWY_UNROLL(10)
    for (int round = 0; round != 10; ++round) {
      const auto of_first = low_half_times(d, first, 0xD2511F53);
      const auto of_third = low_half_times(d, third, 0xCD9E8D57);
      first = hn::Xor(hn::ShiftRight<32>(of_third), hn::Xor(second, low_key));
      third = hn::Xor(hn::ShiftRight<32>(of_first), hn::Xor(fourth, high_key));
      second = of_third;
      fourth = of_first;
      low_key = hn::Add(low_key, hn::Set(d, 0x9E3779B9));
      high_key = hn::Add(high_key, hn::Set(d, 0xBB67AE85));
    }
    hn::StoreInterleaved2(hn::Or(hn::And(first, low_half), hn::ShiftLeft<32>(second)),
                          hn::Or(hn::And(third, low_half), hn::ShiftLeft<32>(fourth)), d,
                          batch.data() + 2 * i);
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
