// The file that is compiled with each set of flags.

#include "results.hpp"

#include <pleat/pleat.hpp>

namespace pl = pleat;

namespace {

template <class T>
void evaluate_in(const std::string& type, const Values& first, const Values& second) {
  const pl::Tensor x = pl::cast<T>(pl::borrow(first));
  const pl::Tensor y = pl::cast<T>(pl::borrow(second));
  const auto give = [&](const char* name, const auto& e) {
    const pl::Tensor results = e;
    report(type + " " + name, Values(results.begin(), results.end()));
  };
  give("rsqrt", rsqrt(x));
  give("exp", exp(x));
  give("log", log(x));
  give("sin", sin(x));
  give("cos", cos(x));
  give("tanh", tanh(x));
  give("erf", erf(x));
  give("sigmoid", sigmoid(x));
  give("pow", pow(x, y));
  give("pow_by_5.5", pow(x, 5.5));
  give("round", round(x));
  give("remainder", remainder(x, y));
  give("relu", relu(x));
  give("maximum", maximum(x, y));
  give("isnan", isnan(x));
  give("steps", (x * y + x - x) / 3);
  give("to_integer", pl::cast<std::int32_t>(x));
  give("amax", pl::stack(0, x, y).amax(0));

  Values inlined;
  for (pl::Index i = 0; i != x.numel(); i += 4) {
    const pl::FixedTensor<T, 4> a(x(i), x(i + 1), x(i + 2), x(i + 3));
    const pl::FixedTensor<T, 4> result = exp(relu(a) + 3 - 3) / 7;
    inlined.insert(inlined.end(), result.begin(), result.end());
  }
  report(type + " inlined", inlined);
}

}  // namespace

void evaluate_all(const Values& first, const Values& second) {
  evaluate_in<float>("float", first, second);
  evaluate_in<double>("double", first, second);
}
