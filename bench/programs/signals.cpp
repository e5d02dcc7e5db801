// A spectrogram, and scans.

#include <numbers>
#include <pleat/fft.hpp>

#include "trial.hpp"

namespace programs {
namespace {

/// A minute at 22,050 Hz. The bands are a dense matrix, as they are for the peers.
void log_mel(const Trial& trial) {
  const auto x = centred(1, 2, 60 * 22050);
  const pl::Tensor hann = square(sin(pl::arange<float>(2048) * (std::numbers::pi / 2048)));
  const auto bands = noise(2, 1025, 128);
  trial.fused([&] {
    const auto frames = pl::windows(x, pl::Window<1>{.kernel = 2048, .stride = 512});
    return log(matmul(square(abs(pl::rfft(frames * hann))), bands) + 1e-6F);
  });
}

template <I Channels>
void biquad(const Trial& trial) {
  const auto x = noise(1, Channels, (1 << 21) / Channels);
  trial.fused([&] { return pl::lfilter({0.2, 0.4, 0.2}, {1, -0.4, 0.2}, x); });
}

void cumsum_rows(const Trial& trial) {
  const auto x = noise(1, 1000, 1000);
  trial.fused([&] { return x.cumsum(1); });
}

}  // namespace

std::vector<Row> rows() {
  return {{"log_mel", log_mel},
          {"biquad_1", biquad<1>},
          {"biquad_32", biquad<32>},
          {"cumsum_rows", cumsum_rows}};
}

}  // namespace programs
