#include "formats/schema/precision.h"

#include <cmath>

#include "formats/base/comma_list.h"
#include "formats/base/words.h"

namespace riffle {
namespace {

template <typename T>
constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;

template <typename T>
BitsOf<T> rounded(BitsOf<T> bits, bool fixed_point, int amount) {
  using Bits = BitsOf<T>;
  constexpr auto kInfinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  const Bits magnitude = bits & ~kSignBit<T>;
  const auto exponent = static_cast<int>(magnitude >> kFractionBits<T>);
  if (magnitude >= kInfinity || (exponent == 0 && !fixed_point)) return bits;
  const int dropped =
      kFractionBits<T> + (fixed_point ? amount - (std::max(exponent, 1) - kBias) : -amount);
  if (dropped <= 0) return bits;

  Bits result = 0;
  if (dropped <= kFractionBits<T>) {
    // To the nearest, and ties to even. A carry out of the fraction raises the exponent.
    const Bits half = Bits{1} << (dropped - 1);
    result = (magnitude + half - 1 + (magnitude >> dropped & 1)) >> dropped << dropped;
  } else if (dropped == kFractionBits<T> + 1 && exponent > 0) {
    result = static_cast<Bits>(exponent + 1) << kFractionBits<T>;
  }
  if (result >= kInfinity) return bits;
  return result == 0 ? 0 : result | (bits & kSignBit<T>);
}

template <typename T>
void round_field(uint8_t* value, size_t stride, size_t count, bool fixed_point, int amount) {
  for (; count > 0; --count, value += stride) {
    store(value, rounded<T>(load<BitsOf<T>>(value), fixed_point, amount));
  }
}

size_t roundable_field(const KeyedSchema& schema, std::string_view name) {
  const size_t field = schema.index_of(name);
  if (field == schema.key || field == schema.id) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", name, "' is the ", field == schema.key ? "key" : "id",
         ", which is never rounded");
  }
  if (const riffle_type type = schema.fields()[field].type; !is_float(type)) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", name, "' is ", type_name(type),
         ", and only f32 and f64 fields are rounded");
  }
  return field;
}

}  // namespace

Precision Precision::parse(const KeyedSchema& schema, std::string_view text) {
  Precision precision;
  if (lower_case(trim(text)) == "none") return precision;
  for_each_item(text, [&](std::string_view typed) {
    const std::string_view item = trim(typed);
    if (item.empty()) return;
    const size_t colon = item.rfind(':');
    if (colon == std::string_view::npos) {
      fail(RIFFLE_INVALID_ARGUMENT, "'", item, "' has no colon; write as in ux:12bits,x:0.001");
    }
    const std::string_view name = trim(item.substr(0, colon));
    if (name.find(':') != std::string_view::npos && !schema.find(name)) {
      fail(RIFFLE_INVALID_ARGUMENT, "put commas between the items, as in ux:12bits,x:0.001");
    }
    const size_t number = roundable_field(schema, name);
    const Field& field = schema.fields()[number];
    if (std::ranges::count(precision.roundings_, number, &Rounding::field) > 0) {
      fail(RIFFLE_INVALID_ARGUMENT, "'", field.name, "' is named twice");
    }

    std::string amount = lower_case(trim(item.substr(colon + 1)));
    Rounding rounding{number, field.offset, field.type, false, 0};
    const int most = field.type == RIFFLE_F32 ? kFractionBits<float> : kFractionBits<double>;
    // Taken as a distance, a count of bits would round most fields to nothing.
    const auto looks_like_bits = [most](const std::string& digits) {
      const int count = parse_number<int>(digits).value_or(0);
      return digits.find('.') == std::string::npos && count > 1 && count <= most;
    };
    if (looks_like_bits(amount)) {
      fail(RIFFLE_INVALID_ARGUMENT, "write ", amount, "bits to keep that many bits of '",
           field.name, "', or ", amount, ".0 to round it to within that distance");
    }
    if (amount.ends_with("bits") || amount.ends_with("bit")) {
      rounding.amount = parse_number<int>(amount.substr(0, amount.rfind("bit"))).value_or(-1);
      if (rounding.amount < 0 || rounding.amount > most) {
        fail(RIFFLE_INVALID_ARGUMENT, "'", field.name, "' can keep from 0 to ", most,
             " whole bits");
      }
      amount = concat(rounding.amount, "bits");
    } else {
      // As keys, since an ordered comparison with a NaN would trip a host's floating-point traps.
      const double distance = parse_number<double>(amount).value_or(0);
      using Limits = std::numeric_limits<double>;
      if (!KeyRange{key_of(Limits::min()), key_of(Limits::max())}.contains(key_of(distance))) {
        fail(RIFFLE_INVALID_ARGUMENT, "'", amount,
             "' is neither bits, as in 12bits, nor a distance ",
             "above 0, with a decimal point as in 0.001");
      }
      rounding.fixed_point = true;
      rounding.amount = std::ilogb(distance) + 1;
      amount = concat(distance);
      if (looks_like_bits(amount)) amount += ".0";
    }
    precision.text_ += concat(precision.text_.empty() ? "" : ",", field.name, ':', amount);
    precision.roundings_.push_back(rounding);
  });
  return precision;
}

bool Precision::is_fixed_point(size_t field) const {
  const auto found = std::ranges::find(roundings_, field, &Rounding::field);
  return found != roundings_.end() && found->fixed_point;
}

void Precision::apply(uint8_t* records, size_t record_size, size_t count) const {
  for (const Rounding& rounding : roundings_) {
    (rounding.type == RIFFLE_F32 ? round_field<float>
                                 : round_field<double>)(records + rounding.offset, record_size,
                                                        count, rounding.fixed_point,
                                                        rounding.amount);
  }
}

}  // namespace riffle
