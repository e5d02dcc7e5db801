// The adjoint of each scan is a scan from the other end.

#include "grad/adjoints.hpp"
#include "grad/algebra.hpp"
#include "graph/scans.hpp"

namespace pleat::detail {
namespace {

class AlongAxis {
 public:
  explicit AlongAxis(const Node& scan) : axis_(scan.axis()), extent_(scan.sizes[axis_]) {}

  Handle reversed(const Handle& x) const {
    return nodes::narrow(gradient_name, x, axis_, extent_ - 1, extent_, -1);
  }

  /// `x[t - 1]`, and `first` for `t` = 0.
  Handle previous(const Handle& x, double first) const {
    const Handle value = algebra::number(x, first);
    return nodes::pad(x, static_cast<Index>(axis_), 1, -1, {value->parameters.data()});
  }

  /// `r[t] = g[t] + conj(factors[t + 1]) * r[t + 1]`.
  Handle carried_back(const Handle& factors, const Handle& g) const {
    return reversed(nodes::recurrence(previous(reversed(algebra::conjugate(factors)), 0),
                                      reversed(g), static_cast<Index>(axis_)));
  }

 private:
  std::size_t axis_;
  Index extent_;
};

}  // namespace

Handle through_scan(const Handle& y, const Handle& g, std::size_t input) {
  if (volume(y->sizes) == 0) return nullptr;
  const AlongAxis line(*y);
  const Handle& x = y->inputs[0];
  switch (scan_of(*y)) {
    case Scan::product:
      // It divides by nothing, so zeros are no special case.
      return algebra::multiply(line.carried_back(x, g), algebra::conjugate(line.previous(y, 1)));
    case Scan::maximum:
    case Scan::minimum: {
      // The last of equal elements takes the cotangents, until another wins.
      const Handle wins = algebra::matches(x, y);
      const Handle held = line.carried_back(algebra::subtract(algebra::number(g, 1), wins), g);
      return algebra::choose(wins, held, algebra::number(g, 0));
    }
    case Scan::recurrence: {
      const Handle carried = line.carried_back(y->inputs[1], g);
      return input == 0 ? carried
                        : algebra::multiply(carried, algebra::conjugate(line.previous(y, 0)));
    }
    case Scan::sum:
    case Scan::filter:
      break;
  }
  const Handle backwards = line.reversed(g);
  return line.reversed(make_node(*y, {&backwards, 1}, y->parameters));
}

}  // namespace pleat::detail
