// Attention in which each token sees only its neighbours, without a tokens-by-tokens matrix.

#include "example.hpp"

namespace {

/// (head, token, feature)
using Heads = pl::Tensor<float, 3>;

auto local_attention(const Heads& q, const Heads& k, const Heads& v, pl::Index radius) {
  // Adds a last axis, over each token's neighbours.
  const auto near = [radius](const auto& x, pl::Index dim, float beyond) {
    return pad(x, dim, radius, radius, beyond).unfold(dim, 2 * radius + 1, 1);
  };
  const auto mask = near(pl::zeros({q.size(1)}), 0, -std::numeric_limits<float>::infinity());
  const float scale = 1 / std::sqrt(static_cast<float>(q.size(2)));

  const auto scores = pl::einsum<"htf,htfn->htn">(q, near(k, 1, 0)) * scale + mask;
  return pl::einsum<"htn,htfn->htf">(softmax(scores, -1), near(v, 1, 0));
}

Heads with_loops(const Heads& q, const Heads& k, const Heads& v, pl::Index radius) {
  const auto [heads, tokens, features] = q.sizes();
  Heads out(q.sizes());
  for (pl::Index h = 0; h != heads; ++h) {
    for (pl::Index t = 0; t != tokens; ++t) {
      float total = 0;
      for (pl::Index n = std::max<pl::Index>(t - radius, 0); n <= t + radius && n < tokens; ++n) {
        float dot = 0;
        for (pl::Index f = 0; f != features; ++f) dot += q(h, t, f) * k(h, n, f);
        const float weight = std::exp(dot / std::sqrt(static_cast<float>(features)));
        for (pl::Index f = 0; f != features; ++f) out(h, t, f) += weight * v(h, n, f);
        total += weight;
      }
      for (pl::Index f = 0; f != features; ++f) out(h, t, f) /= total;
    }
  }
  return out;
}

bool run() {
  constexpr pl::Shape<3> sizes{4, 1024, 64};
  constexpr pl::Index radius = 16;
  const Heads q = noise(sizes, 1);
  const Heads k = noise(sizes, 2);
  const Heads v = noise(sizes, 3);
  const Heads out = local_attention(q, k, v, radius);
  return report("difference from plain loops", largest_difference(out, with_loops(q, k, v, radius)),
                1e-5);
}

}  // namespace

int main() { return exit_status(run); }
