// `PROGRAM ROW fused|stepwise` prints a line of JSON, or nothing if the row has no such spelling.
// `PROGRAM ROW plan` prints the plan. `PLEAT_BENCH_THREADS` sets the thread count, which is 1 by
// default.

#include "trial.hpp"

#include <cinttypes>
#include <cstdlib>
#include <iostream>
#include <map>

#include "../duel.hpp"

namespace programs {

double Trial::median_milliseconds(const std::function<void()>& run) {
  std::vector<double> times;
  for (double total = 0; total < 400 || (times.size() < 3 && total < 3000); total += times.back())
    times.push_back(bench::microseconds(run, 1) / 1000);
  return bench::median(times);
}

void Trial::print(const pl::Explanation& plan) { std::cout << plan; }

void Trial::print(double milliseconds, const Fingerprint& fingerprint) {
  std::printf("{\"milliseconds\": %g, \"digest\": %.9g, \"bits\": %" PRIu64 "}\n", milliseconds,
              fingerprint.checksum, fingerprint.bits);
}

}  // namespace programs

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the run.
int main(int argc, char** argv) {
  using programs::Task;
  const std::map<std::string_view, Task> tasks{
      {"fused", Task::fused}, {"stepwise", Task::stepwise}, {"plan", Task::plan}};
  const char* const threads = std::getenv("PLEAT_BENCH_THREADS");
  pleat::set_num_threads(threads == nullptr ? 1 : std::stoi(threads));
  for (const programs::Row& row : programs::rows()) {
    if (argc != 3 || row.name != argv[1] || !tasks.contains(argv[2])) continue;
    row.run(programs::Trial(tasks.at(argv[2])));
    return 0;
  }
  std::cerr << "usage: " << argv[0] << " ROW fused|stepwise|plan\nrows:";
  for (const programs::Row& row : programs::rows()) std::cerr << ' ' << row.name;
  std::cerr << '\n';
  return 2;
}
