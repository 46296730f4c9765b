// Where-expressions: any text is refused with an Error, or filters records consistently with its
// negation, its range of keys and its verdict on their zones. Links riffle_query.
#include <array>
#include <cstdlib>

#include "query/expression/row_filter.h"

namespace riffle {
namespace {

constexpr size_t kRecords = 6;

KeyedSchema make_schema() {
  Schema schema;
  schema.add("k", RIFFLE_F32, "");
  schema.add("x", RIFFLE_F64, "");
  schema.add("n", RIFFLE_I8, "");
  schema.add("c[1]", RIFFLE_U64, "");
  schema.add("s", RIFFLE_BYTES(2), "");
  return KeyedSchema::choose(std::move(schema), "k", "");
}

// Each repeats one byte, which gives zeros, NaNs, and large and small numbers of both signs.
Buffer make_records(const KeyedSchema& schema) {
  Buffer records;
  for (const uint8_t byte : std::array<uint8_t, kRecords>{0x00, 0x01, 0x41, 0x7f, 0xc0, 0xff}) {
    records.insert(records.end(), schema.record_size(), byte);
  }
  return records;
}

void require(bool holds) {
  if (!holds) std::abort();
}

void exercise(std::string_view text) {
  static const KeyedSchema schema = make_schema();
  static const Buffer records = make_records(schema);
  Predicate plain;
  Predicate negated;
  try {
    plain = parse_where(schema, text);
    negated = parse_where(schema, concat("not (", text, ")"));
  } catch (const Error& error) {
    return require(error.status() == RIFFLE_INVALID_ARGUMENT);
  }

  const CatalogEntry step{{7, 0}, 0.5, kRecords, 0};
  const RowFilter filter(plain, schema, step);
  const RowFilter opposite(negated, schema, step);
  size_t matches = 0;
  for (size_t at = 0; at < records.size(); at += schema.record_size()) {
    const uint8_t* record = &records[at];
    const bool match = filter.matches(record);
    const bool in_range = filter.keys().contains(key_at<float>(record));
    require(match != opposite.matches(record));
    require(filter.is_key_range() ? match == in_range : in_range || !match);
    require(!match || filter.may_match([&](size_t field) {
      return scan_zone(schema.fields()[field], record, schema.record_size(), 1);
    }));
    matches += match ? 1 : 0;
  }
  Buffer kept(records.size());
  require(filter.select(records, kept.data()) == matches);
}

}  // namespace
}  // namespace riffle

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  riffle::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
