// Files of packed little-endian records, named NAME.STEP.RANK and described by a schema.
#include <algorithm>
#include <map>

#include "formats/import/common/binary_file.h"
#include "formats/import/common/choices.h"
#include "formats/import/common/file_name.h"
#include "formats/import/common/input_file.h"
#include "formats/import/common/rank_files.h"

namespace riffle::importing {
namespace {

std::vector<RankFileName> parse_names(const std::vector<InputFile>& files) {
  std::vector<RankFileName> names;
  for (const InputFile& file : files) {
    const auto name = RankFileName::parse(file.path);
    if (!name && files.size() > 1) {
      fail(RIFFLE_INVALID_ARGUMENT, "cannot tell the step and rank of ", file.path,
           "; name headerless files NAME.STEP.RANK");
    }
    names.push_back(name.value_or(RankFileName{std::string(base_name(file.path)), 0, 0}));
  }
  // One file that the user picked is a step by itself.
  if (files.size() == 1 && files.front().named_by_user) names.front().rank = 0;
  return names;
}

class HeaderlessInput : public Input {
 public:
  HeaderlessInput(const std::vector<InputFile>& files, const InputOptions& options) {
    contents_.format = "headerless";
    contents_.schema = options.schema.value();
    const std::vector<RankFileName> names = parse_names(files);
    std::set<std::string> all_species;
    for (const RankFileName& name : names) all_species.insert(name.name);
    const std::string species = choose_species(all_species, options.species);
    contents_.attributes = {text_attribute("species", species)};

    RankSteps steps;
    for (size_t i = 0; i < files.size(); ++i) {
      if (names[i].name != species) continue;
      const uint64_t records = files[i].size / contents_.schema.record_size;
      steps[names[i].step].push_back({files[i].path, names[i].rank, records, i, damage(files[i])});
    }
    refuse_wrong_schema(files, steps, options.steps);
    keep_steps_without_gaps(steps, options.steps, contents_);
    for (auto& [number, step_files] : steps) {
      contents_.steps.push_back({number, static_cast<double>(number), count_records(step_files)});
      steps_.push_back(std::move(step_files));
    }
  }

  void read(size_t index, Share share, Batcher& out) override {
    const size_t record_size = contents_.schema.record_size;
    for_each_part(
        steps_.at(index), &RankFile::records, share, [&](const RankFile& part, Interval records) {
          const BinaryFile file(part.path);
          while (!records.empty()) {
            const Batcher::Room room = out.claim(records.size());
            file.read(records.begin * record_size, room.records, room.count * record_size);
            records.begin += room.count;
          }
        });
  }

 private:
  bool fits(const InputFile& file) const {
    return file.content != Content::kOpaque || file.size % contents_.schema.record_size == 0;
  }

  std::string damage(const InputFile& file) const {
    if (file.content != Content::kOpaque) return file.objection;
    if (!fits(file)) {
      return concat(file.path, " has ", file.size, " bytes, which is not a whole number of ",
                    contents_.schema.record_size,
                    "-byte records; it is cut off, or --schema does not describe it");
    }
    // An objection to opaque content counts as damage only if the file cannot be opened.
    try {
      if (!file.objection.empty()) BinaryFile(file.path).size();
    } catch (const Error& error) {
      return error.what();
    }
    return {};
  }

  // A killed job cuts off the files of one step. If those of several do not fit the schema, the
  // rest may fit only by chance.
  void refuse_wrong_schema(const std::vector<InputFile>& files, const RankSteps& steps,
                           const StepRange& wanted) const {
    std::map<int64_t, const RankFile*> misfits;
    for (const auto& [number, step_files] : steps) {
      for (const RankFile& file : step_files) {
        if (!fits(files[file.index])) misfits.emplace(number, &file);
      }
    }
    for (const auto& [number, file] : misfits) {
      const bool is_wanted =
          wanted.only_last ? number == steps.rbegin()->first : wanted.contains(number);
      if (is_wanted && misfits.size() > 1) {
        fail(RIFFLE_DAMAGED, file->damage, "; ", misfits.size(), " steps have such files, so ",
             "correct --schema, or choose other steps with --step");
      }
    }
  }

  std::vector<std::vector<RankFile>> steps_;
};

}  // namespace

std::unique_ptr<Input> open_headerless(const std::vector<InputFile>& files,
                                       const InputOptions& options, const Team& /*team*/) {
  return std::make_unique<HeaderlessInput>(files, options);
}

}  // namespace riffle::importing
