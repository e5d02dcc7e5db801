// Fixed-size arrays, pleat's beside Eigen's, in one file and so at the same flags.

#include <Eigen/Core>
#include <pleat/pleat.hpp>

#include "../duel.hpp"

namespace {

using namespace pleat::literals;
using Own = pleat::FixedTensor<float, 4, 4>;
using Peer = Eigen::Array<float, 4, 4, Eigen::RowMajor>;

/// Hides the arrays from the optimizer, so that each call loads and stores them.
template <class Array>
void escape(std::array<Array, 4>& arrays) {
  asm volatile("" : "+m"(arrays));
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the run.
int main(int argc, char** argv) {
  alignas(64) std::array<Own, 4> own;
  alignas(64) std::array<Peer, 4> peer;
  for (std::size_t k = 0; k != own.size(); ++k) {
    for (int i = 0; i != 16; ++i)
      own[k].data()[i] = peer[k].data()[i] = static_cast<float>(i * argc) + static_cast<float>(k);
  }
  bench::duel(
      "fixed 4 x 4 `a * b + c.transpose(0_c, 1_c)`",
      std::string("Eigen, both at `") + argv[argc - 1] + "`",
      [&] {
        own[0] = own[1] * own[2] + own[3].transpose(0_c, 1_c);
        escape(own);
      },
      [&] {
        peer[0] = peer[1] * peer[2] + peer[3].transpose();
        escape(peer);
      });
  return std::equal(own[0].begin(), own[0].end(), peer[0].data()) ? 0 : 1;
}
