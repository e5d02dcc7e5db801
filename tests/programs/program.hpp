#pragma once

// Expressions that are chosen at run time, as programs for a stack of `Lazy` values of any rank.
// `oracle/generate.py` writes the same steps for PyTorch.

#include <map>
#include <string>
#include <variant>

#include "support/testing.hpp"

namespace testing {

inline constexpr std::size_t highest_rank = 6;

template <std::size_t N>
using Real = pl::Lazy<double, N>;
using Value = std::variant<Real<0>, Real<1>, Real<2>, Real<3>, Real<4>, Real<5>, Real<6>>;

struct Step {
  std::string name;
  List arguments;
};

using Stack = std::vector<Value>;
using Operation = std::function<void(Stack&, const List&)>;
using Operations = std::map<std::string, Operation>;

void add_moves(Operations& ops);
void add_windows(Operations& ops);
void add_arithmetic(Operations& ops);
void add_reductions(Operations& ops);
void add_products(Operations& ops);

/// What a step may name. A test may add its own.
Operations& operations();
/// Runs each case of a file in `oracle/`.
void check_against_oracle(const char* file);

void run_step(Stack& stack, const Step& step);
Value run_program(const std::vector<Step>& steps);
reference::Array evaluate(const Value& value);
std::string text_of(const std::vector<Step>& steps);

/// Element `i` of the input that `seed` names. The values repeat, so there are ties and zeros.
inline double input_value(Index i, Index seed) {
  return static_cast<double>((i * i * 7 + i * 13 + seed * 29) % 41 - 20) / 8;
}

template <std::size_t N>
Real<N> input(const pl::Shape<N>& sizes, Index seed) {
  pl::Tensor<double, N> values(sizes);
  for (Index i = 0; i != values.numel(); ++i) values.data()[i] = input_value(i, seed);
  return values;
}

template <std::size_t N>
pl::Shape<N> shape_at(const List& list, std::size_t first = 0) {
  pl::Shape<N> shape{};
  for (std::size_t i = 0; i != N; ++i) shape[i] = list.at(first + i);
  return shape;
}

/// Calls `visit` with `rank` as a constant.
template <std::size_t Least, std::size_t Most, class Visit>
Value with_rank(std::size_t rank, const Visit& visit) {
  if constexpr (Least > Most) {
    throw std::logic_error("the operation is not compiled for rank " + std::to_string(rank));
  } else {
    if (rank != Least) return with_rank<Least + 1, Most>(rank, visit);
    return visit(std::integral_constant<std::size_t, Least>{});
  }
}

template <pl::Expression E>
Value to_value(const E& e) {
  return Real<E::rank>(e);
}

inline Value to_value(const Value& value) { return value; }

inline Value pop(Stack& stack) {
  Value top = stack.at(stack.size() - 1);
  stack.pop_back();
  return top;
}

/// An operation on `Count` values of one rank, from `Least` to `Most`.
template <std::size_t Least, std::size_t Most, std::size_t Count = 1, class F>
Operation on_ranks(F f) {
  return [f](Stack& stack, const List& a) {
    const Stack in(stack.end() - Count, stack.end());
    stack.resize(stack.size() - Count);
    stack.push_back(with_rank<Least, Most>(in[0].index(), [&]<class N>(N) {
      return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
        return to_value(f(a, std::get<N::value>(in[Is])...));
      }(std::make_index_sequence<Count>{});
    }));
  };
}

/// The gradients of `f` for a fixed cotangent, flattened and joined.
template <class F>
auto gradients_of(F f) {
  return [f](const List& a, const auto&... xs) {
    const auto bound = [&](const auto&... inputs) { return f(a, inputs...); };
    const auto gradients = pl::vjp(bound, input(bound(xs...).sizes(), 9), xs...);
    if constexpr (sizeof...(xs) == 1) {
      return gradients.flatten();
    } else {
      return std::apply([](const auto&... each) { return pl::cat(0, each.flatten()...); },
                        gradients);
    }
  };
}

/// Adds `name`, and `name'` for its gradients at the rank `Differentiated`.
template <std::size_t Least, std::size_t Most, std::size_t Differentiated, std::size_t Count = 1,
          class F>
void define(Operations& operations, const std::string& name, F f) {
  operations[name] = on_ranks<Least, Most, Count>(f);
  operations[name + "'"] = on_ranks<Differentiated, Differentiated, Count>(gradients_of(f));
}

}  // namespace testing
