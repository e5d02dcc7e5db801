// Tables, counts and resampling, on a 1080p picture.

#include "trial.hpp"

namespace programs {
namespace {

void look_up(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1080, 1920);
  const auto table = noise<std::uint8_t>(2, 256);
  trial.fused([&] { return pl::take(table, x); });
}

void histogram(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1080, 1920);
  trial.fused([&] { return pl::bincount(x, 256); });
}

template <class T, I Rows>
void resize(const Trial& trial) {
  const auto x = noise<T>(1, 1080, 1920);
  trial.fused([&] { return pl::interpolate(x, {Rows, Rows * 16 / 9}, pl::linear); });
}

void resize_rgb(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1080, 1920, 3);
  trial.fused(
      [&] { return pl::interpolate(x.movedim(2, 0), {720, 1280}, pl::linear).movedim(0, 2); });
}

/// Turns by about 10 degrees, and leaves the corners outside.
auto turned_grid() {
  const auto x = (pl::arange<float>(1920) + 0.5F) / 960 - 1;
  const auto y = ((pl::arange<float>(1080) + 0.5F) / 540 - 1).unsqueeze(1);
  return pl::stack(-1, 0.98F * x + 0.1F * y, 0.98F * y - 0.3F * x).unsqueeze(0);
}

template <class T>
void warp(const Trial& trial) {
  const auto x = noise<T>(1, 1, 1, 1080, 1920);
  const pl::Tensor grid = turned_grid();
  trial.fused([&] { return pl::grid_sample(x, grid); });
}

void warp_rgb(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1, 1080, 1920, 3);
  const pl::Tensor grid = turned_grid();
  trial.fused([&] { return pl::grid_sample(x.movedim(3, 1), grid).movedim(1, 3); });
}

/// The grid is never stored.
void warp_affine(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1, 1, 1080, 1920);
  trial.fused([&] { return pl::grid_sample(x, turned_grid()); });
}

}  // namespace

std::vector<Row> rows() {
  return {{"look_up", look_up},
          {"histogram", histogram},
          {"shrink_u8", resize<std::uint8_t, 720>},
          {"shrink_float", resize<float, 720>},
          {"shrink_rgb", resize_rgb},
          {"enlarge_u8", resize<std::uint8_t, 1440>},
          {"enlarge_float", resize<float, 1440>},
          {"warp_u8", warp<std::uint8_t>},
          {"warp_float", warp<float>},
          {"warp_rgb", warp_rgb},
          {"warp_affine", warp_affine}};
}

}  // namespace programs
