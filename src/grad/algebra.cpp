#include "grad/algebra.hpp"

#include <pleat/kernel/compiled.hpp>

#include "support/element_types.hpp"

namespace pleat::detail {
namespace algebra {
namespace {

template <class T>
using Zero = Number<T, 0>;

struct Addition {
  template <class T>
  using Term = Apply<fn::Add, T, Read<T, 0>, Read<T, 1>>;

  static Handle pull(const Handle& /*map*/, const Handle& g, std::size_t /*input*/) { return g; }
};

struct Subtraction {
  template <class T>
  using Term = Apply<fn::Subtract, T, Read<T, 0>, Read<T, 1>>;

  static Handle pull(const Handle& /*map*/, const Handle& g, std::size_t input) {
    return input == 0 ? g : multiply(g, number(g, -1));
  }
};

struct ShiftedExponential {
  template <class T>
  using Term = Apply<fn::Exp, RealOf<T>, Subtraction::Term<RealOf<T>>>;

  static Handle pull(const Handle& map, const Handle& g, std::size_t input) {
    return Subtraction::pull(map, multiply(g, map), input);
  }
};

struct Multiplication {
  template <class T>
  using Term = Product<T>;

  static Handle pull(const Handle& map, const Handle& g, std::size_t input) {
    return multiply(g, conjugate(map->inputs[1 - input]));
  }
};

struct Division {
  template <class T>
  using Term = Apply<fn::Divide, T, Read<T, 0>, Read<T, 1>>;

  static Handle pull(const Handle& map, const Handle& g, std::size_t input) {
    const Handle& divisor = map->inputs[1];
    if (input == 0) return divide(g, conjugate(divisor));
    return multiply(multiply(g, number(g, -1)), conjugate(divide(map, divisor)));
  }
};

struct Conjugation {
  template <class T>
  using Term = Apply<fn::Conj, ComplexOf<T>, Read<ComplexOf<T>, 0>>;

  static Handle pull(const Handle& /*map*/, const Handle& g, std::size_t /*input*/) {
    return conjugate(g);
  }
};

struct Match {
  template <class T>
  using Term = Apply<fn::Where, T, Apply<fn::Equal, bool, Read<T, 0>, Read<T, 1>>,
                     Number<T, std::bit_cast<std::uint64_t>(1.0)>, Zero<T>>;

  static Handle pull(const Handle& /*map*/, const Handle& /*g*/, std::size_t /*input*/) {
    return nullptr;
  }
};

struct Choice {
  template <class T>
  using Term =
      Apply<fn::Where, T, Apply<fn::Equal, bool, Read<T, 0>, Zero<T>>, Read<T, 2>, Read<T, 1>>;

  static Handle pull(const Handle& map, const Handle& g, std::size_t input) {
    if (input == 0) return nullptr;
    const Handle zero = number(g, 0);
    return choose(map->inputs[0], input == 1 ? g : zero, input == 1 ? zero : g);
  }
};

template <class Function, class T, class Term = typename Function::template Term<T>>
constexpr Arithmetic compiled{&kernel_of<Term>, element_type<typename Term::value_type>,
                              &Function::pull};

template <class Function, class T>
const Arithmetic& arithmetic_in() {
  if constexpr (std::same_as<Function, Multiplication> && Floating<T>) {
    return std::same_as<T, float> ? float_product : double_product;
  } else {
    return compiled<Function, T>;
  }
}

template <class Function>
Handle apply_to(std::initializer_list<Handle> inputs) {
  static constexpr std::array by_type{
      arithmetic_in<Function, float>, arithmetic_in<Function, double>,
      arithmetic_in<Function, std::complex<float>>, arithmetic_in<Function, std::complex<double>>};
  const ElementType type = (*inputs.begin())->type;
  const std::size_t complex = type.encoding == Encoding::complex ? 2 : 0;
  return nodes::apply(by_type[complex + (type.bytes > (complex == 0 ? 4 : 8) ? 1 : 0)](), inputs);
}

}  // namespace

Handle number(const Handle& like, double value) {
  return with_accumulator(like->type, [value]<class T>(T) {
    const auto converted = convert_value<T>(value);
    return nodes::constant(element_type<T>, &converted, {});
  });
}

Handle add(const Handle& a, const Handle& b) { return apply_to<Addition>({a, b}); }
Handle subtract(const Handle& a, const Handle& b) { return apply_to<Subtraction>({a, b}); }
Handle exp_of_difference(const Handle& a, const Handle& b) {
  return apply_to<ShiftedExponential>({a, b});
}
Handle multiply(const Handle& a, const Handle& b) { return apply_to<Multiplication>({a, b}); }
Handle divide(const Handle& a, const Handle& b) { return apply_to<Division>({a, b}); }
Handle matches(const Handle& a, const Handle& b) { return apply_to<Match>({a, b}); }

Handle conjugate(const Handle& a) {
  return a->type.encoding != Encoding::complex ? a : apply_to<Conjugation>({a});
}

Handle choose(const Handle& condition, const Handle& yes, const Handle& no) {
  return apply_to<Choice>({condition, yes, no});
}

}  // namespace algebra

const Arithmetic float_product{&kernel_of<Product<float>, fn::Add>, element_type<float>,
                               &algebra::Multiplication::pull};
const Arithmetic double_product{&kernel_of<Product<double>, fn::Add>, element_type<double>,
                                &algebra::Multiplication::pull};

}  // namespace pleat::detail
