// Several time steps of a stencil.

#include "trial.hpp"

namespace programs {
namespace {

void heat_steps(const Trial& trial) {
  const auto start = noise(1, 4096, 4096);
  const auto step = [](const auto& u) {
    const auto at = [&](I i, I j) {
      return u.narrow(0, i, u.size(0) - 2).narrow(1, j, u.size(1) - 2);
    };
    return 0.2F * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) + at(1, 1));
  };
  trial.fused([&] {
    pl::Lazy<float, 2> u = start;
    for (int i = 0; i < 8; ++i) u = step(u);
    return u;
  });
  trial.stepwise([&] {
    pl::Tensor u = step(start);
    for (int i = 1; i < 7; ++i) u = pl::eval(step(u));
    return step(u);
  });
}

void periodic_steps(const Trial& trial) {
  const auto x = noise(1, 512, 512);
  const auto step = [](const auto& u) {
    return (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1)) * 0.25F;
  };
  trial.fused([&] {
    pl::Lazy<float, 2> u = x;
    for (int i = 0; i < 10; ++i) u = step(u);
    return u;
  });
  trial.stepwise([&] {
    pl::Tensor u = step(x);
    for (int i = 1; i < 9; ++i) u = pl::eval(step(u));
    return step(u);
  });
}

}  // namespace

std::vector<Row> rows() { return {{"heat_steps", heat_steps}, {"periodic_steps", periodic_steps}}; }

}  // namespace programs
