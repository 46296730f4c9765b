#include "formats/schema/bounds.h"

#include <algorithm>
#include <cmath>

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

std::optional<Bracket> parse_bracket(std::string_view number) {
  const std::string lower = lower_case(trim(number));
  std::string_view text = lower;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "inf" || text == "infinity") {
    return negative ? Bracket{-kHuge, -kHuge} : Bracket{kHuge, kHuge};
  }

  int64_t whole_digits = 0;
  if (const size_t e = text.find('e'); e != std::string_view::npos) {
    const auto exponent = parse_number<int32_t>(text.substr(e + 1));
    if (!exponent || text.find(' ') != std::string_view::npos) return std::nullopt;
    whole_digits = *exponent;
    text = text.substr(0, e);
  }
  std::string digits(text);
  const size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  whole_digits += static_cast<int64_t>(point);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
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

// The keys of a type on either side of a number. They may lie beyond those that the type has.
Bracket locate(riffle_type type, std::string_view number) {
  const std::optional<Bracket> parsed = parse_bracket(number);
  if (!parsed) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", number, "' is not a number; write one like 2, -0.5 or 1e-3",
         lookalike_in(number));
  }
  const Bracket integers = *parsed;
  return visit_numeric(type, [&]<typename T>(T) -> Bracket {
    if constexpr (std::is_floating_point_v<T>) {
      // What does not parse by now is too large or too small for the type.
      constexpr T kInfinity = std::numeric_limits<T>::infinity();
      const T extreme = integers.floor > 1 ? kInfinity : integers.floor < -1 ? -kInfinity : T{0};
      const Wide key = key_of(parse_number<T>(number).value_or(extreme));
      return {key, key};
    } else {
      const Wide zero = key_of(T{0});
      return {zero + integers.floor, zero + integers.ceiling};
    }
  });
}

// As above, for a number that is not text and not NaN. No floating-point operation overflows.
Bracket locate(riffle_type type, long double number) {
  return visit_numeric(type, [number]<typename T>(T) -> Bracket {
    if constexpr (std::is_floating_point_v<T>) {
      using Limits = std::numeric_limits<T>;
      const long double half_step = std::ldexp(1.0L, Limits::max_exponent - Limits::digits - 1);
      const long double finite = std::clamp<long double>(number, Limits::lowest(), Limits::max());
      const T infinity = number < 0 ? -Limits::infinity() : Limits::infinity();
      const Wide key =
          key_of(std::abs(number - finite) < half_step ? static_cast<T>(finite) : infinity);
      return {key, key};
    } else {
      const long double clamped = std::clamp<long double>(number, -kHuge, kHuge);
      const Wide zero = key_of(T{0});
      return {zero + static_cast<Wide>(std::floor(clamped)),
              zero + static_cast<Wide>(std::ceil(clamped))};
    }
  });
}

bool is_above(const Bracket& a, const Bracket& b) {
  return a.floor > b.floor || a.ceiling > b.ceiling;
}

KeyRange keys_between(riffle_type type, Wide low, Wide high) {
  const KeyRange all = comparable_keys(type);
  low = std::max<Wide>(low, all.low);
  high = std::min<Wide>(high, all.high);
  return low > high ? KeyRange::none() : KeyRange{static_cast<Key>(low), static_cast<Key>(high)};
}

}  // namespace

bool is_bound(std::string_view word) { return parse_bracket(word).has_value(); }

KeyRange keys_within(riffle_type key_type, riffle_type type, const void* low, const void* high) {
  if (low == nullptr && high == nullptr) return {};
  const auto locate_end = [&](const void* end, Wide open) -> Bracket {
    if (end == nullptr) return {open, open};
    if (!comparable_keys(type).contains(key_at(type, end))) {
      fail(RIFFLE_INVALID_ARGUMENT, "a bound is NaN; pass NULL to leave an end open");
    }
    return locate(key_type, visit_numeric(type, [end]<typename T>(T) -> long double {
                    return load<T>(end);
                  }));
  };
  const Bracket from = locate_end(low, -2 * kHuge);
  const Bracket to = locate_end(high, 2 * kHuge);
  if (is_above(from, to)) {
    fail(RIFFLE_INVALID_ARGUMENT,
         "the range is wrong: its low end is above its high end; swap them");
  }
  return keys_between(key_type, from.ceiling, to.floor);
}

KeyRange keys_at_least(riffle_type type, std::string_view number) {
  return keys_between(type, locate(type, number).ceiling, kHuge);
}

KeyRange keys_at_most(riffle_type type, std::string_view number) {
  return keys_between(type, -kHuge, locate(type, number).floor);
}

long double exact_value(riffle_type type, Key key) {
  return visit_numeric(type, [key]<typename T>(T) -> long double { return value_of<T>(key); });
}

std::optional<Key> first_key_from(riffle_type type, long double number, bool beyond) {
  // Whichever way the conversion rounds, the answer is this key or the next.
  const Key key = visit_numeric(type, [number]<typename T>(T) {
    using Limits = std::numeric_limits<T>;
    const bool is_held = Limits::has_infinity && std::isinf(number);
    return key_of(static_cast<T>(
        is_held ? number : std::clamp<long double>(number, Limits::lowest(), Limits::max())));
  });
  const long double value = exact_value(type, key);
  if (beyond ? value > number : value >= number) return key;
  return key < comparable_keys(type).high ? std::optional(key + 1) : std::nullopt;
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
    if (is_above(from, to)) {
      fail(RIFFLE_INVALID_ARGUMENT, "its low end is above its high end; write ", high, ":", low);
    }
    return keys_between(type, from.ceiling, to.floor);
  } catch (const Error& error) {
    fail(error.status(), "the range '", range, "' is wrong: ", error.what());
  }
}

}  // namespace riffle
