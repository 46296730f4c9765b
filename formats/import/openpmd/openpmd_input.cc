// An openPMD series as an input: one species, from one file or a file for each iteration, each of
// which is HDF5 or ADIOS2.
#include <map>

#include "formats/base/words.h"
#include "formats/hdf5/openpmd_fields.h"
#include "formats/import/adios2/adios2_node.h"
#include "formats/import/adios2/bp_directory.h"
#include "formats/import/common/choices.h"
#include "formats/import/common/input_file.h"
#include "formats/import/hdf5/hdf5_node.h"
#include "formats/import/openpmd/openpmd_species.h"
#include "formats/import/openpmd/riffle_export.h"
#include "formats/import/tree/tree_input.h"

namespace riffle::importing {
namespace {

// The path of each species' group.
std::map<std::string, std::string> species_paths(const TreeNode& root, const TreePart& iteration) {
  const TreeNode group = root.child(iteration.group);
  const std::string path = root.text("particlesPath").value_or("particles");
  std::map<std::string, std::string> species;
  if (!group.has(path)) return species;
  const TreeNode particles = group.child(path);
  if (particles.has("position") || particles.has("momentum")) {
    species[particles.text("speciesType").value_or("particles")] = particles.path();
  } else {
    for (const std::string& name : particles.children())
      species[name] = concat(particles.path(), "/", name);
  }
  return species;
}

bool is_variable_based(const TreeNode& root) {
  return root.text("iterationEncoding") == "variableBased";
}

// `fallback` is the number of an iteration that states none.
std::vector<TreePart> list_iterations(const TreeNode& root, int64_t fallback = 0) {
  if (!root.attribute("openPMD")) {
    fail(RIFFLE_DAMAGED, root.file(), " has no attribute 'openPMD'; it may be unfinished");
  }
  const std::string base = root.text("basePath").value_or("/data/%T/");
  const size_t mark = base.find("%T");
  const std::string parent = base.substr(0, mark);
  if (!root.has(parent)) return {};
  const TreeNode iterations = root.child(parent);
  if (mark == std::string::npos || is_variable_based(root)) {
    return {{iterations.number<int64_t>("snapshot").value_or(fallback), root.file(), parent}};
  }
  std::vector<TreePart> parts;
  for (const std::string& name : iterations.children()) {
    const auto number = parse_number<int64_t>(name);
    if (number) parts.push_back({number, root.file(), parent + name + base.substr(mark + 2)});
  }
  return parts;
}

class OpenPmdInput final : public TreeInput {
 public:
  OpenPmdInput(const std::vector<InputFile>& files, const InputOptions& options, const Team& team)
      : TreeInput("openPMD", options) {
    for (const InputFile& file : files) {
      if (file.is_bp) bp_directories_.insert(file.path);
    }
    survey(files, team);
    if (contents_.steps.empty()) fail(RIFFLE_NOT_FOUND, files.front().path, " has no steps");
    if (contents_.schema.find("weighting") != nullptr) contents_.default_weight = "weighting";
    adopt_exported_choices(contents_);
    note_unclosed(team);
  }

 private:
  // There is no root beyond the last frame. Discovery gives only files that this build reads.
  std::optional<TreeNode> open_file(const std::string& file,
                                    [[maybe_unused]] std::optional<uint64_t> frame) const {
#ifdef RIFFLE_IMPORT_ADIOS2
    if (bp_directories_.contains(file)) return adios2_.open(file, frame);
#endif
#ifdef RIFFLE_IMPORT_HDF5
    return open_hdf5(file);
#else
    fail(RIFFLE_DAMAGED, file, " is not a BP4 or BP5 directory");
#endif
  }

  TreeNode open_root(const TreePart& part) const override {
    std::optional<TreeNode> root = open_file(part.file, part.frame);
    if (!root) fail(RIFFLE_DAMAGED, part.where(), " changed while being read");
    return std::move(*root);
  }

  std::vector<TreePart> list_steps(const std::string& file) const override {
    const bool has_frames =
        bp_directories_.contains(file) && is_variable_based(open_file(file, 0).value());
    return has_frames ? list_frames(file) : list_iterations(open_file(file, std::nullopt).value());
  }

  // In ADIOS2, a variable-based series has a frame for each iteration. A restart appends to it, so
  // of two frames with one number, the later holds.
  std::vector<TreePart> list_frames(const std::string& file) const {
    std::map<std::optional<int64_t>, TreePart> latest;
    try {
      for (uint64_t frame = 0; const auto root = open_file(file, frame); ++frame) {
        for (TreePart& part : list_iterations(*root, static_cast<int64_t>(frame))) {
          part.frame = frame;
          latest[part.number] = part;
        }
      }
    } catch (const Error& error) {
      latest[std::nullopt] = {std::nullopt, file, "", error.what()};
    }
    std::vector<TreePart> parts;
    parts.reserve(latest.size());
    for (auto& [number, part] : latest) parts.push_back(std::move(part));
    return parts;
  }

  void note_unclosed(const Team& team) {
    const std::vector<std::string> paths(bp_directories_.begin(), bp_directories_.end());
    std::vector<std::string> unclosed = team.survey(paths.size(), [&](size_t i) {
      std::string path;  // one that cannot be read is reported as that
      ignore_failure([&] { path = BpDirectory(paths[i]).is_closed ? "" : paths[i]; });
      return path;
    });
    std::erase(unclosed, "");
    if (unclosed.empty()) return;
    add_note(concat("the writer of ", join(unclosed),
                    " is still running or was killed; took the steps that it had finished"));
  }

  std::vector<std::string> list_species(const TreeNode& root, const TreePart& part) const override {
    std::vector<std::string> names;
    for (const auto& [name, path] : species_paths(root, part)) names.push_back(name);
    return names;
  }

  std::string find_edit(const TreeNode& root, const TreePart& part) const override {
    if (options_.mass || !root.attribute(kExportedTimeUnit)) return "";
    for (const auto& [name, path] : species_paths(root, part)) {
      std::string edit = find_edit_of_export(root.child(part.group), root.child(path));
      if (!edit.empty()) return edit;
    }
    return "";
  }

  std::string choose(const std::set<std::string>& present) const override {
    return choose_species(present, options_.species);
  }

  std::unique_ptr<TreeParticles> open(const TreeNode& root, const TreePart& part) const override {
    const auto paths = species_paths(root, part);
    if (!paths.contains(species_)) fail(RIFFLE_DAMAGED, part.where(), " changed while being read");
    const TreeNode iteration = root.child(part.group), group = root.child(paths.at(species_));
    if (!options_.mass && !is_edited_) {
      if (auto exported = open_riffle_export(iteration, group)) return exported;
    }
    return std::make_unique<OpenPmdSpecies>(iteration, group, part.number.value_or(0), options_);
  }

  std::set<std::string> bp_directories_;
  mutable Adios2Opener adios2_;
};

}  // namespace

std::unique_ptr<Input> open_openpmd(const std::vector<InputFile>& files,
                                    const InputOptions& options, const Team& team) {
  return std::make_unique<OpenPmdInput>(files, options, team);
}

}  // namespace riffle::importing
