#include "query/expression/where_lexer.h"

#include <algorithm>
#include <utility>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle {
namespace {

using Kind = Token::Kind;

constexpr std::string_view kBlanks = " \t\r\n\f\v";
constexpr std::string_view kQuotes = "'\"`";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
// Anything else can be part of a name, such as c_stress[1] or position/x.
constexpr std::string_view kWordEnds = " \t\r\n\f\v'\"`()<>=!&|~";

// Where one symbol begins another, the longer comes first.
constexpr std::pair<std::string_view, Kind> kSymbols[] = {
    {"<=", Kind::relation},    {">=", Kind::relation},    {"==", Kind::relation},
    {"!=", Kind::relation},    {"<>", Kind::relation},    {"<", Kind::relation},
    {">", Kind::relation},     {"=", Kind::relation},     {"(", Kind::open},
    {")", Kind::close},        {"&&", Kind::conjunction}, {"&", Kind::conjunction},
    {"||", Kind::disjunction}, {"|", Kind::disjunction},  {"!", Kind::negation},
    {"~", Kind::negation}};

Kind kind_of_word(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "and") return Kind::conjunction;
  if (lower == "or") return Kind::disjunction;
  return lower == "not" ? Kind::negation : Kind::word;
}

}  // namespace

WhereLexer::WhereLexer(std::string_view expression) : expression_(expression) {
  if (expression_.starts_with(kByteOrderMark)) expression_.remove_prefix(kByteOrderMark.size());
  token_ = read(0);
}

Token WhereLexer::take() {
  return std::exchange(token_, read(token_.position + token_.text.size()));
}

Token WhereLexer::read(size_t position) const {
  position = std::min(expression_.find_first_not_of(kBlanks, position), expression_.size());
  const std::string_view rest = expression_.substr(position);
  if (rest.empty()) return {Kind::end, position, rest};
  for (const auto& [symbol, kind] : kSymbols) {
    if (rest.starts_with(symbol)) return {kind, position, symbol};
  }
  if (kQuotes.find(rest[0]) != std::string_view::npos) {
    const size_t close = rest.find(rest[0], 1);
    if (close == std::string_view::npos) {
      reject({Kind::quoted, position, rest}, "this quote is never closed");
    }
    return {Kind::quoted, position, rest.substr(0, close + 1)};
  }
  const std::string_view word = rest.substr(0, rest.find_first_of(kWordEnds));
  return {kind_of_word(word), position, word};
}

void WhereLexer::reject(const Token& token, std::string_view why) const {
  // A generated expression can be long, and the cause must still fit in the message.
  constexpr size_t kShownAround = 100;
  const size_t first = token.position - std::min(token.position, kShownAround);
  const std::string_view shown = expression_.substr(first, 2 * kShownAround);
  fail(RIFFLE_INVALID_ARGUMENT, "the condition '", first > 0 ? "..." : "", shown,
       first + shown.size() < expression_.size() ? "..." : "", "' is wrong at ",
       token.kind == Kind::end ? "its end" : concat("character ", token.position + 1), ": ", why);
}

}  // namespace riffle
