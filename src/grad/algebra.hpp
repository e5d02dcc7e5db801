#pragma once

// The arithmetic of the adjoints, on nodes of one inexact accumulator type. The derivative of each
// function is made of these again, so they have every order.

#include "graph/node.hpp"

namespace pleat::detail::algebra {

/// `value`, in the type of `like`.
Handle number(const Handle& like, double value);

Handle add(const Handle& a, const Handle& b);
Handle subtract(const Handle& a, const Handle& b);
Handle multiply(const Handle& a, const Handle& b);
Handle divide(const Handle& a, const Handle& b);
/// For real numbers.
Handle exp_of_difference(const Handle& a, const Handle& b);
Handle conjugate(const Handle& a);
/// 1 where the two are equal, and 0 elsewhere.
Handle matches(const Handle& a, const Handle& b);
/// `yes` where `condition` is not 0.
Handle choose(const Handle& condition, const Handle& yes, const Handle& no);

}  // namespace pleat::detail::algebra
