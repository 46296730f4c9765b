#include "apps/replay/stored_fields.h"

#include "formats/base/words.h"
#include "formats/dataset/dataset_directory.h"
#include "formats/import/common/conversion.h"

namespace riffle::replay {
namespace {

struct ExistingDataset {
  std::vector<Field> fields;  // none if there is no dataset
  std::string key, id;

  auto members() { return std::tie(fields, key, id); }
};

ExistingDataset read_existing(const std::string& dataset) {
  ExistingDataset found;
  // If there is a catalog that cannot be read, the writer says so when it opens it.
  ignore_failure([&] {
    const auto files = posix_file_system();
    const KeyedSchema schema = DatasetDirectory(*files, dataset).read_catalog().schema;
    found.fields = schema.fields();
    found.key = schema.key_field().name;
    if (const Field* id = schema.id_field()) found.id = id->name;
  });
  return found;
}

bool option_is(const WriterOptions& options, const char* option, std::string_view value) {
  const auto found = options.find(option);
  return found != options.end() && trim(found->second) == value;
}

}  // namespace

std::optional<importing::InputSchema> follow_dataset(const std::string& dataset,
                                                     WriterOptions& options,
                                                     const importing::Team& team) {
  const auto action = options.find("if_exists");
  if (action == options.end() || lower_case(trim(action->second)) != "append") return std::nullopt;
  ExistingDataset found;
  team.agree(
      [&] { found = team.survey(1, [&](size_t) { return read_existing(dataset); }).front(); });
  if (found.fields.empty()) return std::nullopt;
  options.try_emplace("key", found.key);
  options.try_emplace("id", found.id);
  importing::InputSchema schema;
  for (const Field& field : found.fields) schema.add(field.name, field.type, field.unit);
  return schema;
}

StoredFields::StoredFields(const importing::InputSchema& input,
                           const std::optional<importing::InputSchema>& appended_to,
                           const WriterOptions& options)
    : input_(input), fields_(input.fields), converted_(fields_.size()), rounding_(fields_.size()) {
  for (Field& field : fields_) {
    const Field* existing = appended_to ? appended_to->find(field.name) : nullptr;
    if (existing != nullptr) {
      // Any other difference is left for the writer to refuse, with a message that names it.
      const bool loses_digits = field.type == RIFFLE_F64 && existing->type == RIFFLE_F32;
      if (is_numeric(field.type) && is_numeric(existing->type) && !loses_digits) {
        field.type = existing->type;
      }
    } else if (is_integer(field.type) && type_size(field.type) < 4 &&
               (option_is(options, "key", field.name) || option_is(options, "id", field.name))) {
      field.type = is_unsigned(field.type) ? RIFFLE_U32 : RIFFLE_I32;
    }
  }
}

std::vector<riffle_column> StoredFields::columns_of(const std::byte* records, size_t count) {
  std::vector<riffle_column> columns;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field &from = input_.fields[i], &to = fields_[i];
    if (from.type == to.type) {
      columns.push_back({records + from.offset, static_cast<ptrdiff_t>(input_.record_size)});
      continue;
    }
    converted_[i].resize(count * type_size(to.type));
    columns.push_back({converted_[i].data(), static_cast<ptrdiff_t>(type_size(to.type))});
    if (importing::convert(from.type, records + from.offset, input_.record_size, count, to.type,
                           converted_[i].data())) {
      continue;
    }
    if (is_integer(to.type)) {
      fail(RIFFLE_MISMATCH, "the input's '", from.name, "' (", type_name(from.type),
           ") has a value that the dataset's ", type_name(to.type),
           " cannot hold; replay into a new dataset");
    }
    rounding_.add(i);
  }
  return columns;
}

std::vector<std::string> StoredFields::take_notes(const importing::Team& team) {
  std::vector<std::string> notes;
  if (fields_ == input_.fields) return notes;
  for (const size_t i : rounding_.take(team)) {
    notes.push_back(concat("rounded integers of '", fields_[i].name, "', which is ",
                           type_name(fields_[i].type), " in the dataset; replay into a new ",
                           "dataset to keep them as ", type_name(input_.fields[i].type)));
  }
  return notes;
}

}  // namespace riffle::replay
