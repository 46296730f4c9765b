// Splits a where-expression into tokens.
#pragma once

#include <string_view>

namespace riffle {

struct Token {
  enum class Kind { end, open, close, conjunction, disjunction, negation, relation, word, quoted };

  Kind kind = Kind::end;
  size_t position = 0;
  std::string_view text;  // as it was written, quotes and all
};

class WhereLexer {
 public:
  explicit WhereLexer(std::string_view expression);

  const Token& peek() const { return token_; }
  Token take();

  // Fails with a message that shows the expression and the token's place in it.
  [[noreturn]] void reject(const Token& token, std::string_view why) const;

 private:
  Token read(size_t position) const;

  std::string_view expression_;
  Token token_;
};

}  // namespace riffle
