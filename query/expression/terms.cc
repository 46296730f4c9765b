#include "query/expression/terms.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "formats/base/words.h"
#include "formats/schema/bounds.h"

namespace riffle {
namespace {

constexpr size_t kMostTermsInCondition = 100'000;
constexpr size_t kAny = Expression::kMostTerms;

struct Function {
  std::string_view name;
  Operation operation;
  size_t least = 1;  // arguments
  size_t most = 1;
};

constexpr Function kFunctions[] = {{"abs", Operation::absolute},
                                   {"sqrt", Operation::sqrt},
                                   {"exp", Operation::exp},
                                   {"log", Operation::log},
                                   {"log10", Operation::log10},
                                   {"sin", Operation::sin},
                                   {"cos", Operation::cos},
                                   {"tan", Operation::tan},
                                   {"asin", Operation::asin},
                                   {"acos", Operation::acos},
                                   {"atan", Operation::atan},
                                   {"sinh", Operation::sinh},
                                   {"cosh", Operation::cosh},
                                   {"tanh", Operation::tanh},
                                   {"atan2", Operation::atan2, 2, 2},
                                   {"hypot", Operation::hypot, 2, kAny},
                                   {"min", Operation::minimum, 2, kAny},
                                   {"max", Operation::maximum, 2, kAny},
                                   {"floor", Operation::floor}};

constexpr Function kOperators[] = {{"+", Operation::add},      {"-", Operation::subtract},
                                   {"*", Operation::multiply}, {"/", Operation::divide},
                                   {"%", Operation::modulo},   {"**", Operation::power}};

const Function* find(std::span<const Function> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Function::name);
  return found == table.end() ? nullptr : &*found;
}

std::string_view unquoted(const Token& token) {
  return token.text.substr(1, token.text.size() - 2);
}

Expression constant_of(std::string_view number) {
  if (const auto whole = parse_number<int64_t>(number))
    return Expression::of_constant(*whole, true);
  if (const auto whole = parse_number<uint64_t>(number)) {
    return Expression::of_constant(*whole, true);
  }
  const double size = value_of<double>(keys_at_least(RIFFLE_F64, number).low);
  return Expression::of_constant(size == 0 && number[0] == '-' ? -0.0 : size, false);
}

template <typename... Operands>
std::vector<Expression> list_of(Operands... operands) {
  std::vector<Expression> list;
  (list.push_back(std::move(operands)), ...);
  return list;
}

Node boxed(Term term) { return std::make_unique<Term>(std::move(term)); }

Node node_of(const Token& token, Predicate test) {
  return boxed({token, std::make_unique<Predicate>(std::move(test))});
}

// For the functions of other languages. The nearest name would often be another function.
std::optional<std::string> advice_on(std::string_view name) {
  using Advice = std::pair<std::string_view, std::string_view>;
  constexpr Advice kAdvice[] = {
      {"ln", "log(x)"},       {"log2", "log(x) / log(2)"}, {"pow", "x**y"},
      {"power", "x**y"},      {"ceil", "-floor(-x)"},      {"round", "floor(x + 0.5)"},
      {"sign", "x / abs(x)"}, {"isnan", "x != x"},         {"always", "not ever(STEPS, not TEST)"}};
  if (const auto* found = std::ranges::find(kAdvice, name, &Advice::first);
      found != std::end(kAdvice)) {
    return concat("write ", found->second);
  }
  // As in np.sqrt and arccos.
  std::string own(name.substr(name.rfind('.') + 1));
  if (own.starts_with("arc")) own.erase(1, 2);
  if (own != name && (own == "pi" || find(kFunctions, own) != nullptr))
    return concat("did you mean '", own, "'?");
  return std::nullopt;
}

}  // namespace

void Terms::reject_name(const Token& token, std::string_view name) const {
  const std::vector<std::string> names = names_.all();
  // The slip may be in a name that holds an operator.
  if (const std::string_view word = tokens_.whole_word(token); word.size() > name.size()) {
    if (const std::string advice = suggest(word, names_.with_operators());
        advice.starts_with("did you")) {
      tokens_.reject(token, concat("there is no field '", word, "'; ", advice));
    }
  }
  const bool is_function = find(kFunctions, lower_case(name)) != nullptr;
  tokens_.reject(token,
                 concat("there is no field '", name.substr(0, RIFFLE_MAX_NAME_LENGTH), "'; ",
                        is_function ? concat("the function is written ", name, "(...)")
                        : name.find('.') != name.npos && advice_on(name) ? *advice_on(name)
                                                                         : suggest(name, names)));
}

Node Terms::leaf(const Token& token) const { return boxed(leaf_term(token)); }

Term Terms::leaf_term(const Token& token) const {
  if (token.kind == Token::Kind::quoted) {
    if (token.text[0] == '\'') return {token};
    auto column = names_.find(unquoted(token));
    if (!column && token.text[0] == '`') reject_name(token, unquoted(token));
    return {token, nullptr, std::move(column)};
  }
  const bool is_numeric = token.text.find_first_of("0123456789.+-") == 0;
  auto column = names_.find(token.text);
  if (is_bound(token.text) && (is_numeric || !column)) {
    return {.token = token, .number = std::string(token.text.substr(token.text[0] == '+' ? 1 : 0))};
  }
  if (column) return {token, nullptr, std::move(column)};
  const std::string lower = lower_case(token.text);
  if (lower == "pi")
    return {.token = token, .value = Expression::of_constant(std::numbers::pi, false)};
  if (lower == "nan") {
    tokens_.reject(token, "nothing compares with NaN; 'x != x' finds where x is one");
  }
  if (!is_numeric) reject_name(token, token.text);
  const bool ends_in_name = token.text.find_last_of("0123456789") != token.text.size() - 1 &&
                            token.text.find_last_of("dDeE") != token.text.size() - 1;
  tokens_.reject(token, concat("'", token.text.substr(0, RIFFLE_MAX_NAME_LENGTH),
                               "' is not a number like 2, -0.5 or 1e-3",
                               ends_in_name ? "; a product needs its *" : ""));
}

void Terms::count_terms(const Token& token, size_t terms) {
  terms_ += terms;
  if (terms_ <= kMostTermsInCondition) return;
  tokens_.reject(token, concat("its expressions have more than ", kMostTermsInCondition,
                               " fields, numbers and operations in all"));
}

// It takes the term's value.
Expression Terms::expression_of(Term& term) {
  if (term.test) {
    tokens_.reject(term.token, "a test cannot stand for a number; join tests with 'and' and 'or'");
  }
  if (term.is_text()) tokens_.reject(term.token, concat(term.token.text, " is not a number"));
  if (term.value) return std::move(*term.value);
  Expression made = term.column ? term.column->expression() : constant_of(term.number);
  count_terms(term.token, made.terms());
  return made;
}

Node Terms::computed(const Token& first, const Token& blamed, Operation operation,
                     std::vector<Expression> operands) {
  size_t terms = 1;
  for (const Expression& operand : operands) terms += operand.terms();
  if (terms > Expression::kMostTerms) {
    tokens_.reject(blamed, concat("with its definitions written out, it has more than ",
                                  Expression::kMostTerms, " fields, numbers and operations"));
  }
  count_terms(blamed, 1);
  return boxed({.token = first, .value = Expression::of(operation, std::move(operands))});
}

Node Terms::with_sign(const Token& sign, bool negative, Node operand) {
  if (std::string& number = operand->number; !number.empty()) {
    if (negative) number = number[0] == '-' ? number.substr(1) : "-" + number;
    operand->token = sign;
    return operand;
  }
  Expression value = expression_of(*operand);
  if (!negative) return boxed({.token = sign, .value = std::move(value)});
  return computed(sign, sign, Operation::negate, list_of(std::move(value)));
}

Node Terms::binary(Node left, const Token& symbol, Node right) {
  const Function* known = find(kOperators, symbol.text);
  if (known == nullptr) {
    tokens_.reject(symbol, symbol.text == "^" ? "a power is written **, as in x**2"
                                              : "there is no //; write floor(a / b)");
  }
  Expression a = expression_of(*left);
  return computed(left->token, symbol, known->operation,
                  list_of(std::move(a), expression_of(*right)));
}

void Terms::check_function(const Token& function) const {
  const std::string_view name = function.text.substr(0, RIFFLE_MAX_NAME_LENGTH);
  if (find(kFunctions, lower_case(name)) != nullptr) return;
  if (names_.find(name) || is_bound(name)) {
    tokens_.reject(function, concat(name, " is not a function; a product needs its *"));
  }
  std::vector<std::string> names;
  for (const Function& each : kFunctions) names.emplace_back(each.name);
  names.emplace_back("ever");
  tokens_.reject(function, concat("there is no function '", name, "'; ",
                                  advice_on(lower_case(name)).value_or(suggest(name, names))));
}

Node Terms::call(const Token& function, const std::vector<Node>& arguments) {
  const Function* known = find(kFunctions, lower_case(function.text));
  if (arguments.size() < known->least || arguments.size() > known->most) {
    tokens_.reject(
        function,
        concat(known->name, " takes ", known->least, known->most == kAny ? " or more" : "",
               known->most == 1 ? " argument, not " : " arguments, not ", arguments.size()));
  }
  std::vector<Expression> operands;
  for (const Node& argument : arguments) {
    // The least or greatest of several is taken two at a time.
    if (operands.size() == 2 && known->operation != Operation::hypot) {
      const Node so_far = computed(function, function, known->operation, std::move(operands));
      operands = list_of(expression_of(*so_far));
    }
    operands.push_back(expression_of(*argument));
  }
  return computed(function, function, known->operation, std::move(operands));
}

Column Terms::column_of(const Term& term, std::string_view name) {
  if (term.column && !term.is_text()) return *term.column;
  // In a chain of comparisons, a term is used twice.
  Term copy{term.token, term.test ? std::make_unique<Predicate>() : nullptr, term.column,
            term.value, term.number};
  return Column::of_expression(name, expression_of(copy));
}

Node Terms::comparison(const Term& first, const Token& relation, const Term& second) {
  const std::string_view symbol = relation.text;
  const auto has = [symbol](char c) { return symbol.find(c) != std::string_view::npos; };
  const bool unequal = symbol == "!=" || symbol == "<>";
  unsigned relations = unequal ? Predicate::kEqual
                               : (has('<') ? Predicate::kLess : 0) |
                                     (has('=') ? Predicate::kEqual : 0) |
                                     (has('>') ? Predicate::kGreater : 0);
  const auto is_literal = [](const Term& term) {
    return !term.column && !term.value && !term.test;
  };
  const Term& left = is_literal(first) ? second : first;
  const Term& right = is_literal(first) ? first : second;
  if (is_literal(first)) relations = mirrored(relations);
  if (is_literal(left)) {
    tokens_.reject(relation, "neither side is a field; quote a field's name as `name`");
  }

  Predicate leaf;
  if (left.column && left.is_text()) {
    if (relations != Predicate::kEqual || right.column || !right.is_text()) {
      tokens_.reject(relation, concat(left.token.text, " holds bytes; compare it with == or != ",
                                      "to a text in quotes"));
    }
    leaf.kind = Predicate::Kind::equals;
    leaf.column = *left.column;
    leaf.text = unquoted(right.token);
  } else if (left.column && right.is_text()) {
    tokens_.reject(right.token,
                   concat(left.token.text, " is a number, but ", right.token.text, " is not"));
  } else if (left.column && !left.column->formula && !right.number.empty()) {
    leaf = Predicate::of_comparison(*left.column, relations, right.number);
  } else {
    Column column = column_of(left);
    leaf = Predicate::of_comparison(std::move(column), relations, column_of(right));
  }
  leaf.negated = unequal;
  return node_of(first.token, std::move(leaf));
}

Node Terms::joined(Predicate::Kind kind, std::vector<Node> tests) {
  std::vector<Predicate> operands;
  operands.reserve(tests.size());
  for (const Node& test : tests) operands.push_back(std::move(*std::exchange(test->test, nullptr)));
  return node_of(tests.front()->token, Predicate::of_several(kind, std::move(operands)));
}

Node Terms::ever(const Token& word, std::vector<CatalogEntry> steps, Node test) {
  Predicate leaf;
  leaf.kind = Predicate::Kind::ever;
  leaf.ever = std::make_shared<const Ever>(Ever{std::move(steps), std::move(test->test)});
  return node_of(word, std::move(leaf));
}

}  // namespace riffle
