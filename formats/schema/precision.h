// The option `precision`: which float fields are rounded before they are stored, and how far.
// Rounding uses no floating-point instruction, so it is the same whatever the host has set.
#pragma once

#include "formats/schema/schema.h"

namespace riffle {

class Precision {
 public:
  // Items such as "ux:12bits" and "x:0.001", between commas. "none" and "" round nothing.
  static Precision parse(const KeyedSchema& schema, std::string_view text);

  // In the same form, without blanks; empty if nothing is rounded.
  const std::string& text() const { return text_; }
  // Whether the field is rounded to the multiples of a power of two.
  bool is_fixed_point(size_t field) const;

  // Rounds packed records in place. Doing it again changes nothing. A value stays as it is if it is
  // not finite or would overflow, and under "bits" also if it is subnormal.
  void apply(uint8_t* records, size_t record_size, size_t count) const;

 private:
  struct Rounding {
    size_t field;
    size_t offset;
    riffle_type type;
    bool fixed_point;
    int amount;  // the exponent of that power of two, or else the bits kept after the point
  };

  std::vector<Rounding> roundings_;
  std::string text_;
};

}  // namespace riffle
