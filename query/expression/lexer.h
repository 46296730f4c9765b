// Splits an expression or a condition into tokens.
//
// A field's name may hold operators, as a-b and position/x do. So where an operand is due, the
// longest name wins, and only what is left is split at its operators.
#pragma once

#include <string_view>

#include "query/expression/names.h"

namespace riffle {

struct Token {
  enum class Kind {
    end,
    open,
    close,
    comma,
    conjunction,
    disjunction,
    negation,
    relation,
    arithmetic,
    word,
    quoted,
  };

  Kind kind = Kind::end;
  size_t position = 0;
  std::string_view text;  // as it was written, quotes and all
};

// Whether it is one word whatever the fields are, and is not a number.
bool is_plain_name(std::string_view text);

// Whether it has operators or commas, but nothing that would end a field's name, and is not a
// number.
bool is_word_with_operators(std::string_view text);

class Lexer {
 public:
  static constexpr size_t kMostLength = 16 * kMiB;

  // `what` names the text in messages, as in "the condition". The arguments outlive it.
  Lexer(const Names& names, std::string_view what, std::string_view text);

  const Token& peek() const { return token_; }
  Token take();
  // In place of the bracket that opens ever(), takes that, the steps and the comma after them.
  Token take_steps();
  // The text from a token up to the next blank, bracket or relation.
  std::string_view whole_word(const Token& token) const;

  // Fails with a message that shows the text and the token's place in it.
  [[noreturn]] void reject(const Token& token, std::string_view why,
                           riffle_status status = RIFFLE_INVALID_ARGUMENT) const;

 private:
  Token read(size_t position, bool wants_operand) const;
  std::string_view word_across_operators(size_t position) const;

  const Names& names_;
  std::string_view what_;
  std::string_view text_;
  Token token_;
};

}  // namespace riffle
