// any        = all {"or" all}
// all        = negation {"and" negation}
// negation   = {"not"} comparison
// comparison = sum {relation sum}
// sum        = product {("+" | "-") product}
// product    = signed {("*" | "/" | "%") signed}
// signed     = {"+" | "-"} primary ["**" signed]
// primary    = name | number | text | "(" any ")" | function "(" any {"," any} ")"
//            | "ever" "(" steps "," any ")"
#include "query/expression/parser.h"

#include "formats/base/words.h"
#include "query/dataset/step_choice.h"
#include "query/expression/terms.h"

namespace riffle {
namespace {

using Kind = Token::Kind;

constexpr size_t kMostDepth = 100;
// They share a part of the reader's memory.
constexpr size_t kMostEvers = 16;

class Parser {
 public:
  // Without a catalog, it reads an expression and not a condition.
  Parser(const Names& names, const Catalog* catalog, std::string_view text)
      : catalog_(catalog),
        tokens_(names, catalog != nullptr ? "the condition" : "the expression", text),
        terms_(names, tokens_) {}

  Predicate condition() {
    Predicate predicate = test_of(any());
    finish("'and' or 'or'");
    return predicate;
  }

  Column column(std::string_view name) {
    const Term term = any();
    finish("an operator such as + or *");
    if (term.test) tokens_.reject(term.token, "this is a test, where a value is wanted");
    return term.column ? *term.column : terms_.column_of(term, name);
  }

 private:
  bool is_at(Kind kind) const { return tokens_.peek().kind == kind; }
  bool is_at(std::initializer_list<std::string_view> operators) const {
    return is_at(Kind::arithmetic) &&
           std::ranges::find(operators, tokens_.peek().text) != operators.end();
  }

  bool accept(Kind kind) {
    if (!is_at(kind)) return false;
    tokens_.take();
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    const Token& found = tokens_.peek();
    // As in a decimal comma.
    if (is_at(Kind::comma) && latest_.position + latest_.text.size() == found.position &&
        latest_.text.find_first_of("0123456789") == 0) {
      tokens_.reject(latest_, concat("'", tokens_.whole_word(latest_),
                                     "' is not a number like 2, -0.5 or 1e-3"));
    }
    tokens_.reject(
        found, concat("expected ", what, found.text.empty() ? "" : ", not '",
                      found.text.substr(0, RIFFLE_MAX_NAME_LENGTH), found.text.empty() ? "" : "'"));
  }

  void finish(std::string_view otherwise) const {
    if (is_at(Kind::close)) tokens_.reject(tokens_.peek(), "this bracket closes none");
    if (!is_at(Kind::end)) expected(otherwise);
  }

  // Of the term that has just been read.
  Predicate test_of(Term term) const {
    if (!term.test) expected("one of < <= > >= == !=");
    return std::move(*term.test);
  }

  Term joined(Kind joint, Predicate::Kind kind, Term (Parser::*operand)()) {
    Term first = (this->*operand)();
    if (!is_at(joint)) return first;
    const Token token = first.token;
    std::vector<Predicate> operands;
    operands.push_back(test_of(std::move(first)));
    while (accept(joint)) operands.push_back(test_of((this->*operand)()));
    return Term::of(token, Predicate::of_several(kind, std::move(operands)));
  }

  Term any() { return joined(Kind::disjunction, Predicate::Kind::any_of, &Parser::all); }
  Term all() { return joined(Kind::conjunction, Predicate::Kind::all_of, &Parser::negation); }

  Term negation() {
    const Token first = tokens_.peek();
    bool negated = false;
    while (accept(Kind::negation)) negated = !negated;
    Term term = comparison();
    if (first.kind != Kind::negation) return term;
    Predicate test = test_of(std::move(term));
    if (negated) test.negate();
    return Term::of(first, std::move(test));
  }

  // "0 < x <= 1" is "0 < x and x <= 1".
  Term comparison() {
    Term left = sum();
    const Token first = left.token;
    std::vector<Predicate> chain;
    while (is_at(Kind::relation)) {
      const Token relation = tokens_.take();
      Term right = sum();
      chain.push_back(terms_.comparison(left, relation, right));
      left = std::move(right);
    }
    if (chain.empty()) return left;
    return Term::of(first, Predicate::of_several(Predicate::Kind::all_of, std::move(chain)));
  }

  Term from_left(std::initializer_list<std::string_view> operators, Term (Parser::*operand)()) {
    Term left = (this->*operand)();
    while (is_at(operators)) {
      const Token symbol = tokens_.take();
      left = terms_.binary(std::move(left), symbol, (this->*operand)());
    }
    return left;
  }

  Term sum() { return from_left({"+", "-"}, &Parser::product); }
  Term product() { return from_left({"*", "/", "%", "//", "^"}, &Parser::signed_power); }

  Term signed_power() {
    const Token first = tokens_.peek();
    bool negative = false;
    while (is_at({"+", "-"})) negative = negative != (tokens_.take().text == "-");
    Term term = primary();
    if (is_at({"**"})) {
      const Token symbol = tokens_.take();
      descend(symbol);
      term = terms_.binary(std::move(term), symbol, signed_power());
      --depth_;
    }
    if (first.kind != Kind::arithmetic) return term;
    return terms_.with_sign(first, negative, std::move(term));
  }

  void descend(const Token& token) {
    if (++depth_ <= kMostDepth) return;
    tokens_.reject(token, concat("brackets and powers are nested more than ", kMostDepth, " deep"));
  }

  void close(const Token& open, std::string_view otherwise) {
    if (is_at(Kind::end)) tokens_.reject(open, "this bracket is never closed");
    if (!accept(Kind::close)) expected(otherwise);
    --depth_;
  }

  Term primary() {
    const Token token = tokens_.peek();
    if (accept(Kind::open)) {
      descend(token);
      Term inner = any();
      close(token, inner.test ? "'and', 'or' or ')'" : "an operator or ')'");
      return inner;
    }
    if (!accept(Kind::word) && !accept(Kind::quoted)) expected("a field or a number");
    latest_ = token;
    if (token.kind == Kind::quoted || !is_at(Kind::open)) return terms_.leaf(token);
    descend(tokens_.peek());
    return lower_case(token.text) == "ever" ? ever(token) : call(token);
  }

  Term call(const Token& function) {
    const Token open = tokens_.take();
    std::vector<Term> arguments;
    do {
      if (arguments.size() == Expression::kMostTerms) {
        tokens_.reject(function, concat("it has more than ", arguments.size(), " arguments"));
      }
      arguments.push_back(any());
    } while (accept(Kind::comma));
    close(open, "an operator, ',' or ')'");
    return terms_.call(function, std::move(arguments));
  }

  Term ever(const Token& word) {
    if (catalog_ == nullptr) tokens_.reject(word, "ever() is a test, where a value is wanted");
    if (!catalog_->schema.id) {
      tokens_.reject(word, "ever() follows records by their IDs, and the dataset has no id field");
    }
    if (++evers_ > kMostEvers) {
      tokens_.reject(word, concat("a condition can hold ever() at most ", kMostEvers, " times"));
    }
    const Token open = tokens_.peek();
    const Token steps = tokens_.take_steps();
    Ever ever;
    try {
      ever.steps = choose_steps(*catalog_, steps.text);
    } catch (const Error& error) {
      tokens_.reject(steps, error.what(), error.status());
    }
    ever.test = std::make_shared<const Predicate>(test_of(any()));
    close(open, "'and', 'or' or ')'");
    Predicate leaf;
    leaf.kind = Predicate::Kind::ever;
    leaf.ever = std::make_shared<const Ever>(std::move(ever));
    return Term::of(word, std::move(leaf));
  }

  const Catalog* catalog_;
  Lexer tokens_;
  Terms terms_;
  Token latest_;  // operand
  size_t depth_ = 0;
  size_t evers_ = 0;
};

}  // namespace

Predicate parse_where(const Names& names, const Catalog& catalog, std::string_view text) {
  return Parser(names, &catalog, text).condition();
}

Column parse_column(const Names& names, std::string_view text) {
  if (auto column = names.find(text)) return std::move(*column);
  if (is_plain_name(text) && lower_case(text) != "pi") {
    fail(RIFFLE_INVALID_ARGUMENT, "there is no field '", text.substr(0, RIFFLE_MAX_NAME_LENGTH),
         "'; ", suggest(text, names.all()));
  }
  return Parser(names, nullptr, text).column(trim(text));
}

Column parse_numeric_column(const Names& names, std::string_view text) {
  Column column = parse_column(names, text);
  if (is_numeric(column.type)) return column;
  fail(RIFFLE_INVALID_ARGUMENT, "'", column.name, "' holds bytes; it must be a numeric field");
}

}  // namespace riffle
