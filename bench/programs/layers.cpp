// `layers time|plan SHAPE...` runs convolution layers forward, and then both backward passes. A
// shape is "BATCH INPUTS OUTPUTS SIDE KERNEL STRIDE GROUPS". Each pass prints a line of JSON, or
// its plan.

#include <iostream>
#include <sstream>

#include "../duel.hpp"
#include "fingerprint.hpp"
#include "inputs.hpp"

namespace programs {
namespace {

struct Layer {
  I batch = 0;
  I inputs = 0;
  I outputs = 0;
  I side = 0;
  I kernel = 0;
  I stride = 0;
  I groups = 0;
};

void time_pass(bool explains, const auto& make) {
  auto out = pl::eval(make());
  if (explains) {
    std::cout << pl::explain(out, make());
    return;
  }
  std::vector<double> times;
  for (double total = 0; total < 30 || times.size() < 5; total += times.back())
    times.push_back(bench::microseconds([&] { out = make(); }, 1) / 1000);
  Fingerprint fingerprint;
  fingerprint.add(out);
  std::printf("{\"milliseconds\": %g, \"digest\": %.9g}\n", bench::median(times),
              fingerprint.checksum);
}

void time_layer(const Layer& layer, bool explains) {
  const pl::ConvOptions<2> options{
      .stride = layer.stride, .padding = layer.kernel / 2, .groups = layer.groups};
  const auto x = noise(1, layer.batch, layer.inputs, layer.side, layer.side);
  const auto w = noise(2, layer.outputs, layer.inputs / layer.groups, layer.kernel, layer.kernel);
  const I side = pl::conv(x, w, options).size(2);
  const auto g = noise(3, layer.batch, layer.outputs, side, side);
  time_pass(explains, [&] { return pl::conv(x, w, options); });
  time_pass(explains, [&] { return pl::conv_backward_input(g, w, x.sizes(), options); });
  time_pass(explains, [&] { return pl::conv_backward_weight(g, x, w.sizes(), options); });
}

}  // namespace
}  // namespace programs

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the run.
int main(int argc, char** argv) {
  pleat::set_num_threads(1);
  for (int i = 2; i < argc; ++i) {
    programs::Layer layer;
    std::istringstream(argv[i]) >> layer.batch >> layer.inputs >> layer.outputs >> layer.side >>
        layer.kernel >> layer.stride >> layer.groups;
    programs::time_layer(layer, std::string_view(argv[1]) == "plan");
  }
}
