// Solves the heat equation on a plate, in memory that another part of the program owns.

#include <numbers>
#include <vector>

#include "example.hpp"

namespace {

/// Time step times diffusivity, over the square of the spacing.
constexpr double rate = 0.2;

/// The edges keep their temperatures. Rows lie `pitch` elements apart.
void diffuse(double* cells, pl::Index rows, pl::Index columns, pl::Index pitch, int steps) {
  const pl::View<double, 2> plate = pl::borrow(cells, {rows, columns}, {pitch, 1});
  pl::Tensor spare = plate;
  pl::View<double, 2> now = plate;
  pl::View<double, 2> next = spare;
  const auto inner = [&](const pl::View<double, 2>& u, pl::Index down, pl::Index right) {
    return pl::crop(u, {.origin = {1 + down, 1 + right}, .sizes = {rows - 2, columns - 2}});
  };
  for (int step = 0; step != steps; ++step) {
    const auto around = inner(now, -1, 0) + inner(now, 1, 0) + inner(now, 0, -1) + inner(now, 0, 1);
    inner(next, 0, 0) = (1 - 4 * rate) * inner(now, 0, 0) + rate * around;
    swap(now, next);
  }
  if (now.data() != cells) plate.assign(now);
}

bool run() {
  constexpr pl::Index side = 129;
  constexpr pl::Index pitch = 136;
  constexpr int steps = 501;
  constexpr double angle = std::numbers::pi / (side - 1);

  // This pattern keeps its shape, and each step multiplies it by a known factor.
  const double decay = std::pow(1 - 4 * rate * (1 - std::cos(angle)), steps);
  std::vector<double> cells(side * pitch);
  std::vector<double> expected(side * pitch);
  for (std::size_t y = 0; y != side; ++y) {
    for (std::size_t x = 0; x != side; ++x) {
      cells[y * pitch + x] =
          std::sin(angle * static_cast<double>(y)) * std::sin(angle * static_cast<double>(x));
      expected[y * pitch + x] = decay * cells[y * pitch + x];
    }
  }
  diffuse(cells.data(), side, side, pitch, steps);
  std::cout << "the middle cools from 1 to " << cells[side / 2 * pitch + side / 2] << '\n';
  return report("difference from the exact solution",
                largest_difference(pl::borrow(cells), pl::borrow(expected)), 1e-12);
}

}  // namespace

int main() { return exit_status(run); }
