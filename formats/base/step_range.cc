#include "formats/base/step_range.h"

#include <algorithm>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle {

StepRange StepRange::parse(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "all") return {};
  if (word == "last") return {.only_last = true};

  const size_t colon = word.find(':');
  const auto end = [&](std::string_view part, int64_t open) {
    if (colon != std::string::npos && trim(part).empty()) return open;
    if (const auto number = parse_number<int64_t>(part)) return *number;
    fail(RIFFLE_INVALID_ARGUMENT, "'", text, "' is not a step; use N, A:B, last or all",
         lookalike_in(text));
  };
  StepRange range;
  range.low = end(word.substr(0, colon), range.low);
  if (colon == std::string::npos) return {range.low, range.low};
  if (trim(word.substr(colon + 1)) != "last") range.high = end(word.substr(colon + 1), range.high);
  if (range.low > range.high) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", text, "' ends before it starts; write ", range.high, ":",
         range.low);
  }
  return range;
}

StepRange StepRange::resolve(std::span<const int64_t> ascending) const {
  if (ascending.empty()) fail(RIFFLE_NOT_FOUND, "the input has no steps");
  if (only_last) return {ascending.back(), ascending.back()};
  const auto next = std::ranges::lower_bound(ascending, low);
  if (next != ascending.end() && contains(*next)) return *this;

  std::string nearest;
  if (next != ascending.begin()) nearest = concat(next[-1]);
  if (next != ascending.end()) nearest += concat(nearest.empty() ? "" : " and ", *next);
  fail(RIFFLE_NOT_FOUND, "the input has no step ", low == high ? concat(low) : "in that range",
       "; nearest: ", nearest);
}

}  // namespace riffle
