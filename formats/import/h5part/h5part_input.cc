// H5Part files as an input: groups named Step#N, which hold datasets or a group for each species.
#include <algorithm>
#include <sstream>

#include "formats/base/words.h"
#include "formats/hdf5/h5part_fields.h"
#include "formats/import/common/choices.h"
#include "formats/import/common/input_file.h"
#include "formats/import/h5part/h5part_particles.h"
#include "formats/import/hdf5/hdf5_node.h"
#include "formats/import/tree/tree_input.h"

namespace riffle::importing {
namespace {

bool holds_datasets(const TreeNode& group) {
  return std::ranges::any_of(group.children(), [&](const std::string& name) {
    const TreeNode child = group.child(name);
    return child.is_dataset() && objection_to(child).empty();
  });
}

// The fields of an export that has no rows.
std::vector<Field> listed_fields(const std::string& file) {
  const auto list = open_hdf5(file).text(kH5PartFieldsAttribute);
  if (!list) fail(RIFFLE_NOT_FOUND, file, " has no steps");
  std::vector<Field> fields;
  std::istringstream text(*list);
  for (std::string name, type, unit; std::getline(text, name, '\t') &&
                                     std::getline(text, type, '\t') && std::getline(text, unit);) {
    fields.push_back({name, parse_type(type), unit});
  }
  return fields;
}

class H5PartInput final : public TreeInput {
 public:
  H5PartInput(const std::vector<InputFile>& files, const InputOptions& options, const Team& team)
      : TreeInput("H5Part", options) {
    survey(files, team);
    if (contents_.steps.empty()) {
      const std::string& file = files.front().path;
      ColumnChoice choice(false);
      choice.add(team.survey(1, [&](size_t) { return listed_fields(file); }).front(), 0, file);
      choice.apply(contents_);
    }
    // In VPIC's tracer files, `q` holds the particle's tag rather than its charge.
    if (!species_.empty() && contents_.default_id.empty() &&
        contents_.schema.find("dX") != nullptr) {
      contents_.default_id = usual_id(contents_.schema, "q");
    }
  }

 private:
  TreeNode open_root(const TreePart& part) const override { return open_hdf5(part.file); }

  std::vector<TreePart> list_steps(const std::string& file) const override {
    const TreeNode root = open_hdf5(file);
    constexpr std::string_view kPrefix = "Step#";
    std::vector<TreePart> parts;
    for (const std::string& name : root.children()) {
      if (!name.starts_with(kPrefix)) continue;
      const auto number = parse_number<int64_t>(std::string_view(name).substr(kPrefix.size()));
      TreePart& part = parts.emplace_back(TreePart{number, root.file(), name});
      try {
        if (!number)
          fail(RIFFLE_DAMAGED, root.file(), " has a group '", name, "', which is not Step#N");
        // Viewers need groups that count up from 0, so exports keep the step in an attribute.
        const TreeNode group = root.child(name);
        const auto own = group.attribute("step");
        if (own && is_integer(own->type)) part.number = group.number<int64_t>("step");
      } catch (const Error& error) {
        part.damage = error.what();
      }
    }
    return parts;
  }

  std::vector<std::string> list_species(const TreeNode& root, const TreePart& part) const override {
    const TreeNode step = root.child(part.group);
    if (holds_datasets(step)) return {""};
    std::vector<std::string> names = step.children();
    std::erase_if(names,
                  [&](const std::string& name) { return !holds_datasets(step.child(name)); });
    return names;
  }

  std::string choose(const std::set<std::string>& present) const override {
    std::set<std::string> named = present;
    if (named.erase("") > 0 && options_.species.empty()) return "";
    if (named.empty()) refuse_species(options_, contents_);
    return choose_species(named, options_.species);
  }

  std::unique_ptr<TreeParticles> open(const TreeNode& root, const TreePart& part) const override {
    const TreeNode step = root.child(part.group);
    return std::make_unique<H5PartParticles>(step, step.child(species_), part.number.value_or(0),
                                             options_);
  }
};

}  // namespace

std::unique_ptr<Input> open_h5part(const std::vector<InputFile>& files, const InputOptions& options,
                                   const Team& team) {
  return std::make_unique<H5PartInput>(files, options, team);
}

}  // namespace riffle::importing
