#pragma once

#include "graph/node.hpp"

namespace pleat::detail {

inline constexpr const char* gradient_name = "vjp";

/// The cotangent of one input of `node`, whose own is `g`; null for zero. Each cotangent has the
/// sizes of its value.
Handle adjoint(const Handle& node, const Handle& g, std::size_t input);

/// The same for the stages that interpolate.
Handle through_resize(const Node& resize, const Handle& g);
Handle through_warp(const Node& warp, const Handle& g, std::size_t input);
/// The same for a scan.
Handle through_scan(const Handle& y, const Handle& g, std::size_t input);

}  // namespace pleat::detail
