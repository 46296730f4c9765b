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

  bool is_text() const {
    return column ? is_bytes(column->type) : !test && !value && number.empty();
  }
};

// The parser recurses, and a host's thread may have a small stack. So it holds only pointers, and
// leaves all work on the terms to this file.
using Node = std::unique_ptr<Term>;

// Its failures go through the lexer, which knows the place.
class Terms {
 public:
  Terms(const Names& names, const Lexer& tokens) : names_(names), tokens_(tokens) {}

  // Of a word or of something in quotes.
  Node leaf(const Token& token) const;
  // A number as typed stays one.
  Node with_sign(const Token& sign, bool negative, Node operand);
  // `symbol` is that of an operator.
  Node binary(Node left, const Token& symbol, Node right);
  // Fails unless there is such a function.
  void check_function(const Token& function) const;
  Node call(const Token& function, const std::vector<Node>& arguments);
  Node comparison(const Term& left, const Token& relation, const Term& right);

  // These take tests. `kind` is all_of or any_of.
  static Node joined(Predicate::Kind kind, std::vector<Node> tests);
  static Node ever(const Token& word, std::vector<CatalogEntry> steps, Node test);

  // Of a term that is a number.
  Column column_of(const Term& term, std::string_view name = "");

 private:
  Term leaf_term(const Token& token) const;
  Expression expression_of(Term& term);
  Node computed(const Token& first, const Token& blamed, Operation operation,
                std::vector<Expression> operands);
  void count_terms(const Token& token, size_t terms);
  [[noreturn]] void reject_name(const Token& token, std::string_view name) const;

  const Names& names_;
  const Lexer& tokens_;
  size_t terms_ = 0;  // in all expressions so far
};

}  // namespace riffle
