#include "formats/schema/bounds.h"

#include "formats/base/words.h"

namespace riffle {
namespace {

__extension__ using Wide = __int128;

// Larger than any 64-bit integer, and small enough to multiply by ten.
constexpr Wide kHuge = Wide{1} << 100;

// The integers on either side of a number; equal if it is one.
struct Bracket {
  Wide floor;
  Wide ceiling;
};

[[noreturn]] void not_a_number(std::string_view text) {
  fail(RIFFLE_INVALID_ARGUMENT, "'", text, "' is not a number; write one like 2, -0.5 or 1e-3");
}

Bracket parse_bracket(std::string_view number) {
  const std::string lower = lower_case(trim(number));
  std::string_view text = lower;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "inf" || text == "infinity") {
    return negative ? Bracket{-kHuge, -kHuge} : Bracket{kHuge, kHuge};
  }

  int64_t whole_digits = 0;
  if (const size_t e = text.find('e'); e != std::string_view::npos) {
    const auto exponent = parse_whole<int32_t>(text.substr(e + 1));
    if (!exponent || text.find(' ') != std::string_view::npos) not_a_number(number);
    whole_digits = *exponent;
    text = text.substr(0, e);
  }
  std::string digits(text);
  const size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  whole_digits += static_cast<int64_t>(point);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    not_a_number(number);
  }

  Wide whole = 0;
  bool fraction = false;
  for (const char digit : digits) {
    if (whole_digits-- > 0) {
      whole = std::min(kHuge, 10 * whole + (digit - '0'));
    } else if (digit != '0') {
      fraction = true;
    }
  }
  for (; whole_digits > 0 && whole != 0 && whole < kHuge; --whole_digits) whole *= 10;
  const Wide next = fraction ? whole + 1 : whole;
  return negative ? Bracket{-next, -whole} : Bracket{whole, next};
}

// Where a number falls among the keys of a type, on a line that goes on past both their ends.
Bracket locate(riffle_type type, std::string_view number) {
  const Bracket integers = parse_bracket(number);
  return visit_numeric(type, [&]<typename T>(T) -> Bracket {
    if constexpr (std::is_floating_point_v<T>) {
      // What does not parse by now is too large or too small for the type.
      constexpr T kInfinity = std::numeric_limits<T>::infinity();
      const T extreme = integers.floor > 1 ? kInfinity : integers.floor < -1 ? -kInfinity : T{0};
      const Wide key = key_of(parse_whole<T>(number).value_or(extreme));
      return {key, key};
    } else {
      const Wide zero = key_of(T{0});
      return {zero + integers.floor, zero + integers.ceiling};
    }
  });
}

KeyRange keys_between(riffle_type type, Wide low, Wide high) {
  const KeyRange all = comparable_keys(type);
  low = std::max<Wide>(low, all.low);
  high = std::min<Wide>(high, all.high);
  return low > high ? KeyRange::none() : KeyRange{static_cast<Key>(low), static_cast<Key>(high)};
}

}  // namespace

KeyRange keys_at_least(riffle_type type, std::string_view number) {
  return keys_between(type, locate(type, number).ceiling, kHuge);
}

KeyRange keys_at_most(riffle_type type, std::string_view number) {
  return keys_between(type, -kHuge, locate(type, number).floor);
}

KeyRange parse_key_range(riffle_type type, std::string_view range) {
  const size_t colon = range.find(':');
  if (colon == std::string_view::npos || colon != range.rfind(':')) {
    fail(RIFFLE_INVALID_ARGUMENT, "the range '", range, "' is not LO:HI, LO: or :HI");
  }
  const std::string_view low = trim(range.substr(0, colon));
  const std::string_view high = trim(range.substr(colon + 1));
  if (low.empty() && high.empty()) return {};
  try {
    if (low.empty()) return keys_at_most(type, high);
    if (high.empty()) return keys_at_least(type, low);
    const Bracket from = locate(type, low);
    const Bracket to = locate(type, high);
    if (from.floor > to.floor || from.ceiling > to.ceiling) {
      fail(RIFFLE_INVALID_ARGUMENT, "its low end is above its high end; write ", high, ":", low);
    }
    return keys_between(type, from.ceiling, to.floor);
  } catch (const Error& error) {
    fail(error.status(), "the range '", range, "' is wrong: ", error.what());
  }
}

}  // namespace riffle
