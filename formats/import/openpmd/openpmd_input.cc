// An openPMD series in HDF5 as an input: one species, from one file or a file for each iteration.
#include <map>

#include "formats/base/words.h"
#include "formats/import/common/choices.h"
#include "formats/import/common/input_file.h"
#include "formats/import/hdf5/hdf5_input.h"
#include "formats/import/openpmd/openpmd_species.h"
#include "formats/import/openpmd/riffle_export.h"

namespace riffle::importing {
namespace {

// The path of each species' group.
std::map<std::string, std::string> species_paths(const Hdf5Node& root, const Hdf5Part& iteration) {
  const Hdf5Node group = root.child(iteration.group);
  const std::string path = root.text("particlesPath").value_or("particles");
  std::map<std::string, std::string> species;
  if (!group.has(path)) return species;
  const Hdf5Node particles = group.child(path);
  if (particles.has("position") || particles.has("momentum")) {
    species[particles.text("speciesType").value_or("particles")] = particles.path();
  } else {
    for (const std::string& name : particles.children())
      species[name] = concat(particles.path(), "/", name);
  }
  return species;
}

class OpenPmdInput final : public Hdf5Input {
 public:
  OpenPmdInput(const std::vector<InputFile>& files, const InputOptions& options, const Team& team)
      : Hdf5Input("openPMD", options) {
    survey(files, team);
    if (contents_.steps.empty()) fail(RIFFLE_NOT_FOUND, files.front().path, " has no steps");
    if (contents_.schema.find("weighting") != nullptr) contents_.default_weight = "weighting";
    adopt_exported_choices(contents_);
  }

 private:
  std::vector<Hdf5Part> list_steps(const Hdf5Node& root) const override {
    if (!root.attribute("openPMD")) {
      fail(RIFFLE_DAMAGED, root.file(), " has no attribute 'openPMD'; it may be unfinished");
    }
    const std::string base = root.text("basePath").value_or("/data/%T/");
    const size_t mark = base.find("%T");
    const std::string parent = base.substr(0, mark);
    if (!root.has(parent)) return {};
    const Hdf5Node iterations = root.child(parent);
    if (mark == std::string::npos || root.text("iterationEncoding") == "variableBased") {
      return {{iterations.number<int64_t>("snapshot").value_or(0), root.file(), parent}};
    }
    std::vector<Hdf5Part> parts;
    for (const std::string& name : iterations.children()) {
      const auto number = parse_number<int64_t>(name);
      if (number) parts.push_back({number, root.file(), parent + name + base.substr(mark + 2)});
    }
    return parts;
  }

  std::vector<std::string> list_species(const Hdf5Node& root, const Hdf5Part& part) const override {
    std::vector<std::string> names;
    for (const auto& [name, path] : species_paths(root, part)) names.push_back(name);
    return names;
  }

  std::string choose(const std::set<std::string>& present) const override {
    return choose_species(present, options_.species);
  }

  std::unique_ptr<Hdf5Particles> open(const Hdf5Node& root, const Hdf5Part& part) const override {
    const auto paths = species_paths(root, part);
    if (!paths.contains(species_)) fail(RIFFLE_DAMAGED, part.where(), " changed while being read");
    const Hdf5Node iteration = root.child(part.group), group = root.child(paths.at(species_));
    if (auto exported = open_riffle_export(iteration, group, options_)) return exported;
    return std::make_unique<OpenPmdSpecies>(iteration, group, part.number.value_or(0), options_);
  }
};

}  // namespace

std::unique_ptr<Input> open_openpmd(const std::vector<InputFile>& files,
                                    const InputOptions& options, const Team& team) {
  return std::make_unique<OpenPmdInput>(files, options, team);
}

}  // namespace riffle::importing
