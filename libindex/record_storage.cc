#include "libindex/record_storage.h"

#include "formats/base/comma_list.h"
#include "formats/base/words.h"

namespace riffle {
namespace {

const std::initializer_list<std::string_view> kCompressions = {"auto", "none", "snappy", "packed"};
const std::initializer_list<std::string_view> kLayouts = {"rows", "columns"};

std::string_view text_of(const Values& facts, std::string_view name) {
  const Value* value = facts.find(name);
  if (value == nullptr) return "";
  return {reinterpret_cast<const char*>(value->storage.data()), value->bytes().size()};
}

// The key has its index in any case, so naming it changes nothing.
FieldList parse_indexes(const KeyedSchema& schema, std::string_view list) {
  FieldList fields;
  if (lower_case(list) == "none" && !schema.find(list)) return fields;
  for_each_item(list, [&](std::string_view typed) {
    const std::string_view name = trim(typed);
    if (name.empty()) return;
    const size_t field = schema.index_of(name);
    if (!is_numeric(schema.fields()[field].type)) {
      fail(RIFFLE_INVALID_ARGUMENT, "'", name, "' is not a numeric field");
    }
    if (field != schema.key) add_field(fields, field);
  });
  if (fields.size() > kMostIndexes) {
    fail(RIFFLE_INVALID_ARGUMENT, "it names ", fields.size(), " fields; the limit is ",
         kMostIndexes);
  }
  return fields;
}

}  // namespace

Layout layout_of(const Manifest& step) {
  return text_of(step.facts, "layout") == "columns" ? Layout::columns : Layout::rows;
}

size_t rows_in_block(const Manifest& step) {
  const size_t size = step.schema.record_size();
  return step.version == 1 ? std::max<size_t>(8 * kKiB / size, 1)
                           : rows_in_block(size, layout_of(step));
}

double stored_size(const Manifest& step, const FieldList& fields) {
  const Schema& schema = step.schema;
  const FieldList read = layout_of(step) == Layout::rows ? schema.all_fields() : fields;
  const Value* sizes = step.facts.find("field_bytes");
  if (sizes == nullptr || sizes->bytes().size() != schema.fields().size() * sizeof(uint64_t)) {
    return static_cast<double>(schema.size_of(read));
  }
  double bytes = 0;
  for (const size_t field : read)
    bytes += static_cast<double>(load<uint64_t>(&sizes->bytes()[field * sizeof(uint64_t)]));
  return bytes / static_cast<double>(step.records + 1);
}

RecordStorage RecordStorage::parse(const KeyedSchema& schema, const Options& options) {
  RecordStorage storage;
  storage.compression = Compression(options.choice("compression", kCompressions));
  storage.layout = Layout(options.choice("layout", kLayouts));
  try {
    storage.precision = Precision::parse(schema, options.text("precision").value_or(""));
  } catch (const Error& error) {
    options.reject("precision", error.what());
  }
  const std::string_view weight = options.text("weight").value_or("");
  if (schema.find(weight) || (!weight.empty() && lower_case(weight) != "none")) {
    storage.weight = schema.numeric_field(options, "weight");
  }
  try {
    storage.indexes = parse_indexes(schema, options.text("index").value_or(""));
  } catch (const Error& error) {
    options.reject("index", error.what());
  }
  return storage;
}

RecordStorage RecordStorage::of_copy(const Manifest& step, const Options& options) {
  RecordStorage storage = parse(step.schema, options);
  if (!options.text("layout")) storage.layout = layout_of(step);
  storage.precision = Precision::parse(step.schema, text_of(step.facts, "precision"));
  storage.is_rounded = true;
  storage.weight = step.weight;
  if (options.text("index")) return storage;
  for (const FieldIndex& index : step.indexes) storage.indexes.push_back(index.field);
  return storage;
}

void RecordStorage::describe(const std::vector<uint64_t>& field_bytes, Manifest& manifest) const {
  manifest.weight = weight;
  Values& facts = manifest.facts;
  facts.set_text("compression", std::data(kCompressions)[static_cast<size_t>(compression)]);
  facts.set_text("layout", std::data(kLayouts)[static_cast<size_t>(layout)]);
  if (!precision.text().empty()) facts.set_text("precision", precision.text());
  facts.set_array("field_bytes", field_bytes);
}

}  // namespace riffle
