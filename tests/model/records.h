// The model's records. Each is a function of its step's recipe and its serial number alone, so any
// process can make any of them, and a row that a query returns says which record it claims to be.
//
// The golden datasets hold these records: what an existing recipe gives must never change.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "riffle/riffle.h"

namespace riffle::model {

// Holds every key and ID exactly, and compares them without Riffle's help.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

enum class Keys {
  uniform,
  equal,
  mostly_zero,  // 99%
  negative,     // for an unsigned type, with the top bit set
  tiny,         // near 1e-30; for an integer type, near 0
  special,      // infinities, NaNs, both zeros, subnormals, and each end of the type
  highest,      // only NaN, or only the type's greatest value
  sorted,
  reversed,
  drifting,
  few,
};
constexpr int kKeyShapes = 11;

struct Recipe {
  Keys keys = Keys::uniform;
  uint64_t count = 0;
  uint64_t seed = 0;
};

struct Field {
  const char* name;
  riffle_type type;
  size_t offset;
  size_t size;
};

// Positions in RecordType::fields. The flag is one byte, so no other field is aligned.
enum FieldNumber : size_t { kFlag, kKey, kSerial, kId, kFiller };

struct RecordType {
  riffle_type key = RIFFLE_F32;
  riffle_type id = RIFFLE_U64;
  bool indexed = true;  // whether the id option is set
  size_t filler = 0;    // bytes; 0 leaves the field out
  bool noisy = true;    // otherwise all fillers are the same, and compress well
  int speed_bits = 0;   // if above 0, an f32 called speed comes last, and is rounded to so many

  std::vector<Field> fields() const;
  size_t size() const { return fields().back().offset + fields().back().size; }
};

// SplitMix64, since the standard distributions differ between libraries.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  uint64_t next();
  uint64_t below(uint64_t bound) { return next() % bound; }

 private:
  uint64_t state_;
};

Number number_at(riffle_type type, const void* value);

// Packed records of one step.
class Records {
 public:
  Records(const RecordType& type, const Recipe& recipe) : Records(type, recipe, 0, recipe.count) {}
  // Those with serial numbers from `first` to `end` - 1, as stored or else as appended.
  Records(const RecordType& type, const Recipe& recipe, uint64_t first, uint64_t end,
          bool as_stored = true);

  const RecordType& type() const { return type_; }
  const std::vector<Field>& fields() const { return fields_; }
  size_t record_size() const { return record_size_; }
  size_t size() const { return keys_.size(); }

  const char* at(size_t index, size_t field = 0) const {
    return bytes_.data() + index * record_size_ + fields_[field].offset;
  }
  Number key(size_t index) const { return keys_[index]; }
  Number id(size_t index) const { return number_at(type_.id, at(index, kId)); }
  uint8_t flag(size_t index) const { return static_cast<uint8_t>(*at(index, kFlag)); }

 private:
  RecordType type_;
  std::vector<Field> fields_;
  size_t record_size_;
  std::string bytes_;
  std::vector<Number> keys_;
};

}  // namespace riffle::model
