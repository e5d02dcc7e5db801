// The cases of indexing.py.

#include "oracle/cases.hpp"
#include "programs/program.hpp"

using namespace testing;

namespace {

/// Reads the numbers of a case in turn.
class IndexingCase {
 public:
  explicit IndexingCase(const std::string& question) : in_(question) {
    in_ >> word;
    wants_gradient_ = word.ends_with('\'');
    if (wants_gradient_) word.pop_back();
  }

  Index number() {
    Index next = 0;
    in_ >> next;
    return next;
  }

  template <std::size_t N>
  pl::Shape<N> sizes() {
    pl::Shape<N> next{};
    for (Index& extent : next) extent = number();
    return next;
  }

  template <std::size_t N>
  Real<N> values() {
    return input(sizes<N>(), inputs_++);
  }

  template <std::size_t N>
  pl::Tensor<Index, N> indices() {
    pl::Tensor<Index, N> result(sizes<N>());
    const auto [low, count] = sizes<2>();
    for (Index i = 0; i != result.numel(); ++i)
      result.data()[i] = low + (i * i * 5 + i * 3 + i / 3) % count;
    return result;
  }

  /// The value of `f`, or its gradients.
  reference::Array answer(const auto& f, const auto&... xs) const {
    if (!wants_gradient_) return to_reference(f(xs...));
    return to_reference(
        gradients_of([&](const List&, const auto&... each) { return f(each...); })({}, xs...));
  }

  std::string word;

 private:
  std::istringstream in_;
  bool wants_gradient_;
  Index inputs_ = 0;
};

auto with_mode(Index mode, const auto& word, const auto&... arguments) {
  if (mode == -2) return word(arguments...);
  return mode == -1 ? word(arguments..., 0.5) : word(arguments..., static_cast<pl::border>(mode));
}

template <std::size_t K>
reference::Array resized(IndexingCase& c, const Real<3>& x) {
  const bool aligns = c.word == "linear" && c.number() == 1;
  const pl::Shape<K> sizes = c.sizes<K>();
  return c.answer(
      [&](const auto& y) {
        if (c.word == "nearest") return pl::interpolate(y, sizes, pl::nearest);
        return aligns ? pl::interpolate(y, sizes, pl::linear, pl::align_corners)
                      : pl::interpolate(y, sizes, pl::linear);
      },
      x);
}

reference::Array of_three_axes(IndexingCase& c, const Real<3>& x) {
  if (c.word == "take") {
    const Index mode = c.number();
    const auto indices = c.indices<2>();
    return c.answer([&](const auto& y) { return with_mode(mode, pl::take, y, indices); }, x);
  }
  if (c.word == "gather") {
    const pl::Shape<2> dim_and_mode = c.sizes<2>();
    const auto indices = c.indices<3>();
    return c.answer(
        [&](const auto& y) {
          return with_mode(dim_and_mode[1], pl::gather, y, dim_and_mode[0], indices);
        },
        x);
  }
  if (c.word == "scatter_add") {
    const Index dim = c.number();
    const auto indices = c.indices<3>();
    return c.answer(
        [&](const auto& y, const auto& source) { return pl::scatter_add(y, dim, indices, source); },
        x, c.values<3>());
  }
  if (c.word == "histc") {
    const auto [bins, low, high] = c.sizes<3>();
    const pl::Tensor<float, 3> values = pl::cast<float>(x) * 0.8F;
    return to_reference(
        pl::histc(values, bins, static_cast<double>(low) / 10, static_cast<double>(high) / 10));
  }
  if (c.word == "cross_entropy") {
    auto labels = c.indices<2>();
    std::ranges::replace(labels, 2, -100);
    return c.answer([&](const auto& y) { return pl::cross_entropy(y * 40, labels); }, x);
  }
  if (c.word == "masked_select") {
    const pl::Tensor mask = c.indices<2>() != 1;
    return c.answer([&](const auto& y) { return pl::masked_select(y, mask); }, x);
  }
  if (c.word == "nonzero") return to_reference(pl::nonzero(relu(x)));
  if (c.word == "unique") return to_reference(pl::unique(x));
  return std::array{resized<1>, resized<2>, resized<3>}.at(
      static_cast<std::size_t>(c.number() - 1))(c, x);
}

reference::Array answer_to(const std::string& question) {
  IndexingCase c(question);
  if (c.word == "one_hot" || c.word == "bincount") {
    const Index count = c.number();
    const auto indices = c.indices<2>();
    return c.word == "one_hot" ? to_reference(pl::one_hot(indices, count))
                               : to_reference(pl::bincount(indices, count));
  }
  if (c.word == "searchsorted") {
    const auto sorted = floor(abs(c.values<1>())).cumsum(0) / 16;
    return to_reference(pl::searchsorted(sorted, c.values<2>()));
  }
  if (c.word != "grid_sample") return of_three_axes(c, c.values<3>());
  const Real<4> pictures = c.values<4>();
  const Real<4> points = c.values<4>();
  const Index mode = c.number();
  return c.answer(
      [&](const auto& x, const auto& grid) {
        const auto moved = grid * 0.61 + 0.0123;
        return mode == -1 ? pl::grid_sample(x, moved)
                          : pl::grid_sample(x, moved, static_cast<pl::border>(mode));
      },
      pictures, points);
}

}  // namespace

BOOST_AUTO_TEST_CASE(indexing_by_data_matches_pytorch) {
  const auto cases = read_cases("indexing");
  on_every_target([&] {
    for (const Case& expected : cases) {
      BOOST_TEST_CONTEXT(expected.question) {
        reference::Array result = 0;
        const auto is_refused = refuses([&] { result = answer_to(expected.question); });
        BOOST_TEST(static_cast<bool>(is_refused) == (expected.answer == "refused"),
                   is_refused.message());
        if (is_refused || expected.answer == "refused") continue;
        std::istringstream answer(expected.answer);
        BOOST_TEST(result.sizes == read_numbers(answer));
        check_digest(result.values, answer.ignore(), 1e-10);
      }
    }
  });
}
