// The fields of a record, and which of them are its key and id.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/base/options.h"
#include "formats/base/strided.h"
#include "formats/schema/key_order.h"

namespace riffle {

struct Field {
  std::string name;
  riffle_type type = 0;
  std::string unit;
  size_t offset = 0;  // in the record, which has no padding

  size_t size() const { return type_size(type); }
  // Its values in packed records.
  StridedValues in(const uint8_t* records, size_t record_size) const {
    return {records + offset, static_cast<ptrdiff_t>(record_size), size()};
  }
  bool operator==(const Field&) const = default;
};

// Positions in a schema, ascending and distinct.
using FieldList = std::vector<uint32_t>;

inline void add_field(FieldList& list, size_t field) {
  const auto place = std::ranges::lower_bound(list, field);
  if (place == list.end() || *place != field) list.insert(place, static_cast<uint32_t>(field));
}

// Fills `keys` with the key of each of `count` adjacent values of a numeric type.
void extract_keys(riffle_type type, const uint8_t* values, size_t count, Key* keys);

// Refuses a name that is empty, too long or holds a control character.
void check_name(std::string_view what, std::string_view name);

class Schema {
 public:
  // Adds a field of a record, after checking it against the rules and limits.
  void add(std::string_view name, riffle_type type, std::string_view unit);
  // Adds a column of a query's result, which may be "step" or a repeat.
  void add_column(std::string_view name, riffle_type type, std::string_view unit);

  const std::vector<Field>& fields() const { return fields_; }
  size_t record_size() const { return record_size_; }
  FieldList all_fields() const;
  size_t size_of(const FieldList& list) const;

  std::optional<size_t> find(std::string_view name) const;
  // Fails with a suggestion if there is no such field.
  size_t index_of(std::string_view name) const;
  // The numeric field that an option names, if it is set.
  std::optional<size_t> numeric_field(const Options& options, std::string_view option) const;

 private:
  std::vector<Field> fields_;
  size_t record_size_ = 0;
};

// A dataset's schema, with its key and id.
struct KeyedSchema : Schema {
  size_t key = 0;
  std::optional<size_t> id;

  // Checks that the fields can serve. An empty id_name means no id.
  static KeyedSchema choose(Schema schema, std::string_view key_name, std::string_view id_name);

  const Field& key_field() const { return fields()[key]; }
  const Field* id_field() const { return id ? &fields()[*id] : nullptr; }

  // The first way in which `other` differs, in words; empty if it does not.
  std::string difference(const KeyedSchema& other) const;

  void encode(ByteWriter& out) const;
  static KeyedSchema decode(ByteReader& in);
};

}  // namespace riffle
