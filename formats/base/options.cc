#include "formats/base/options.h"

#include <algorithm>

#include "formats/base/words.h"

namespace riffle {
namespace {

std::string canonical(std::string_view name) {
  std::string word = lower_case(trim(name));
  std::replace(word.begin(), word.end(), '-', '_');
  return word;
}

}  // namespace

void Options::set(std::string_view name, std::string_view value) {
  Option option{canonical(name), std::string(trim(value))};
  unset(name);
  options_.push_back(std::move(option));
}

void Options::unset(std::string_view name) {
  std::erase_if(options_, [word = canonical(name)](const Option& o) { return o.name == word; });
}

void Options::allow_only(std::initializer_list<std::string_view> names) const {
  for (const Option& option : options_) {
    if (std::find(names.begin(), names.end(), option.name) != names.end()) continue;
    const std::vector<std::string> choices(names.begin(), names.end());
    fail(RIFFLE_INVALID_ARGUMENT, "unknown option '", option.name, "'; ",
         suggest(option.name, choices));
  }
}

std::optional<std::string_view> Options::text(std::string_view name) const {
  for (const Option& option : options_) {
    if (option.name == name) return option.value;
  }
  return std::nullopt;
}

void Options::reject(std::string_view name, std::string_view expectation) const {
  fail(RIFFLE_INVALID_ARGUMENT, "option ", name, " is '", text(name).value_or(""), "'; ",
       expectation);
}

size_t Options::choice(std::string_view name,
                       std::initializer_list<std::string_view> choices) const {
  const auto value = text(name);
  if (!value) return 0;
  const auto* found = std::find(choices.begin(), choices.end(), lower_case(*value));
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  reject(name, suggest(*value, std::vector<std::string>(choices.begin(), choices.end())));
}

bool Options::flag(std::string_view name) const {
  return choice(name, {"false", "true", "0", "1", "no", "yes", "off", "on"}) % 2 == 1;
}

int64_t Options::integer(std::string_view name, int64_t fallback, int64_t least,
                         int64_t most) const {
  const auto value = text(name);
  if (!value) return fallback;
  const auto number = parse_number<int64_t>(*value);
  if (number && *number >= least && *number <= most) return *number;
  reject(name, concat("it must be a whole number from ", least, " to ", most));
}

uint64_t Options::size(std::string_view name, uint64_t fallback, uint64_t least) const {
  constexpr double kMostBytes = 0x1p50;
  const auto value = text(name);
  if (!value) return fallback;
  const auto quantity = parse_quantity(*value, 1000);
  if (!quantity) reject(name, "write a size such as 64MiB or 1GiB");
  const long double bytes = *quantity;
  if (bytes > kMostBytes) reject(name, "it must be at most 1024TiB");
  if (bytes < static_cast<double>(least)) {
    reject(name, concat("it must be at least ", divide_up(least, kMiB), "MiB"));
  }
  return static_cast<uint64_t>(bytes);
}

void Options::encode(ByteWriter& out) const {
  out.varint(options_.size());
  for (const Option& option : options_) {
    out.text(option.name);
    out.text(option.value);
  }
}

Options Options::decode(ByteReader& in) {
  Options options;
  for (size_t left = in.count(2); left > 0; --left) {
    const std::string_view name = in.text();
    options.set(name, in.text());
  }
  return options;
}

}  // namespace riffle
