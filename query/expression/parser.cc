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
#include "formats/schema/bounds.h"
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
    const Node whole = tested(any());
    finish("'and' or 'or'");
    return std::move(*whole->test);
  }

  Column column(std::string_view name) {
    const Node whole = any();
    finish("an operator such as + or *");
    if (whole->test) tokens_.reject(whole->token, "this is a test, where a value is wanted");
    return whole->column ? *whole->column : terms_.column_of(*whole, name);
  }

 private:
  bool is_at(Kind kind) const { return tokens_.peek().kind == kind; }
  // Whether an operator comes next that is one of these characters, or that twice.
  bool is_at_one_of(std::string_view operators) const {
    return is_at(Kind::arithmetic) && operators.find(tokens_.peek().text[0]) != operators.npos;
  }

  [[gnu::noinline]] bool accept(Kind kind) {
    if (!is_at(kind)) return false;
    tokens_.take();
    return true;
  }

  [[noreturn, gnu::noinline]] void expected(std::string_view what) const {
    const Token& found = tokens_.peek();
    // As in a decimal comma.
    if (const std::string_view word = tokens_.whole_word(latest_);
        is_at(Kind::comma) && is_bound(latest_.text) &&
        word.find_first_of("0123456789", latest_.text.size()) == latest_.text.size() + 1) {
      tokens_.reject(latest_, concat("'", word, "' is not a number like 2, -0.5 or 1e-3"));
    }
    if (found.text.empty()) tokens_.reject(found, concat("expected ", what));
    const std::string lower = lower_case(found.text.substr(0, RIFFLE_MAX_NAME_LENGTH));
    tokens_.reject(found,
                   concat("expected ", what, ", not '", found.text.substr(0, lower.size()), "'",
                          lower == "between" ? "; write 1 <= x <= 2"
                          : lower == "in"    ? "; write x == 1 or x == 2, or look IDs up with track"
                                             : ""));
  }

  void finish(std::string_view otherwise) const {
    if (is_at(Kind::close)) tokens_.reject(tokens_.peek(), "this bracket closes none");
    if (!is_at(Kind::end)) expected(otherwise);
  }

  // Insists that the term which has just been read is a test.
  [[gnu::noinline]] Node tested(Node node) const {
    if (node->test) return node;
    if (node->is_text() && !node->column) {
      tokens_.reject(node->token, "this is a text; a condition has no quotes of its own");
    }
    expected("one of < <= > >= == !=");
  }

  Node joined(Kind joint, Predicate::Kind kind, Node (Parser::*operand)()) {
    std::vector<Node> tests;
    do {
      Node next = (this->*operand)();
      if (tests.empty() && !is_at(joint)) return next;
      tests.push_back(tested(std::move(next)));
    } while (accept(joint));
    return Terms::joined(kind, std::move(tests));
  }

  Node any() { return joined(Kind::disjunction, Predicate::Kind::any_of, &Parser::all); }
  Node all() { return joined(Kind::conjunction, Predicate::Kind::all_of, &Parser::negation); }

  Node negation() {
    size_t negations = 0;
    while (accept(Kind::negation)) ++negations;
    Node node = comparison();
    if (negations > 0) node = tested(std::move(node));
    if (negations % 2 == 1) node->test->negate();
    return node;
  }

  // "0 < x <= 1" is "0 < x and x <= 1".
  Node comparison() {
    Node left = sum();
    std::vector<Node> chain;
    while (is_at(Kind::relation)) {
      const Token relation = tokens_.take();
      Node right = sum();
      chain.push_back(terms_.comparison(*left, relation, *right));
      left = std::move(right);
    }
    return chain.empty() ? std::move(left)
                         : Terms::joined(Predicate::Kind::all_of, std::move(chain));
  }

  Node from_left(std::string_view operators, Node (Parser::*operand)()) {
    Node left = (this->*operand)();
    while (is_at_one_of(operators)) {
      const Token symbol = tokens_.take();
      left = terms_.binary(std::move(left), symbol, (this->*operand)());
    }
    return left;
  }

  Node sum() { return from_left("+-", &Parser::product); }
  // A factor has taken any ** itself.
  Node product() { return from_left("*/%^", &Parser::signed_power); }

  Node signed_power() {
    const Token first = tokens_.peek();
    bool negative = false;
    while (is_at_one_of("+-")) negative = negative != (tokens_.take().text == "-");
    Node node = primary();
    if (is_at(Kind::arithmetic) && tokens_.peek().text == "**") {
      const Token symbol = tokens_.take();
      descend(symbol);
      node = terms_.binary(std::move(node), symbol, signed_power());
      --depth_;
    }
    if (first.kind != Kind::arithmetic) return node;
    return terms_.with_sign(first, negative, std::move(node));
  }

  [[gnu::noinline]] void descend(const Token& token) {
    if (++depth_ <= kMostDepth) return;
    tokens_.reject(token, concat("brackets and powers are nested more than ", kMostDepth, " deep"));
  }

  [[gnu::noinline]] void close(const Token& open, std::string_view otherwise) {
    if (is_at(Kind::end)) tokens_.reject(open, "this bracket is never closed");
    if (!accept(Kind::close)) expected(otherwise);
    --depth_;
  }

  Node primary() {
    const Token token = tokens_.peek();
    if (accept(Kind::open)) {
      descend(token);
      Node inner = any();
      close(token, inner->test ? "'and', 'or' or ')'" : "an operator or ')'");
      return inner;
    }
    if (!accept(Kind::word) && !accept(Kind::quoted)) expected("a field or a number");
    latest_ = token;
    return token.kind == Kind::quoted || !is_at(Kind::open) ? terms_.leaf(token) : call(token);
  }

  [[gnu::noinline]] Node call(const Token& function) {
    descend(tokens_.peek());
    if (lower_case(function.text) == "ever") return ever(function);
    terms_.check_function(function);
    const Token open = tokens_.take();
    std::vector<Node> arguments;
    do {
      if (arguments.size() == Expression::kMostTerms) {
        tokens_.reject(function, concat("it has more than ", arguments.size(), " arguments"));
      }
      arguments.push_back(any());
    } while (accept(Kind::comma));
    close(open, "an operator, ',' or ')'");
    return terms_.call(function, arguments);
  }

  [[gnu::noinline]] Node ever(const Token& word) {
    if (catalog_ == nullptr) tokens_.reject(word, "ever() is a test, where a value is wanted");
    if (!catalog_->schema.id) {
      tokens_.reject(word, "ever() follows records by their IDs, and the dataset has no id field");
    }
    if (++evers_ > kMostEvers) {
      tokens_.reject(word, concat("a condition can hold ever() at most ", kMostEvers, " times"));
    }
    const Token open = tokens_.peek();
    const Token list = tokens_.take_steps();
    std::vector<CatalogEntry> steps;
    try {
      steps = choose_steps(*catalog_, list.text);
    } catch (const Error& error) {
      tokens_.reject(list, error.what(), error.status());
    }
    Node test = tested(any());
    close(open, "'and', 'or' or ')'");
    return Terms::ever(word, std::move(steps), std::move(test));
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
         "'; ", suggest(text, names.all()), lookalike_in(text));
  }
  return Parser(names, nullptr, text).column(trim(text));
}

Column parse_numeric_column(const Names& names, std::string_view text) {
  Column column = parse_column(names, text);
  if (is_numeric(column.type)) return column;
  fail(RIFFLE_INVALID_ARGUMENT, "'", column.name, "' holds bytes; it must be a numeric field");
}

}  // namespace riffle
