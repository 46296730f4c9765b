#include "query/expression/lexer.h"

#include <algorithm>
#include <utility>

#include "formats/base/words.h"
#include "formats/schema/bounds.h"

namespace riffle {
namespace {

using Kind = Token::Kind;
constexpr size_t kNone = std::string_view::npos;

constexpr std::string_view kBlanks = " \t\r\n\f\v";
constexpr std::string_view kQuotes = "'\"`";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
// Anything else can be part of a field's name.
constexpr std::string_view kWordEnds = " \t\r\n\f\v'\"`()<>=!&|~";
constexpr std::string_view kPieceEnds = " \t\r\n\f\v'\"`()<>=!&|~+-*/%^,";

// Where one symbol begins another, the longer comes first. The parser has advice on // and ^.
constexpr std::pair<std::string_view, Kind> kSymbols[] = {
    {"<=", Kind::relation},    {">=", Kind::relation},    {"==", Kind::relation},
    {"!=", Kind::relation},    {"<>", Kind::relation},    {"<", Kind::relation},
    {">", Kind::relation},     {"=", Kind::relation},     {"(", Kind::open},
    {")", Kind::close},        {"&&", Kind::conjunction}, {"&", Kind::conjunction},
    {"||", Kind::disjunction}, {"|", Kind::disjunction},  {"!", Kind::negation},
    {"~", Kind::negation},     {",", Kind::comma},        {"**", Kind::arithmetic},
    {"//", Kind::arithmetic},  {"+", Kind::arithmetic},   {"-", Kind::arithmetic},
    {"*", Kind::arithmetic},   {"/", Kind::arithmetic},   {"%", Kind::arithmetic},
    {"^", Kind::arithmetic}};

Kind kind_of_word(std::string_view word) {
  const std::string lower = lower_case(word.substr(0, 4));
  if (lower == "and") return Kind::conjunction;
  if (lower == "or") return Kind::disjunction;
  return lower == "not" ? Kind::negation : Kind::word;
}

bool is_numeral(std::string_view word) {
  return word.find_first_of("0123456789+-.") == 0 && is_bound(word);
}

// Up to the next operator. The sign of an exponent is none.
std::string_view first_piece(std::string_view rest) {
  const std::string_view piece = rest.substr(0, rest.find_first_of(kPieceEnds));
  if (piece.empty() || piece.size() == rest.size()) return piece;
  const std::string_view longer = rest.substr(0, rest.find_first_of(kPieceEnds, piece.size() + 1));
  return piece.find_last_of("eE") == piece.size() - 1 && is_numeral(longer) ? longer : piece;
}

// Whether it can only be a step or a range of them, although perhaps a wrong one.
bool is_steps(std::string_view item) {
  std::string rest = lower_case(item);
  for (const std::string_view word : {"last", "all"}) {
    if (const size_t at = rest.find(word); at != kNone) rest.erase(at, word.size());
  }
  return rest.find_first_not_of(concat("0123456789+-:.[]", kBlanks, kQuotes)) == kNone;
}

}  // namespace

bool is_plain_name(std::string_view text) {
  return text.find_first_of(kPieceEnds) == kNone && text.find_first_of("0123456789.") != 0 &&
         text.find(':') == kNone && kind_of_word(text) == Kind::word && !is_bound(text);
}

bool is_word_with_operators(std::string_view text) {
  return text.find_first_of(kWordEnds) == kNone && text.find_first_of(kPieceEnds) != kNone &&
         !is_numeral(text);
}

Lexer::Lexer(const Names& names, std::string_view what, std::string_view text)
    : names_(names), what_(what), text_(text) {
  if (text.size() > kMostLength) {
    fail(RIFFLE_INVALID_ARGUMENT, what, " has ", text.size(), " bytes; the limit is ",
         kMostLength / kMiB, " MiB");
  }
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  token_ = read(0, true);
}

Token Lexer::take() {
  const Kind kind = token_.kind;
  const bool ends_operand = kind == Kind::word || kind == Kind::quoted || kind == Kind::close;
  return std::exchange(token_, read(token_.position + token_.text.size(), !ends_operand));
}

Token Lexer::take_steps() {
  const size_t first = token_.position + 1;
  size_t end = first;
  for (size_t comma = text_.find(',', end);
       comma != kNone && is_steps(text_.substr(end, comma - end)); comma = text_.find(',', end)) {
    end = comma + 1;
  }
  token_ = read(end, true);
  if (end == first)
    reject(token_, "expected steps and a comma, as in ever(0, x > 1) or ever(all, x > 1)");
  // A list may stand in quotes or square brackets.
  std::string_view steps = trim(text_.substr(first, end - 1 - first));
  const bool is_enclosed = steps.find_first_of("['\"") == 0 &&
                           steps.find(steps[0] == '[' ? ']' : steps[0], 1) == steps.size() - 1;
  if (is_enclosed) steps = steps.substr(1, steps.size() - 2);
  return {Kind::word, first, steps};
}

std::string_view Lexer::whole_word(const Token& token) const {
  const std::string_view rest = text_.substr(token.position, RIFFLE_MAX_NAME_LENGTH + 1);
  return rest.substr(0, rest.find_first_of(kWordEnds));
}

// A field's name that starts here, and ends at an operator or the word's end; or else nothing.
std::string_view Lexer::word_across_operators(size_t position) const {
  const std::string_view rest = text_.substr(position);
  const auto is_followed_by = [rest](size_t size, std::string_view ends) {
    return size == rest.size() || ends.find(rest[size]) != kNone;
  };
  // A sign makes "inf" a number even if a field has that name.
  if (rest[0] == '-' || rest[0] == '+') {
    const std::string_view signless = first_piece(rest.substr(1));
    if (signless.find_first_of("iI") == 0 && is_bound(signless) && names_.find(signless) &&
        is_followed_by(signless.size() + 1, kWordEnds)) {
      return rest.substr(0, signless.size() + 1);
    }
  }
  for (const std::string& name : names_.with_operators()) {
    if (!rest.starts_with(name) || !is_followed_by(name.size(), kPieceEnds)) continue;
    return is_numeral(whole_word({Kind::word, position, rest})) ? "" : rest.substr(0, name.size());
  }
  return "";
}

Token Lexer::read(size_t position, bool wants_operand) const {
  position = std::min(text_.find_first_not_of(kBlanks, position), text_.size());
  const std::string_view rest = text_.substr(position);
  if (rest.empty()) return {Kind::end, position, rest};
  const std::string_view piece = first_piece(rest);
  if (const std::string_view word = wants_operand ? word_across_operators(position) : "";
      word.size() > piece.size()) {
    return {Kind::word, position, word};
  }
  if (!piece.empty()) return {kind_of_word(piece), position, piece};
  for (const auto& [symbol, kind] : kSymbols) {
    if (rest.starts_with(symbol)) return {kind, position, symbol};
  }
  const size_t close = rest.find(rest[0], 1);
  if (close == kNone) reject({Kind::quoted, position, rest}, "this quote is never closed");
  return {Kind::quoted, position, rest.substr(0, close + 1)};
}

void Lexer::reject(const Token& token, std::string_view why, riffle_status status) const {
  // A generated expression can be long, and the cause must still fit in the message.
  constexpr size_t kShownAround = 100;
  const size_t first = token.position - std::min(token.position, kShownAround);
  const std::string_view shown = text_.substr(first, 2 * kShownAround);
  fail(status, what_, " '", first > 0 ? "..." : "", shown,
       first + shown.size() < text_.size() ? "..." : "", "' is wrong at ",
       token.kind == Kind::end ? "its end" : concat("character ", token.position + 1), ": ", why,
       lookalike_in(shown));
}

}  // namespace riffle
