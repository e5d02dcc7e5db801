#include "picture.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>

namespace pl = pleat;

Picture read_picture(const std::string& path) {
  int columns = 0;
  int rows = 0;
  int channels = 0;
  const auto refuse = [&path](const std::string& why) {
    return std::runtime_error("cannot read " + path + ": " + why);
  };
  if (!std::ifstream(path)) throw refuse(std::generic_category().message(errno));
  if (stbi_info(path.c_str(), &columns, &rows, &channels) == 0)
    throw refuse("it is not a PNG or JPEG picture");
  const int colours = channels < 3 ? 1 : 3;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load(path.c_str(), &columns, &rows, &channels, colours), stbi_image_free);
  if (pixels == nullptr) throw refuse("the picture is damaged or incomplete");
  return pl::borrow(pixels.get(), {rows, columns, colours}).permute({2, 0, 1});
}

void write_picture(const std::string& path, const Picture& picture) {
  const pl::Tensor pixels = pl::cast<std::uint8_t>(round(picture)).permute({1, 2, 0});
  const auto extent = [&pixels](int dim) { return static_cast<int>(pixels.size(dim)); };
  const auto append = [](void* file, void* bytes, int count) {
    static_cast<std::ofstream*>(file)->write(static_cast<char*>(bytes), count);
  };
  const std::string partial = path + ".partial";
  std::ofstream file(partial, std::ios::binary);
  const bool encoded = file && stbi_write_png_to_func(append, &file, extent(1), extent(0),
                                                      extent(2), pixels.data(), 0) != 0;
  file.close();
  std::error_code error(encoded && file ? 0 : errno, std::generic_category());
  if (encoded && file) std::filesystem::rename(partial, path, error);
  if (encoded && file && !error) return;
  std::error_code ignored;
  std::filesystem::remove(partial, ignored);
  throw std::runtime_error("cannot write " + path + ": " + error.message());
}

Picture drawn_picture(pl::Index rows, pl::Index columns) {
  const auto y = (pl::arange<float>(rows) / rows).unsqueeze(1);
  const auto x = pl::arange<float>(columns) / columns;
  const auto colour = [](float red, float green, float blue) {
    return Picture({3, 1, 1}, {red, green, blue});
  };
  const Picture sky = colour(60, 110, 190) + colour(150, 90, -40) * y + 0 * x;
  const Picture sun = where(square(x - 0.7) + square(y - 0.3) < 0.02, colour(235, 205, 70), sky);
  return where(y > 0.7 + 0.08 * sin(9 * x), colour(50, 130, 60) + 25 * sin(90 * (x + y)), sun);
}

Picture with_noise(const Picture& picture, float sigma) {
  // Every run sees the same noise.
  std::mt19937 engine(1);
  std::normal_distribution<float> normal(0, 1);
  Picture noise(picture.sizes());
  for (float& value : noise) value = normal(engine);
  return clamp(picture + sigma * noise, 0, 255);
}

double psnr(const Picture& a, const Picture& b) {
  return 10 * std::log10(255.0 * 255.0 / square(a - b).mean().item());
}
