// The parts of an expression or a condition, and the rules by which they combine.
#pragma once

#include "query/expression/lexer.h"
#include "query/expression/predicate.h"

namespace riffle {

// It is a test, a column, a computed value or a number as typed; or else a text in quotes.
struct Term {
  Token token;  // its first
  std::unique_ptr<Predicate> test = nullptr;
  std::optional<Column> column = {};
  std::optional<Expression> value = {};
  std::string number = {};

  static Term of(const Token& token, Predicate test) {
    return {token, std::make_unique<Predicate>(std::move(test))};
  }
  bool is_text() const {
    return column ? is_bytes(column->type) : !test && !value && number.empty();
  }
};

// Its failures go through the lexer, which knows the place.
class Terms {
 public:
  Terms(const Names& names, const Lexer& tokens) : names_(names), tokens_(tokens) {}

  // Of a word or of something in quotes.
  Term leaf(const Token& token) const;
  // A number as typed stays one.
  Term with_sign(const Token& sign, bool negative, Term operand) const;
  // `symbol` is that of an operator.
  Term binary(Term left, const Token& symbol, Term right) const;
  Term call(const Token& function, std::vector<Term> arguments) const;
  Predicate comparison(const Term& left, const Token& relation, const Term& right);

  // Of a term that is a number.
  Column column_of(const Term& term, std::string_view name = "");

 private:
  Expression expression_of(Term term) const;
  Term computed(const Token& first, const Token& blamed, Operation operation,
                std::vector<Expression> operands) const;
  [[noreturn]] void reject_name(const Token& token, std::string_view name) const;

  const Names& names_;
  const Lexer& tokens_;
  size_t terms_ = 0;  // in all columns that were made
};

}  // namespace riffle
