#include "query/expression/terms.h"

#include <algorithm>
#include <numbers>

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

Term copy_of(const Term& term) {
  return {term.token, term.test ? std::make_unique<Predicate>() : nullptr, term.column, term.value,
          term.number};
}

}  // namespace

void Terms::reject_name(const Token& token, std::string_view name) const {
  const std::vector<std::string> names = names_.all();
  // The slip may be in a name that holds an operator.
  if (const std::string_view word = tokens_.whole_word(token); word.size() > name.size()) {
    std::vector<std::string> odd = names;
    std::erase_if(odd, is_plain_name);
    if (const std::string advice = suggest(word, odd); advice.starts_with("did you")) {
      tokens_.reject(token, concat("there is no field '", word, "'; ", advice));
    }
  }
  const bool is_function = find(kFunctions, lower_case(name)) != nullptr;
  tokens_.reject(token, concat("there is no field '", name.substr(0, RIFFLE_MAX_NAME_LENGTH), "'; ",
                               is_function ? concat("the function is written ", name, "(...)")
                                           : suggest(name, names)));
}

Term Terms::leaf(const Token& token) const {
  if (token.kind == Token::Kind::quoted) {
    if (token.text[0] == '\'') return {token};
    auto column = names_.find(unquoted(token));
    if (!column && token.text[0] == '`') reject_name(token, unquoted(token));
    return {token, nullptr, std::move(column)};
  }
  const bool is_numeric = token.text.find_first_of("0123456789.") == 0;
  auto column = names_.find(token.text);
  if (is_bound(token.text) && (is_numeric || !column)) {
    return {.token = token, .number = std::string(token.text)};
  }
  if (column) return {token, nullptr, std::move(column)};
  const std::string lower = lower_case(token.text);
  if (lower == "pi")
    return {.token = token, .value = Expression::of_constant(std::numbers::pi, false)};
  if (lower == "nan") {
    tokens_.reject(token, "nothing compares with NaN; 'x != x' finds where x is one");
  }
  if (!is_numeric) reject_name(token, token.text);
  tokens_.reject(token, concat("'", token.text.substr(0, RIFFLE_MAX_NAME_LENGTH),
                               "' is not a number like 2, -0.5 or 1e-3; a product needs its *"));
}

Expression Terms::expression_of(Term term) const {
  if (term.test) {
    tokens_.reject(term.token, "a test cannot stand for a number; join tests with 'and' and 'or'");
  }
  if (term.is_text()) tokens_.reject(term.token, concat(term.token.text, " is not a number"));
  if (term.value) return std::move(*term.value);
  return term.column ? term.column->expression() : constant_of(term.number);
}

Term Terms::computed(const Token& first, const Token& blamed, Operation operation,
                     std::vector<Expression> operands) const {
  size_t terms = 1;
  for (const Expression& operand : operands) terms += operand.terms();
  if (terms > Expression::kMostTerms) {
    tokens_.reject(blamed, concat("with its definitions written out, it has more than ",
                                  Expression::kMostTerms, " fields, numbers and operations"));
  }
  return {.token = first, .value = Expression::of(operation, std::move(operands))};
}

Term Terms::with_sign(const Token& sign, bool negative, Term operand) const {
  if (!operand.number.empty()) {
    if (negative && operand.number[0] == '-')
      return {.token = sign, .number = operand.number.substr(1)};
    return {.token = sign, .number = concat(negative ? "-" : "", operand.number)};
  }
  Expression value = expression_of(std::move(operand));
  if (!negative) return {.token = sign, .value = std::move(value)};
  return computed(sign, sign, Operation::negate, list_of(std::move(value)));
}

Term Terms::binary(Term left, const Token& symbol, Term right) const {
  const Function* known = find(kOperators, symbol.text);
  if (known == nullptr) {
    tokens_.reject(symbol, symbol.text == "^" ? "a power is written **, as in x**2"
                                              : "there is no //; write floor(a / b)");
  }
  const Token first = left.token;
  Expression a = expression_of(std::move(left));
  return computed(first, symbol, known->operation,
                  list_of(std::move(a), expression_of(std::move(right))));
}

Term Terms::call(const Token& function, std::vector<Term> arguments) const {
  const Function* known = find(kFunctions, lower_case(function.text));
  if (known == nullptr) {
    std::vector<std::string> names;
    for (const Function& each : kFunctions) names.emplace_back(each.name);
    names.emplace_back("ever");
    const std::string_view name = function.text.substr(0, RIFFLE_MAX_NAME_LENGTH);
    tokens_.reject(function,
                   names_.find(name) || is_bound(name)
                       ? concat(name, " is not a function; a product needs its *")
                       : concat("there is no function '", name, "'; ", suggest(name, names)));
  }
  if (arguments.size() < known->least || arguments.size() > known->most) {
    tokens_.reject(
        function,
        concat(known->name, " takes ", known->least, known->most == kAny ? " or more" : "",
               known->most == 1 ? " argument, not " : " arguments, not ", arguments.size()));
  }
  std::vector<Expression> operands;
  for (Term& argument : arguments) {
    // The least or greatest of several is taken two at a time.
    if (operands.size() == 2 && known->operation != Operation::hypot) {
      operands = list_of(
          expression_of(computed(function, function, known->operation, std::move(operands))));
    }
    operands.push_back(expression_of(std::move(argument)));
  }
  return computed(function, function, known->operation, std::move(operands));
}

Column Terms::column_of(const Term& term, std::string_view name) {
  if (term.column && !term.is_text()) return *term.column;
  Expression value = expression_of(copy_of(term));
  terms_ += value.terms();
  if (terms_ > kMostTermsInCondition) {
    tokens_.reject(term.token, concat("its expressions have more than ", kMostTermsInCondition,
                                      " fields, numbers and operations in all"));
  }
  return Column::of_expression(name, std::move(value));
}

Predicate Terms::comparison(const Term& first, const Token& relation, const Term& second) {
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
  return leaf;
}

}  // namespace riffle
