#include "formats/import/common/choices.h"

#include <algorithm>

#include "formats/base/words.h"
#include "formats/import/common/conversion.h"

namespace riffle::importing {
namespace {

bool can_be_key(const Field& field) { return is_numeric(field.type) && type_size(field.type) >= 4; }

}  // namespace

std::string choose_species(const std::set<std::string>& present, const std::string& wanted) {
  const std::vector<std::string> names(present.begin(), present.end());
  if (present.contains(wanted)) return wanted;
  if (!wanted.empty()) {
    fail(RIFFLE_INVALID_ARGUMENT, "the input has no species '", wanted, "'; ",
         suggest(wanted, names));
  }
  if (names.size() > 1) {
    fail(RIFFLE_INVALID_ARGUMENT,
         "the input has several species, and a dataset holds one; choose with --species from: ",
         join(names));
  }
  return names.at(0);
}

void refuse_species(const InputOptions& options, const Contents& contents) {
  if (!options.species.empty()) {
    fail(RIFFLE_INVALID_ARGUMENT, contents.format, " files have no species; leave out --species");
  }
}

std::string choose_key(const InputSchema& schema, const std::string& why_no_energy) {
  std::vector<std::string> names;
  for (const Field& field : schema.fields) {
    if (!can_be_key(field)) continue;
    if (field.name == "energy") return field.name;
    names.push_back(field.name);
  }
  if (names.size() == 1) return names.front();
  if (names.empty()) {
    fail(RIFFLE_INVALID_ARGUMENT, "the input has no 32- or 64-bit numeric field to be the key");
  }
  fail(RIFFLE_INVALID_ARGUMENT,
       "the input has no obvious key; choose the field to sort by with --key from: ", join(names),
       why_no_energy.empty() ? "" : ". It has no energy: " + why_no_energy);
}

std::string usual_id(const InputSchema& schema, std::string_view name) {
  const Field* id = schema.find(name);
  return id != nullptr && can_be_key(*id) && is_integer(id->type) ? id->name : "";
}

void ColumnChoice::add(const std::vector<Field>& columns, uint64_t records,
                       const std::string& where) {
  if (!settled_ && (records > 0 || columns_.empty())) {
    columns_ = columns;
    first_ = where;
    settled_ = records > 0;
  }
  if (records == 0 || columns == columns_) return;

  for (const Field& column : columns) {
    const auto known = std::ranges::find(columns_, column.name, &Field::name);
    if (known == columns_.end()) {
      leave_out(column.name, where, first_);
    } else if (widen_ && is_numeric(known->type) && is_numeric(column.type)) {
      known->type = common_type(known->type, column.type);
    } else if (known->type != column.type) {
      fail(RIFFLE_MISMATCH, "column '", column.name, "' is ", type_name(known->type), " in ",
           first_, " but ", type_name(column.type), " in ", where,
           "; replay them separately with --step");
    }
  }
  std::erase_if(columns_, [&](const Field& known) {
    const bool gone = std::ranges::find(columns, known.name, &Field::name) == columns.end();
    if (gone) leave_out(known.name, first_, where);
    return gone;
  });
  if (columns_.empty()) fail(RIFFLE_MISMATCH, "no column is left in common at ", where);
}

void ColumnChoice::leave_out(const std::string& name, const std::string& with,
                             const std::string& without) {
  if (!keep_common_) {
    fail(RIFFLE_MISMATCH, "the columns change: '", name, "' is in ", with, " but not in ", without,
         "; add --common-columns to keep only the columns that every step has");
  }
  left_out_.insert(name);
}

void ColumnChoice::apply(Contents& contents) const {
  if (columns_.empty()) fail(RIFFLE_NOT_FOUND, first_, " has no columns of particle data");
  for (const Field& column : columns_) contents.schema.add(column.name, column.type, column.unit);
  contents.default_id = usual_id(contents.schema);
  if (!left_out_.empty()) {
    contents.notes.push_back("left out the columns that some steps lack: " + join(left_out_));
  }
}

}  // namespace riffle::importing
