#pragma once

#include <string>
#include <vector>

using Values = std::vector<double>;

/// Takes the results of one expression, which has one for each pair of arguments.
void report(const std::string& name, const Values& results);

/// Evaluates many expressions on pairs of arguments, of which there is a multiple of 4.
extern "C" void evaluate_all(const Values& first, const Values& second);
