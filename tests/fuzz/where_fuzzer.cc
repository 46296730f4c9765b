// Where-expressions: any text is refused with an Error, or filters records consistently with its
// negation, its range of keys and its verdict on their zones. Links riffle_query.
#include <array>
#include <cstdlib>

#include "query/expression/row_filter.h"

namespace riffle {
namespace {

constexpr size_t kRecords = 6;

Layout make_layout() {
  Schema schema;
  schema.add("k", RIFFLE_F32, "");
  schema.add("x", RIFFLE_F64, "");
  schema.add("n", RIFFLE_I8, "");
  schema.add("c[1]", RIFFLE_U64, "");
  schema.add("s", RIFFLE_BYTES(2), "");
  return Layout::choose(std::move(schema), "k", "");
}

// Each repeats one byte, which gives zeros, NaNs, and large and small numbers of both signs.
Buffer make_records(const Layout& layout) {
  Buffer records;
  for (const uint8_t byte : std::array<uint8_t, kRecords>{0x00, 0x01, 0x41, 0x7f, 0xc0, 0xff}) {
    records.insert(records.end(), layout.record_size(), byte);
  }
  return records;
}

void require(bool holds) {
  if (!holds) std::abort();
}

void exercise(std::string_view text) {
  static const Layout layout = make_layout();
  static const Buffer records = make_records(layout);
  Predicate plain;
  Predicate negated;
  try {
    plain = parse_where(layout.schema, text);
    negated = parse_where(layout.schema, concat("not (", text, ")"));
  } catch (const Error& error) {
    return require(error.status() == RIFFLE_INVALID_ARGUMENT);
  }

  const CatalogEntry step{{7, 0}, 0.5, kRecords, 0};
  const RowFilter filter(plain, layout, step);
  const RowFilter opposite(negated, layout, step);
  size_t matches = 0;
  for (size_t at = 0; at < records.size(); at += layout.record_size()) {
    const uint8_t* record = &records[at];
    const bool match = filter.matches(record);
    const bool in_range = filter.keys().contains(key_at<float>(record));
    require(match != opposite.matches(record));
    require(filter.is_key_range() ? match == in_range : in_range || !match);
    require(!match || filter.may_match([&](size_t field) {
      return scan_zone(layout.schema.fields()[field], record, layout.record_size(), 1);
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
