#include "formats/import/openpmd/riffle_export.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

#include "formats/base/strided.h"
#include "formats/hdf5/openpmd_fields.h"

namespace riffle::importing {
namespace {

struct ExportedField {
  std::string path;
  Field field;
  std::string scale;
};

std::vector<ExportedField> list_fields(const TreeNode& root) {
  std::vector<ExportedField> fields;
  while (const auto line = root.text(concat(kExportedField, fields.size()))) {
    std::istringstream text(*line);
    auto& [path, field, scale] = fields.emplace_back();
    std::string type;
    for (std::string* part : {&path, &field.name, &type, &field.unit, &scale}) {
      std::getline(text, *part, '\t');
    }
    ignore_failure([&] { fields.back().field.type = parse_type(type); });
    if (field.type == 0) {
      fail(RIFFLE_DAMAGED, "attribute '", kExportedField, fields.size() - 1, "' of ", root.where(),
           " names no type");
    }
  }
  return fields;
}

// None if the species does not have them as they were written.
std::vector<TreeNode> find_datasets(const TreeNode& species, const ExportedField& exported) {
  const auto& [path, field, scale] = exported;
  const bool is_number = is_numeric(field.type);
  const riffle_type stored = is_number && path != "id" ? field.type : RIFFLE_U64;
  std::vector<TreeNode> datasets;
  while (datasets.size() * sizeof(uint64_t) < field.size()) {
    const std::string name = is_number ? path : concat(path, '/', datasets.size());
    if (!species.has(name)) return {};
    const TreeNode& dataset = datasets.emplace_back(species.child(name));
    if (!dataset.is_dataset() || dataset.shape().size() != 1 || dataset.value_type() != stored)
      return {};
  }
  return datasets;
}

bool has_its_scale(const TreeNode& species, const ExportedField& exported,
                   const TreeNode& dataset) {
  const std::string name = exported.path.substr(0, exported.path.find('/'));
  const TreeNode record = species.child(name);
  if (name != "weighting" && record.number("macroWeighted").value_or(0) != 0) return false;
  return exported.scale == exported_scale(dataset.number("unitSI").value_or(1),
                                          record.numbers<double>("unitDimension"));
}

// The path of a component that is neither one of the `fields` nor a constant that exports have.
std::string find_addition(const TreeNode& species, const std::set<std::string>& fields) {
  for (const std::string& name : species.children()) {
    if (name == "particlePatches") continue;
    const TreeNode record = species.child(name);
    const bool is_scalar = record.is_dataset() || record.attribute("value");
    for (const std::string& axis : is_scalar ? std::vector<std::string>{""} : record.children()) {
      const TreeNode component = record.child(axis);
      if (fields.contains(component.path())) continue;
      const bool is_usual = !component.is_dataset() &&
                            (name == "mass" || name == "charge" ||
                             (name == "positionOffset" && component.number("value") == 0.0));
      if (!is_usual) return component.path();
    }
  }
  return "";
}

class RiffleExport : public TreeParticles {
 public:
  RiffleExport(const TreeNode& iteration, const TreeNode& species,
               const std::vector<ExportedField>& fields,
               std::vector<std::vector<TreeNode>> datasets)
      : root_(species.root()), datasets_(std::move(datasets)) {
    outline_.time = iteration.number("time").value_or(0);
    outline_.attributes = species.attributes();
    CommonLength length;
    for (size_t i = 0; i < fields.size(); ++i) {
      for (const TreeNode& dataset : datasets_[i]) {
        const std::string difference = length.add(dataset.shape().front(), dataset);
        if (!difference.empty()) fail(RIFFLE_DAMAGED, difference);
      }
      outline_.add_column(fields[i].field);
    }
    outline_.records = length.value();
  }

  std::vector<Attribute> dataset_attributes() const override {
    std::vector<Attribute> kept;
    for (Attribute& attribute : root_.attributes()) {
      std::string& name = attribute.name;
      if (name.starts_with(kExportedAttribute)) {
        name.erase(0, std::strlen(kExportedAttribute));
      } else if (name != kExportedKey && name != kExportedId && name != kExportedWeight) {
        continue;
      }
      kept.push_back(std::move(attribute));
    }
    return kept;
  }

  void read(Interval rows, const Consumer& consume) const override {
    std::vector<uint8_t> values, words;
    for (size_t i = 0; i < datasets_.size(); ++i) {
      const Field& field = outline_.columns[i];
      values.resize(rows.size() * field.size());
      size_t offset = 0;
      for (const TreeNode& dataset : datasets_[i]) {
        if (dataset.value_type() == field.type) {
          dataset.read(rows, 0, field.type, values.data());
          continue;
        }
        words.resize(rows.size() * sizeof(uint64_t));
        dataset.read(rows, 0, RIFFLE_U64, words.data());
        const StridedValues part{words.data(), sizeof(uint64_t),
                                 std::min(sizeof(uint64_t), field.size() - offset)};
        part.copy(rows.size(), values.data() + offset, field.size());
        offset += part.size;
      }
      consume(field, values.data());
    }
  }

 private:
  TreeNode root_;
  std::vector<std::vector<TreeNode>> datasets_;  // by column
};

}  // namespace

std::string find_edit_of_export(const TreeNode& iteration, const TreeNode& species) {
  const TreeNode root = species.root();
  const std::vector<ExportedField> fields = list_fields(root);
  if (fields.empty()) return "";
  if (iteration.number("timeUnitSI") != root.number(kExportedTimeUnit)) return iteration.where();
  std::set<std::string> paths;
  for (const ExportedField& exported : fields) {
    const std::vector<TreeNode> datasets = find_datasets(species, exported);
    // openPMD-api copies a dataset without rows as a constant.
    if (datasets.empty() && species.has(exported.path) &&
        species.child(exported.path).number("shape") == 0.0) {
      return "";
    }
    if (datasets.empty() || !has_its_scale(species, exported, datasets.front())) {
      return concat(species.where(), '/', exported.path);
    }
    for (const TreeNode& dataset : datasets) paths.insert(dataset.path());
  }
  const std::string added = find_addition(species, paths);
  return added.empty() ? "" : concat(species.file(), ':', added);
}

std::unique_ptr<TreeParticles> open_riffle_export(const TreeNode& iteration,
                                                  const TreeNode& species) {
  const std::vector<ExportedField> fields = list_fields(species.root());
  std::vector<std::vector<TreeNode>> datasets;
  for (const ExportedField& exported : fields) {
    if (datasets.emplace_back(find_datasets(species, exported)).empty()) return nullptr;
  }
  if (fields.empty()) return nullptr;
  return std::make_unique<RiffleExport>(iteration, species, fields, std::move(datasets));
}

void adopt_exported_choices(Contents& contents) {
  for (const auto& [name, choice] : {std::pair(kExportedKey, &contents.default_key),
                                     std::pair(kExportedId, &contents.default_id),
                                     std::pair(kExportedWeight, &contents.default_weight)}) {
    const auto found = std::ranges::find(contents.attributes, name, &Attribute::name);
    if (found == contents.attributes.end()) continue;
    if (contents.schema.find(found->bytes) != nullptr) *choice = found->bytes;
    contents.attributes.erase(found);
  }
}

}  // namespace riffle::importing
