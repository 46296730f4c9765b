// VPIC particle dumps as an input: one species, and for each step a file from every rank.
#include <algorithm>
#include <map>

#include "formats/import/common/choices.h"
#include "formats/import/common/file_name.h"
#include "formats/import/common/input_file.h"
#include "formats/import/common/rank_files.h"
#include "formats/import/vpic/vpic_dump.h"

namespace riffle::importing {
namespace {

// A damaged file matters only if its species and step are asked for, and its name tells those.
struct Finding {
  std::string species;
  int64_t step = 0;
  VpicDump dump;
  std::string damage;

  auto members() { return std::tie(species, step, dump, damage); }
};

Finding inspect(const InputFile& file) {
  const auto name = RankFileName::parse(file.path);
  try {
    if (file.content == Content::kSignature && !file.objection.empty()) {
      fail(RIFFLE_DAMAGED, file.objection);
    }
    const VpicDump dump = VpicDump::inspect(file.path);
    return {name ? name->name : concat(dump.species), dump.step, dump, {}};
  } catch (const Error& error) {
    if (!name) throw;
    return {name->name, name->step, {}, error.what()};
  }
}

// The user may give the files' NAME, or the number in their headers.
std::string find_species(const std::vector<Finding>& findings, const std::string& wanted) {
  std::set<std::string> all, numbered;
  for (const Finding& finding : findings) {
    all.insert(finding.species);
    if (finding.damage.empty() && concat(finding.dump.species) == wanted) {
      numbered.insert(finding.species);
    }
  }
  const bool by_number = !numbered.empty() && !all.contains(wanted);
  return by_number ? choose_species(numbered, "") : choose_species(all, wanted);
}

class VpicInput : public Input {
 public:
  VpicInput(const std::vector<InputFile>& files, const InputOptions& options, const Team& team)
      : findings_(team.survey(files.size(), [&](size_t i) { return inspect(files[i]); })) {
    const std::string species = find_species(findings_, options.species);
    RankSteps steps;
    for (size_t i = 0; i < files.size(); ++i) {
      const auto& [name, step, dump, damage] = findings_[i];
      if (name != species) continue;
      steps[step].push_back({files[i].path, static_cast<uint64_t>(dump.rank), dump.count, i, damage,
                             static_cast<uint64_t>(dump.ranks)});
    }
    keep_whole_steps(steps, options.steps, contents_);
    const VpicDump& model = choose_model(steps);
    keep_whole_steps(steps, options.steps, contents_);
    describe(species, model);
    note_negative_weights(steps);
    for (auto& [number, step_files] : steps) {
      contents_.steps.push_back({number, static_cast<double>(number) * dump_of(step_files[0]).dt,
                                 count_records(step_files), box_attributes(step_files)});
      steps_.push_back(std::move(step_files));
    }
  }

  void read(size_t index, Share share, Batcher& out) override {
    for_each_part(steps_.at(index), &RankFile::records, share,
                  [&](const RankFile& file, Interval records) {
                    dump_of(file).read(file.path, records, out);
                  });
  }

 private:
  const VpicDump& dump_of(const RankFile& file) const { return findings_[file.index].dump; }

  std::vector<Attribute> box_attributes(const std::vector<RankFile>& files) const {
    std::vector<double> bounds;
    for (size_t axis = 0; axis < 3; ++axis) {
      double low = dump_of(files.front()).corner[axis], high = low;
      for (const RankFile& file : files) {
        const VpicDump& dump = dump_of(file);
        low = std::min<double>(low, dump.corner[axis]);
        high = std::max(high, dump.corner[axis] + double{dump.cell_size[axis]} * dump.cells[axis]);
      }
      bounds.insert(bounds.end(), {low, high});
    }
    return {number_attribute("box_bounds", bounds)};
  }

  // Gives the dump whose fields all others must have, and marks those that differ as damaged. It
  // is the one with the most arrays, because a file can be cut off between them. A rank with no
  // particles may omit its arrays.
  const VpicDump& choose_model(RankSteps& steps) const {
    const RankFile* model = &steps.begin()->second.front();
    for (const auto& [number, files] : steps) {
      for (const RankFile& file : files) {
        if (file.records == 0) continue;
        if (model->records == 0 || dump_of(file).variant > dump_of(*model).variant) model = &file;
      }
    }
    for (auto& [number, files] : steps) {
      for (RankFile& file : files) {
        if (file.records == 0 || dump_of(file).variant == dump_of(*model).variant) continue;
        file.damage =
            concat(file.path, " has the fields ", describe_fields(dump_of(file).schema().fields),
                   " but ", model->path, " has ", describe_fields(dump_of(*model).schema().fields),
                   "; it is cut off, or from another run");
      }
    }
    return dump_of(*model);
  }

  // Old and new versions of VPIC write the same header, so only a negative w shows an old one.
  void note_negative_weights(const RankSteps& steps) {
    for (const auto& [number, files] : steps) {
      for (const RankFile& file : files) {
        if (dump_of(file).first_weight < 0) {
          contents_.notes.push_back(concat("w is negative (", dump_of(file).first_weight, " in ",
                                           file.path, "): VPIC 4.07 and ",
                                           "earlier store a macroparticle's charge there, not its "
                                           "weight. It is kept as stored, ",
                                           "so sums weighted by w are charges"));
          return;
        }
      }
    }
  }

  void describe(const std::string& species, const VpicDump& model) {
    contents_.format = "VPIC";
    contents_.schema = model.schema();
    contents_.default_id = usual_id(contents_.schema);
    contents_.default_weight = std::string("w");
    contents_.attributes = {
        text_attribute("species", species),
        number_attribute<float>("charge_to_mass", {model.charge_to_mass}),
        number_attribute<float>("dt", {model.dt}),
        number_attribute<float>("cell_size", {model.cell_size.begin(), model.cell_size.end()}),
        number_attribute<float>("cvac", {model.cvac}),
        number_attribute<float>("eps0", {model.eps0})};
  }

  std::vector<Finding> findings_;
  std::vector<std::vector<RankFile>> steps_;
};

}  // namespace

std::unique_ptr<Input> open_vpic(const std::vector<InputFile>& files, const InputOptions& options,
                                 const Team& team) {
  return std::make_unique<VpicInput>(files, options, team);
}

}  // namespace riffle::importing
