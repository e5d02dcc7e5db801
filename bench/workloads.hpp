#pragma once

#include <functional>
#include <pleat/pleat.hpp>
#include <string>

namespace bench {

/// A workload with its inputs made.
struct Prepared {
  std::function<void()> run;
  /// A weighted mean of the result, which `compare.py` checks against the peers'.
  std::function<double()> digest = [] { return 0.0; };
  /// The least memory traffic: the inputs and the result, once each.
  double bytes = 0;
  /// Multiplies and adds, or 0 where memory is the limit.
  double flops = 0;
  pleat::Explanation plan = {};

  Prepared with_flops(double count) && {
    flops = count;
    return std::move(*this);
  }
};

struct Workload {
  std::string name;
  std::function<Prepared()> prepare;
};

std::vector<Workload> float_workloads();
std::vector<Workload> double_workloads();
std::vector<Workload> product_workloads();
std::vector<Workload> small_workloads();
std::vector<Workload> peak_workloads();

/// The same values as `make_input` in peers/workloads.py. `offset` misaligns the memory.
template <class T = float, std::size_t N>
pleat::View<T, N> input(const pleat::detail::BracedList<N>& sizes, pleat::Index seed,
                        pleat::Index offset = 0) {
  const pleat::Index count = pleat::zeros(sizes).numel();
  pleat::Tensor<T, 1> memory({offset + count});
  for (T& value : std::span(memory.data() + offset, memory.end())) {
    const pleat::Index byte = (seed++ * 7919 % 65521) % 256;
    value = std::integral<T> ? static_cast<T>(byte)
                             : static_cast<T>(static_cast<double>(byte) / 128 - 0.99);
  }
  return memory.narrow(0, offset, count).view(sizes);
}

template <class T, std::size_t N>
double digest_of(const pleat::Tensor<T, N>& result) {
  double total = 0;
  pleat::Index position = 0;
  for (const T value : result)
    total += std::abs(static_cast<double>(value)) * static_cast<double>(position++ % 13 + 1);
  return total / static_cast<double>(position);
}

/// Each run builds the expression, plans it, and assigns it to a tensor that already exists.
template <class Build, class... Inputs>
Prepared assignment(Build build, Inputs... inputs) {
  const auto bytes_of = [](const auto& array) {
    return static_cast<double>(array.numel()) * sizeof(*array.data());
  };
  using Result = decltype(pleat::eval(build(inputs...)));
  const auto out = std::make_shared<Result>(build(inputs...));
  return {[=] { *out = build(inputs...); }, [out] { return digest_of(*out); },
          (bytes_of(*out) + ... + bytes_of(inputs)), 0, pleat::explain(*out, build(inputs...))};
}

}  // namespace bench
