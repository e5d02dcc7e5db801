#include "support/text.hpp"

namespace pleat::detail {

std::string join_phrases(std::initializer_list<Phrase> phrases) {
  std::string text;
  for (const Phrase& phrase : phrases) {
    if (phrase.kind == Phrase::Kind::text) text += phrase.text;
    if (phrase.kind == Phrase::Kind::substring) text.append(phrase.text, phrase.size);
    if (phrase.kind == Phrase::Kind::number) text += std::to_string(phrase.number);
    if (phrase.kind != Phrase::Kind::shape) continue;
    text += '(';
    for (std::size_t axis = 0; axis != phrase.size; ++axis) {
      if (axis != 0) text += ", ";
      text += std::to_string(phrase.shape[axis]);
    }
    text += ')';
  }
  return text;
}

void fail(const char* operation, std::initializer_list<Phrase> message) {
  throw Error(std::string(operation) + ": " + join_phrases(message));
}

}  // namespace pleat::detail
