// Denoises a picture with an overlapping-patch filter, fused and then step by step.
//
// Each 7 x 7 patch is pulled toward its own mean, the more so the nearer its variance is to the
// noise's (a local Wiener filter). Each pixel then averages the 49 patches that cover it, and
// trusts the flat ones most.

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>

#include "picture.hpp"

namespace pl = pleat;

namespace {

constexpr pl::Window<2> patch{.kernel = 7, .padding = 3};

/// `step` is applied to each intermediate: it either leaves it lazy or computes it.
auto denoised(const Picture& noisy, float sigma, const auto& step) {
  const pl::Shape<2> sizes{noisy.size(1), noisy.size(2)};
  const auto patches = step(pl::im2col(noisy.unsqueeze(1), patch, pl::border::replicate));
  const auto mean = step(patches.mean(1, pl::keepdim));
  const auto detail = step(patches - mean);
  const auto variance = step(step(square(detail)).mean(1, pl::keepdim));
  const auto gain = step(relu(1 - 1.2F * sigma * sigma / (variance + 1e-6F)));
  const auto trust = step(1 / (gain + 0.05F));
  const auto estimates = step(step(mean + step(gain * detail)) * trust);
  const auto weights = step(pl::col2im(trust.expand(patches.sizes()), sizes, patch));
  return (step(pl::col2im(estimates, sizes, patch)) / weights).squeeze(1);
}

/// The mask cancels smooth shading, and multiplies the deviation of white noise by 6.
float estimated_sigma(const Picture& noisy) {
  const pl::Tensor<float, 2> mask({3, 3}, {1, -2, 1, -2, 4, -2, 1, -2, 1});
  const auto response =
      (pl::windows(noisy, {.kernel = 3, .padding = 1}, pl::border::replicate) * mask).sum({-2, -1});
  constexpr float deviation_over_mean_size = 1.2533F;
  return abs(response).mean().item() * deviation_over_mean_size / 6;
}

double milliseconds(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

Picture filter_and_report(const Picture& noisy) {
  const float sigma = estimated_sigma(noisy);
  const auto fused = denoised(noisy, sigma, [](const auto& e) { return e; });
  const pl::Explanation plan = pl::explain(fused);
  Picture result(noisy.sizes());
  const double fused_time = milliseconds([&] { result = fused; });
  const pl::Index fused_bytes = plan.temporary_bytes + plan.scratch_bytes * pl::num_threads();
  std::cout << plan << std::fixed << std::setprecision(1) << "\nestimated noise  sigma " << sigma
            << "\nfused            " << fused_time << " ms, "
            << static_cast<double>(fused_bytes) / 1e6 << " MB of intermediates\n";

  // Step by step takes about a kilobyte for each value.
  if (noisy.numel() > 4'000'000) {
    std::cout << "step by step     skipped: its intermediates would take over 4 GB\n";
    return result;
  }
  double stored_bytes = 0;
  const auto stored = [&stored_bytes](const auto& e) {
    stored_bytes += static_cast<double>(e.numel()) * sizeof(float);
    return pl::eval(e);
  };
  Picture stepped;
  const double stepped_time = milliseconds([&] { stepped = denoised(noisy, sigma, stored); });
  std::cout << "step by step     " << stepped_time << " ms, " << stored_bytes / 1e6
            << " MB of intermediates\n";
  if (abs(stepped - result).amax().item() > 0.1F) throw std::logic_error("the two results differ");
  return result;
}

void run(std::vector<std::string> arguments) {
  const bool adds_noise = std::erase(arguments, "--add-noise") != 0 || arguments.empty();
  if (arguments.size() > 2 ||
      std::ranges::any_of(arguments, [](const std::string& a) { return a.starts_with("--"); })) {
    throw std::runtime_error("usage: denoise [--add-noise] [IN [OUT]]");
  }
  const Picture given = arguments.empty() ? drawn_picture(384, 512) : read_picture(arguments[0]);
  const Picture noisy = adds_noise ? with_noise(given, 25) : given;
  const Picture result = filter_and_report(noisy);
  if (adds_noise) {
    const Picture blurred =
        pl::windows(noisy, {.kernel = 3, .padding = 1}, pl::border::replicate).mean({-2, -1});
    std::cout << std::setprecision(2) << "PSNR             noisy " << psnr(noisy, given)
              << " dB, 3 x 3 box blur " << psnr(blurred, given) << " dB, denoised "
              << psnr(result, given) << " dB\n";
  }
  const std::string output = arguments.size() == 2 ? arguments[1] : "denoised.png";
  write_picture(output, result);
  std::cout << "wrote " << output << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "denoise: " << error.what() << '\n';
    return 1;
  }
}
