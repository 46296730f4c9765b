#include "formats/schema/field_type.h"

#include "formats/base/words.h"

namespace riffle {

std::string type_name(riffle_type type) {
  if (is_bytes(type)) return concat("bytes", type_size(type));
  if (type == RIFFLE_TEXT) return "text";
  if (!is_numeric(type)) return concat("type ", type);
  const char* family = is_float(type) ? "f" : is_unsigned(type) ? "u" : "i";
  return concat(family, 8 * type_size(type));
}

riffle_type parse_type(std::string_view name) {
  const std::string word = lower_case(trim(name));
  for (riffle_type type = RIFFLE_I8; type <= RIFFLE_F64; ++type) {
    if (word == type_name(type)) return type;
  }
  if (word.starts_with("bytes")) {
    const auto size = parse_number<uint32_t>(std::string_view(word).substr(5));
    if (size && *size >= 1 && *size <= RIFFLE_MAX_RECORD_SIZE) return RIFFLE_BYTES(*size);
  }
  fail(RIFFLE_INVALID_ARGUMENT, "unknown type '", name,
       "'; use i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 or bytesN with N from 1 to ",
       RIFFLE_MAX_RECORD_SIZE);
}

}  // namespace riffle
