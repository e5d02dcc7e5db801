#pragma once

// The text at the head of a `.npy` file: a Python dictionary of `descr`, `fortran_order` and
// `shape`.

#include <string>
#include <vector>

#include "io/file.hpp"

namespace pleat::detail {

struct NpyDictionary {
  std::string descr;
  bool fortran_order = false;
  std::vector<Index> shape;
};

/// `file` reports the errors.
NpyDictionary parse_npy_dictionary(std::string_view text, const Subject& file);

std::string format_npy_dictionary(const NpyDictionary& dictionary);

}  // namespace pleat::detail
