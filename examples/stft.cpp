// Removes a whistle from a signal: framing, a Fourier transform, a mask, and overlap-add.

#include <numbers>
#include <pleat/fft.hpp>

#include "example.hpp"

namespace {

constexpr pl::Index frame = 256;
constexpr pl::Index hop = 64;
constexpr float turn = 2 * std::numbers::pi_v<float>;

/// Keeps the first `bins` frequencies of each frame.
pl::Tensor<float, 1> low_pass(const pl::Tensor<float, 1>& signal, pl::Index bins) {
  // With this padding, every sample lies in `frame / hop` frames.
  const auto framing = pl::covering(
      signal.sizes(), pl::Window<1>{.kernel = frame, .stride = hop, .padding = frame - hop});
  const pl::Tensor hann = 0.5F - 0.5F * cos(pl::arange<float>(frame) * (turn / frame));
  const auto spectrum = pl::rfft(pl::windows(signal, framing) * hann);
  const auto frames = pl::irfft(spectrum.narrow(1, 0, bins), frame);
  // The squares of Hann windows a quarter apart add up to 1.5.
  return pl::merge_windows(frames * hann, signal.sizes(), framing) / 1.5F;
}

bool run() {
  constexpr pl::Index samples = 16'000;
  pl::Tensor<float, 1> voice({samples});
  pl::Tensor<float, 1> recording({samples});
  for (pl::Index i = 0; i != samples; ++i) {
    const double t = static_cast<double>(i) / samples;
    const double fade = std::pow(std::sin(turn / 2 * t), 2);
    voice(i) = static_cast<float>(fade * std::sin(turn * 440 * t));
    recording(i) = voice(i) + static_cast<float>(fade * std::sin(turn * 5000 * t));
  }
  std::cout << "whistle before: " << largest_difference(recording, voice) << '\n';
  return report("whistle after", largest_difference(low_pass(recording, 40), voice), 1e-3);
}

}  // namespace

int main() { return exit_status(run); }
