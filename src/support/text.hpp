#pragma once

#include <pleat/core/error.hpp>
#include <string>

namespace pleat::detail {

std::string join_phrases(std::initializer_list<Phrase> phrases);

}  // namespace pleat::detail
