// any     = all {"or" all}
// all     = factor {"and" factor}
// factor  = {"not"} ("(" any ")" | operand relation operand {relation operand})
// operand = field | number | text
#include "query/expression/predicate.h"

#include "formats/base/words.h"
#include "formats/schema/bounds.h"
#include "query/expression/where_lexer.h"

namespace riffle {
namespace {

using Kind = Predicate::Kind;

constexpr size_t kMostDepth = 100;
constexpr unsigned kLess = Predicate::kLess;
constexpr unsigned kEqual = Predicate::kEqual;
constexpr unsigned kGreater = Predicate::kGreater;

struct Operand {
  Token token;
  std::optional<Column> column;  // otherwise a number, or text if it is quoted

  bool is_text() const {
    return column ? is_bytes(column->type) : token.kind == Token::Kind::quoted;
  }
};

std::string_view unquoted(const Token& token) {
  return token.text.substr(1, token.text.size() - 2);
}

// Swaps the sides of a comparison.
unsigned mirrored(unsigned relations) {
  return (relations & kEqual) | (relations & kLess ? kGreater : 0) |
         (relations & kGreater ? kLess : 0);
}

KeyRange keys_where(riffle_type type, unsigned relations, std::string_view number) {
  const KeyRange all = comparable_keys(type);
  const KeyRange at_least = keys_at_least(type, number);
  const KeyRange at_most = keys_at_most(type, number);
  switch (relations) {
    case kLess | kEqual:
      return at_most;
    case kGreater | kEqual:
      return at_least;
    case kLess:
      if (at_least.empty()) return all;
      return at_least == all ? KeyRange::none() : KeyRange{all.low, at_least.low - 1};
    case kGreater:
      if (at_most.empty()) return all;
      return at_most == all ? KeyRange::none() : KeyRange{at_most.high + 1, all.high};
    default:
      return at_least.overlaps(at_most) ? at_least.intersect(at_most) : KeyRange::none();
  }
}

// `negated` turns "and" into "or" and back, as each operand has been negated already.
Predicate combine(bool conjunction, bool negated, std::vector<Predicate> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  Predicate combined;
  combined.kind = conjunction != negated ? Kind::all_of : Kind::any_of;
  combined.operands = std::move(operands);
  return combined;
}

class Parser {
 public:
  Parser(const Schema& schema, std::string_view expression)
      : schema_(schema), tokens_(expression) {}

  Predicate whole() {
    Predicate predicate = any(false, 0);
    if (tokens_.peek().kind == Token::Kind::close) {
      tokens_.reject(tokens_.peek(), "this bracket closes none");
    }
    if (tokens_.peek().kind != Token::Kind::end) expected("'and' or 'or'");
    return predicate;
  }

 private:
  bool accept(Token::Kind kind) {
    if (tokens_.peek().kind != kind) return false;
    tokens_.take();
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    const Token& found = tokens_.peek();
    const bool arithmetic = found.text.find_first_of("+-*/%^") == 0;
    tokens_.reject(found, concat("expected ", what,
                                 found.text.empty() ? "" : concat(", not '", found.text, "'"),
                                 arithmetic ? "; a condition cannot hold arithmetic" : ""));
  }

  Predicate any(bool negated, size_t depth) {
    std::vector<Predicate> operands;
    do {
      operands.push_back(all(negated, depth));
    } while (accept(Token::Kind::disjunction));
    return combine(false, negated, std::move(operands));
  }

  Predicate all(bool negated, size_t depth) {
    std::vector<Predicate> operands;
    do {
      operands.push_back(factor(negated, depth));
    } while (accept(Token::Kind::conjunction));
    return combine(true, negated, std::move(operands));
  }

  Predicate factor(bool negated, size_t depth) {
    while (accept(Token::Kind::negation)) negated = !negated;
    const Token open = tokens_.peek();
    if (!accept(Token::Kind::open)) return comparisons(negated);
    if (depth == kMostDepth) {
      tokens_.reject(open, concat("brackets are nested more than ", kMostDepth, " deep"));
    }
    Predicate inner = any(negated, depth + 1);
    if (tokens_.peek().kind == Token::Kind::end) {
      tokens_.reject(open, "this bracket is never closed");
    }
    if (!accept(Token::Kind::close)) expected("'and', 'or' or ')'");
    return inner;
  }

  // "0 < x <= 1" is "0 < x and x <= 1".
  Predicate comparisons(bool negated) {
    std::vector<Predicate> chain;
    Operand left = operand();
    do {
      if (tokens_.peek().kind != Token::Kind::relation) expected("one of < <= > >= == !=");
      const Token relation = tokens_.take();
      const Operand right = operand();
      chain.push_back(comparison(left, relation, right, negated));
      left = right;
    } while (tokens_.peek().kind == Token::Kind::relation);
    return combine(true, negated, std::move(chain));
  }

  Operand operand() {
    const Token token = tokens_.peek();
    if (accept(Token::Kind::quoted)) {
      if (token.text[0] == '`') return {token, column_named(token, unquoted(token))};
      return {token, token.text[0] == '"' ? Column::find(schema_, unquoted(token)) : std::nullopt};
    }
    if (!accept(Token::Kind::word)) expected("a field or a number");
    const bool numeric = token.text.find_first_of("0123456789+-.") == 0;
    const auto column = Column::find(schema_, token.text);
    if (column && !numeric) return {token, column};
    if (is_bound(token.text)) return {token, std::nullopt};
    if (!column && lower_case(token.text) == "nan") {
      tokens_.reject(token, "nothing compares with NaN; 'x != x' finds where x is one");
    }
    if (!column && numeric) {
      tokens_.reject(token, concat("'", token.text, "' is not a number like 2, -0.5 or 1e-3"));
    }
    return {token, column_named(token, token.text)};
  }

  Column column_named(const Token& token, std::string_view name) const {
    try {
      return Column::named(schema_, name);
    } catch (const Error& error) {
      tokens_.reject(token, error.what());
    }
  }

  Predicate comparison(Operand left, const Token& relation, Operand right, bool negated) const {
    const std::string_view symbol = relation.text;
    const auto has = [symbol](char c) { return symbol.find(c) != std::string_view::npos; };
    const bool unequal = symbol == "!=" || symbol == "<>";
    Predicate leaf;
    leaf.negated = negated != unequal;
    leaf.relations =
        unequal ? kEqual
                : (has('<') ? kLess : 0) | (has('=') ? kEqual : 0) | (has('>') ? kGreater : 0);
    if (!left.column) {
      std::swap(left, right);
      leaf.relations = mirrored(leaf.relations);
    }
    if (!left.column) {
      tokens_.reject(relation, "neither side is a field; quote a field's name as `name`");
    }
    leaf.column = *left.column;

    if (left.is_text()) {
      if (leaf.relations != kEqual || right.column || !right.is_text()) {
        tokens_.reject(relation, concat(left.token.text, " holds bytes; compare it with == or != ",
                                        "to a text in quotes"));
      }
      leaf.kind = Kind::equals;
      leaf.text = unquoted(right.token);
    } else if (right.is_text()) {
      tokens_.reject(right.token,
                     concat(left.token.text, " is a number, but ", right.token.text, " is not"));
    } else if (right.column) {
      leaf.kind = Kind::compare;
      leaf.other = *right.column;
    } else {
      leaf.kind = Kind::in_range;
      leaf.keys = keys_where(leaf.column.type, leaf.relations, right.token.text);
    }
    return leaf;
  }

  const Schema& schema_;
  WhereLexer tokens_;
};

}  // namespace

Predicate parse_where(const Schema& schema, std::string_view expression) {
  return Parser(schema, expression).whole();
}

}  // namespace riffle
