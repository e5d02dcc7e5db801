// Times seeded random programs as one assignment, and step by step, on one thread. Without a
// count, or with 0, it also times planning, and time steps with each kind of border.
//
//   pleat-random-programs [COUNT [FIRST_SEED]]

#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <random>

#include "programs/graph.hpp"

namespace {

namespace pl = pleat;
using graphs::Array;
using graphs::Program;

constexpr double allowed_ratio = 1.2;
constexpr double allowed_microseconds = 50;
constexpr double allowed_planning_ratio = 15;

double microseconds_of(const auto& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

Array noise(pl::Index rows, pl::Index columns) {
  return sin(pl::arange<float>(rows * columns).reshape({rows, columns}) * 0.01F);
}

struct Times {
  double first = HUGE_VAL;
  double second = HUGE_VAL;
};

/// The least of each, over rounds in which they take turns.
Times race(const auto& first, const auto& second) {
  Times least;
  double spent = 0;
  for (int round = 0; round < 3 || (round < 40 && spent < 30'000); ++round) {
    least.first = std::min(least.first, microseconds_of(first));
    least.second = std::min(least.second, microseconds_of(second));
    spent += least.first + least.second;
  }
  return least;
}

/// Another tenant can slow a few rounds by half, so a miss gets further races.
Times race_until_sure(const auto& first, const auto& second, double ratio) {
  Times least = race(first, second);
  for (int i = 0; i != 4 && least.first > ratio * least.second + allowed_microseconds; ++i) {
    const Times more = race(first, second);
    least = {std::min(least.first, more.first), std::min(least.second, more.second)};
  }
  return least;
}

void race_programs(unsigned count, unsigned first_seed) {
  unsigned misses = 0;
  double logs = 0;
  double worst = 0;
  for (unsigned seed = first_seed; seed != first_seed + count; ++seed) {
    std::mt19937 engine(seed);
    const auto spread = [&](double least, double most) {
      return least * std::pow(most / least, static_cast<double>(engine()) / 0x1p32);
    };
    const auto steps = static_cast<std::size_t>(spread(2, 101));
    const double cells = spread(1024, std::min(0x1p24, 1e8 / static_cast<double>(steps)));
    const auto columns = static_cast<pl::Index>(std::sqrt(cells * spread(0.25, 4)));
    const Array input = noise(static_cast<pl::Index>(cells) / columns, columns);
    const Program program(seed, steps);
    Array out = input;
    const auto [fused, stepwise] =
        race_until_sure([&] { out = program.fused(input); },
                        [&] { out = program.step_by_step(input); }, allowed_ratio);
    if (count == 1) std::cout << program.text() << '\n' << pl::explain(out, program.fused(input));
    logs += std::log(fused / stepwise);
    worst = std::max(worst, (fused - allowed_microseconds) / stepwise);
    if (count != 1 && fused <= allowed_ratio * stepwise + allowed_microseconds) continue;
    misses += fused > allowed_ratio * stepwise + allowed_microseconds ? 1 : 0;
    std::printf("seed %u, %zu steps on %td x %td: %.0f against %.0f us, %.2fx\n", seed, steps,
                input.size(0), columns, fused, stepwise, fused / stepwise);
  }
  std::printf(
      "%u programs: fused takes %.2fx the time in geometric mean, and at worst %.2fx plus "
      "%.0f us; %u over %.1fx\n",
      count, std::exp(logs / count), worst, allowed_microseconds, misses, allowed_ratio);
}

/// `prepare` would record the calls too, so this times `explain`, which plans and prints.
void race_planning() {
  const Array input = noise(1024, 1024);
  constexpr unsigned count = 20;
  double logs = 0;
  double worst = 0;
  for (unsigned seed = 0; seed != count; ++seed) {
    const graphs::Value few = Program(seed, 100).fused(input);
    const graphs::Value many = Program(seed, 1000).fused(input);
    const auto [longer, shorter] = race_until_sure(
        [&] { pl::explain(many); }, [&] { pl::explain(few); }, allowed_planning_ratio);
    logs += std::log(longer / shorter);
    worst = std::max(worst, longer / shorter);
  }
  std::printf(
      "planning 1,000 steps takes %.1fx the time of 100 in geometric mean, and at worst %.1fx\n",
      std::exp(logs / count), worst);
}

template <std::size_t N>
pl::Lazy<float, N> stencil(const pl::Lazy<float, N>& u) {
  const auto at = [&](std::size_t moved, pl::Index shift) {
    pl::Lazy<float, N> part = u;
    for (std::size_t axis = 0; axis != N; ++axis)
      part = part.narrow(axis, axis == moved ? 1 + shift : 1, u.size(axis) - 2);
    return part;
  };
  const auto cross = at(0, 0) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 1);
  if constexpr (N == 2) {
    return cross * 0.2F;
  } else {
    return (cross + at(2, -1) + at(2, 1)) * 0.14F;
  }
}

template <std::size_t N>
void race_time_steps(const pl::Shape<N>& sizes) {
  using Field = pl::Lazy<float, N>;
  const pl::Tensor<float, N> start = noise(1, pl::zeros(sizes).numel()).reshape(sizes);
  const auto race_with = [&](const char* name, const auto& grow) {
    const auto steps = [&](bool is_fused) {
      Field u = start;
      for (int i = 0; i != 4; ++i) {
        if (i != 0 && !is_fused) u = pl::eval(u);
        for (pl::Index axis = 0; axis != pl::Index{N}; ++axis) u = grow(u, axis);
        u = stencil(u);
      }
      return u;
    };
    pl::Tensor out = steps(true);
    const auto [fused, stepwise] = race([&] { out = steps(true); }, [&] { out = steps(false); });
    std::printf(" %s %.2fx", name, fused / stepwise);
  };
  const auto padded_with = [](auto border) {
    return [border](const Field& u, pl::Index axis) { return pl::pad(u, axis, 1, 1, border); };
  };
  std::printf("four time steps in %zu dimensions, fused against separate:", N);
  race_with("shrinking", [](const Field& u, pl::Index) { return u; });
  race_with("padded", padded_with(0));
  race_with("reflected", padded_with(pl::border::reflect));
  race_with("periodic", padded_with(pl::border::circular));
  std::printf("\n");
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the run.
int main(int count, char** arguments) {
  pl::set_num_threads(1);
  const auto number = [&](int i, unsigned otherwise) {
    return i < count ? static_cast<unsigned>(std::stoul(arguments[i])) : otherwise;
  };
  if (number(1, 300) != 0) race_programs(number(1, 300), number(2, 0));
  if (count > 1 && number(1, 0) != 0) return 0;
  race_planning();
  race_time_steps<2>({3000, 3000});
  race_time_steps<3>({200, 200, 200});
}
