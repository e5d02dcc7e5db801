#pragma once

#if __cplusplus < 202002L
#error "pleat: compile with -std=c++20 or later"
#endif

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/array/borrow.hpp>
#include <pleat/array/lazy.hpp>
#include <pleat/core/threads.hpp>
#include <pleat/ops/add_windows.hpp>
#include <pleat/ops/closeness.hpp>
#include <pleat/ops/convolution.hpp>
#include <pleat/ops/diff.hpp>
#include <pleat/ops/einsum.hpp>
#include <pleat/ops/empty.hpp>
#include <pleat/ops/fixed.hpp>
#include <pleat/ops/footprint.hpp>
#include <pleat/ops/generators.hpp>
#include <pleat/ops/gradients.hpp>
#include <pleat/ops/index_select.hpp>
#include <pleat/ops/integer_operators.hpp>
#include <pleat/ops/join.hpp>
#include <pleat/ops/members.hpp>
#include <pleat/ops/normalization.hpp>
#include <pleat/ops/order.hpp>
#include <pleat/ops/pooling.hpp>
#include <pleat/ops/prepare.hpp>
#include <pleat/ops/random.hpp>
#include <pleat/ops/ranges.hpp>
#include <pleat/ops/rearrange.hpp>
#include <pleat/ops/repeats.hpp>
#include <pleat/ops/resample.hpp>
#include <pleat/ops/selection.hpp>
#include <pleat/ops/static_plan.hpp>
#include <pleat/ops/statistics.hpp>
#include <pleat/ops/triangles.hpp>
#include <pleat/ops/vector_map.hpp>

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
