#pragma once

#include <functional>
#include <string_view>
#include <tuple>
#include <vector>

#include "fingerprint.hpp"
#include "inputs.hpp"

namespace programs {

enum class Task : std::uint8_t { fused, stepwise, plan };

/// A row offers each of its spellings to this, which takes the one that its task is about.
///
/// A spelling is a function that returns an expression, or a tuple of them. Building and planning
/// are inside the timing.
class Trial {
 public:
  explicit Trial(Task task) : task_(task) {}

  /// The program as one assignment.
  void fused(const auto& make) const {
    if (task_ != Task::stepwise) take(make);
  }

  /// The same steps, each evaluated into a tensor. A row of one stage has no such spelling.
  void stepwise(const auto& make) const {
    if (task_ == Task::stepwise) take(make);
  }

 private:
  void take(const auto& make) const {
    auto out = pl::eval(make());
    Fingerprint fingerprint;
    if constexpr (pl::Expression<decltype(out)>) {
      if (task_ == Task::plan) return print(pl::explain(out, make()));
      const double milliseconds = median_milliseconds([&] { out = make(); });
      fingerprint.add(out);
      print(milliseconds, fingerprint);
    } else {
      const auto tied = [](auto&... each) { return std::tie(each...); };
      if (task_ == Task::plan) return print(pl::explain(std::apply(tied, out), make()));
      const double milliseconds = median_milliseconds([&] { out = pl::eval(make()); });
      std::apply([&](const auto&... each) { (fingerprint.add(each), ...); }, out);
      print(milliseconds, fingerprint);
    }
  }

  static double median_milliseconds(const std::function<void()>& run);
  static void print(const pl::Explanation& plan);
  static void print(double milliseconds, const Fingerprint& fingerprint);

  Task task_;
};

struct Row {
  std::string_view name;
  void (*run)(const Trial&);
};

/// Each file of rows defines this, and is linked with trial.cpp into a program of its own.
std::vector<Row> rows();

}  // namespace programs
