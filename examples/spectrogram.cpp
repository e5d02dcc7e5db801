// Draws the log-mel spectrogram of a rising tone. `spectrogram [OUT.png]`

#include <numbers>
#include <pleat/fft.hpp>

#include "example.hpp"
#include "picture.hpp"

namespace {

constexpr double rate = 22'050;
constexpr pl::Index frame = 2048;
constexpr pl::Index hop = 256;
constexpr pl::Index bands = 128;
constexpr double pi = std::numbers::pi;

/// Pitch as it is heard, in bands.
auto band_of(const auto& hertz) {
  return log(1 + hertz / 700) * ((bands + 1) / std::log(1 + rate / 2 / 700)) - 1;
}

/// `(frames, bands)`, in decibels. Neither the frames nor their spectra are ever stored.
pl::Tensor<float, 2> log_mel(const pl::Tensor<float, 1>& signal) {
  const pl::Tensor hann = square(sin(pl::arange<float>(frame) * (pi / frame)));
  const auto hertz = pl::arange<float>(frame / 2 + 1).unsqueeze(1) * (rate / frame);
  const pl::Tensor triangles = relu(1 - abs(band_of(hertz) - pl::arange<float>(bands)));

  const auto frames = pl::windows(signal, pl::Window<1>{.kernel = frame, .stride = hop});
  const auto power = square(abs(pl::rfft(frames * hann)));
  return log(matmul(power, triangles) + 1e-6F) * (10 / std::numbers::ln10);
}

std::string path = "spectrogram.png";

bool run() {
  // Six seconds, in which the tone rises from 200 Hz by 1,000 Hz a second.
  const auto seconds = pl::arange<double>(6 * 22'050) / rate;
  const pl::Tensor<float, 1> signal =
      sin(2 * pi * (200 + 500 * seconds) * seconds) + 0.01F * noise(seconds.sizes(), 1);
  const pl::Tensor decibels = log_mel(signal);

  // The loudest 80 decibels, from black through red to white, with high notes at the top.
  const auto level = (decibels - decibels.amax()).transpose(0, 1).flip(0) / 80 + 1;
  write_picture(path, 255 * clamp(pl::stack(0, 3 * level, 3 * level - 1, 3 * level - 2), 0, 1));
  std::cout << "wrote " << path << '\n';

  const auto middles = (pl::arange<float>(decibels.size(0)) * hop + frame / 2) / rate;
  const float error = abs(decibels.argmax(1) - band_of(200 + 1000 * middles)).amax().item();
  return report("bands between the loudest and the tone", error, 1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) path = argv[1];
  return exit_status(run);
}
