#include "tests/model/formulas.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

namespace riffle::model {
namespace {

__extension__ using Integer = __int128;

enum Precedence { kSum, kProduct, kSign, kPower, kPrimary };

bool fits(Number number) { return number >= -0x1p63L && number < 0x1p64L; }

double remainder_of(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0, b);
  return std::signbit(rest) == std::signbit(b) ? rest : rest + b;
}

// The square root of the squares' sum, unless that would lose range.
double length_of(double a, double b) {
  const double root = std::sqrt(a * a + b * b);
  return root > 0x1p-450 && std::isfinite(root) ? root : std::hypot(a, b);
}

// `symbol` is one of + - * %. What does not fit 64 bits becomes a double.
Number of_integers(char symbol, Number a, Number b) {
  Number result = symbol == '+' ? a + b : symbol == '-' ? a - b : a * b;
  if (symbol == '%') {
    result = std::fmod(a, b);
    if (result != 0 && (result < 0) != (b < 0)) result += b;
  }
  if (!fits(result)) return static_cast<double>(result);
  if (!fits(a) || !fits(b)) return result + 0;
  const auto x = static_cast<Integer>(a);
  const auto y = static_cast<Integer>(b);
  return static_cast<Number>(symbol == '+'   ? x + y
                             : symbol == '-' ? x - y
                             : symbol == '*' ? x * y
                                             : (x % y + y) % y);
}

Number integer_power(Number base, int exponent) {
  if (exponent == 2) return of_integers('*', base, base);
  Number power = 1;
  for (int i = 0; i < exponent; ++i) power *= base;
  return fits(power) ? power : std::pow(static_cast<double>(base), exponent);
}

class Maker {
 public:
  Maker(const Records& records, int64_t step, Random& random)
      : records_(records), step_(step), random_(random) {}

  Formula formula(int depth) {
    if (depth == 0) return leaf();
    const Formula a = formula(depth - 1);
    const uint64_t kind = random_.below(10);
    if (kind < 3) return of_one(a);
    if (kind == 3) return power(a);
    const Formula b = formula(static_cast<int>(random_.below(depth)));
    const bool swapped = random_.below(2) == 0;
    return kind == 4 ? call(a, b) : arithmetic(swapped ? b : a, swapped ? a : b);
  }

  Condition condition(int depth) {
    if (depth == 0) return comparison();
    Condition a = condition(depth - 1);
    const uint64_t kind = random_.below(records_.type().indexed ? 4 : 3);
    if (kind == 0) {
      a.holds.flip();
      return {"not (" + a.text + ")", a.holds};
    }
    if (kind == 3) {
      std::set<Number> ids;
      for (size_t i = 0; i < records_.size(); ++i) {
        if (a.holds[i]) ids.insert(records_.id(i));
      }
      for (size_t i = 0; i < records_.size(); ++i) a.holds[i] = ids.contains(records_.id(i));
      return {"ever(" + std::to_string(step_) + ", " + a.text + ")", a.holds};
    }
    const Condition b = condition(static_cast<int>(random_.below(depth)));
    for (size_t i = 0; i < records_.size(); ++i) {
      a.holds[i] = kind == 1 ? a.holds[i] && b.holds[i] : a.holds[i] || b.holds[i];
    }
    return {"(" + a.text + (kind == 1 ? ") and (" : ") or (") + b.text + ")", a.holds};
  }

 private:
  template <typename T, size_t kCount>
  const T& one_of(const std::array<T, kCount>& choices) {
    return choices[random_.below(kCount)];
  }

  template <typename Value>
  Formula made(std::string text, int precedence, bool is_integer, Value value) const {
    std::vector<Number> values(records_.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = value(i);
    return {std::move(text), precedence, is_integer, std::move(values)};
  }

  Formula constant(Number number, bool is_integer) const {
    return made(literal_of(number, is_integer), std::signbit(number) ? kSign : kPrimary, is_integer,
                [number](size_t) { return number; });
  }

  static std::string bracketed(const Formula& operand, int least) {
    return operand.precedence < least ? "(" + operand.text + ")" : operand.text;
  }

  Formula field() {
    const size_t number = one_of(std::array{kFlag, kKey, kKey, kSerial, kId});
    const Field& chosen = records_.fields()[number];
    return made(chosen.name, kPrimary, chosen.type < RIFFLE_F32,
                [&](size_t i) { return number_at(chosen.type, records_.at(i, number)); });
  }

  Formula leaf() {
    const uint64_t kind = random_.below(16);
    if (kind == 0) return made("step", kPrimary, true, [this](size_t) { return step_; });
    if (kind < 4)
      return constant(one_of(std::array<Number, 6>{0, 1, -3, 7, 1000, 0x1p63L + 1}), true);
    if (kind < 6)
      return constant(one_of(std::array{0.5, -2.25, 1e-3, 100.0, 1e300, HUGE_VAL}), false);
    return field();
  }

  Formula of_one(const Formula& a) {
    using Function = std::pair<const char*, double (*)(double)>;
    static const std::array<Function, 16> kFunctions{{{"-", [](double x) { return -x; }},
                                                      {"abs", std::abs},
                                                      {"floor", std::floor},
                                                      {"sqrt", std::sqrt},
                                                      {"exp", std::exp},
                                                      {"log", std::log},
                                                      {"log10", std::log10},
                                                      {"sin", std::sin},
                                                      {"cos", std::cos},
                                                      {"tan", std::tan},
                                                      {"asin", std::asin},
                                                      {"acos", std::acos},
                                                      {"atan", std::atan},
                                                      {"sinh", std::sinh},
                                                      {"cosh", std::cosh},
                                                      {"tanh", std::tanh}}};
    const size_t kind = random_.below(random_.below(2) == 0 ? 4 : kFunctions.size());
    // A minus would become part of a literal.
    if (kind == 0 && a.text.find_first_of("gksd") == std::string::npos) return a;
    const bool is_integer = a.is_integer && kind < 3;
    const std::string text =
        kind == 0 ? "-" + bracketed(a, kPower) : kFunctions[kind].first + ("(" + a.text + ")");
    return made(text, kind == 0 ? kSign : kPrimary, is_integer, [&](size_t i) -> Number {
      const Number x = a.values[i];
      if (!is_integer) return kFunctions[kind].second(static_cast<double>(x));
      return kind == 0 || (kind == 1 && x < 0) ? of_integers('-', 0, x) : x;
    });
  }

  Formula power(const Formula& a) {
    const bool is_whole = random_.below(3) != 0;
    const double exponent =
        is_whole ? one_of(std::array{0, 2, 2, 3, 4}) : one_of(std::array{0.5, -1.0, -2.0, 2.0});
    const bool is_integer = a.is_integer && is_whole;
    return made(bracketed(a, kPrimary) + "**" + literal_of(exponent, is_whole), kPower, is_integer,
                [&](size_t i) -> Number {
                  if (is_integer) return integer_power(a.values[i], static_cast<int>(exponent));
                  const auto x = static_cast<double>(a.values[i]);
                  return exponent == 2 ? x * x : std::pow(x, exponent);
                });
  }

  Formula call(const Formula& a, const Formula& b) {
    const size_t kind = random_.below(4);
    const bool is_integer = kind < 2 && a.is_integer && b.is_integer;
    const std::string name = std::array{"min", "max", "hypot", "atan2"}[kind];
    return made(name + "(" + a.text + "," + b.text + ")", kPrimary, is_integer,
                [&](size_t i) -> Number {
                  const auto x = static_cast<double>(a.values[i]);
                  const auto y = static_cast<double>(b.values[i]);
                  if (kind >= 2) return kind == 2 ? length_of(x, y) : std::atan2(x, y);
                  if (std::isnan(x) || std::isnan(y)) return NAN;
                  const Number first = is_integer ? a.values[i] : x;
                  const Number second = is_integer ? b.values[i] : y;
                  return (kind == 0 ? first < second : first > second) ? first : second;
                });
  }

  Formula arithmetic(const Formula& a, const Formula& b) {
    const char symbol = one_of(std::array{'+', '-', '*', '/', '%'});
    const int precedence = symbol == '+' || symbol == '-' ? kSum : kProduct;
    const bool is_integer = a.is_integer && b.is_integer && symbol != '/';
    const std::string blank(random_.below(2), ' ');
    return made(
        bracketed(a, precedence) + blank + symbol + blank + bracketed(b, precedence + 1),
        precedence, is_integer, [&](size_t i) -> Number {
          if (is_integer) return of_integers(symbol, a.values[i], b.values[i]);
          const auto x = static_cast<double>(a.values[i]);
          const auto y = static_cast<double>(b.values[i]);
          if (symbol == '%') return remainder_of(x, y);
          return symbol == '+' ? x + y : symbol == '-' ? x - y : symbol == '*' ? x * y : x / y;
        });
  }

  // Mostly with one record's own value, which is where a bound that is slightly wrong shows.
  Condition comparison() {
    const Formula a =
        random_.below(4) == 0 ? field() : formula(1 + static_cast<int>(random_.below(3)));
    const Number own = a.values.empty() ? NAN : a.values[random_.below(a.values.size())];
    const bool is_literal = a.text.find_first_of("gksd") == std::string::npos;
    const Formula b = std::isnan(own) || is_literal || random_.below(4) == 0
                          ? arithmetic(field(), leaf())
                          : constant(own, a.is_integer && fits(own));
    const size_t relation = random_.below(6);
    Condition test{a.text + std::array{" < ", "<=", ">", " >= ", "==", " != "}[relation] + b.text,
                   {}};
    for (size_t i = 0; i < records_.size(); ++i) {
      const Number x = a.values[i];
      const Number y = b.values[i];
      test.holds.push_back(
          std::array{(x < y), (x <= y), (x > y), (x >= y), (x == y), (x != y)}[relation]);
    }
    return test;
  }

  const Records& records_;
  int64_t step_;
  Random& random_;
};

}  // namespace

std::string literal_of(Number number, bool is_integer) {
  std::array<char, 64> text{};
  // Unlike printf, this knows no locale.
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number,
                        is_integer ? std::chars_format::fixed : std::chars_format::scientific,
                        is_integer ? 0 : 17)
              .ptr};
}

Formula random_formula(const Records& records, int64_t step, Random& random, int depth) {
  return Maker(records, step, random).formula(depth);
}

Formula random_field(const Records& records, Random& random) {
  const size_t number = std::array{kFlag, kSerial, kId}[random.below(3)];
  const Field& field = records.fields()[number];
  Formula formula{field.name, kPrimary, true, {}};
  for (size_t i = 0; i < records.size(); ++i)
    formula.values.push_back(number_at(field.type, records.at(i, number)));
  return formula;
}

Condition random_condition(const Records& records, int64_t step, Random& random, int depth) {
  return Maker(records, step, random).condition(depth);
}

}  // namespace riffle::model
