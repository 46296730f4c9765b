#include "formats/import/tree/tree_input.h"

#include <algorithm>

#include "formats/import/common/choices.h"
#include "formats/import/common/conversion.h"

namespace riffle::importing {
namespace {

std::vector<TreePart*> parts_of(TreeSteps& steps) {
  std::vector<TreePart*> all;
  for (auto& step : steps) {
    for (TreePart& part : step.second) all.push_back(&part);
  }
  return all;
}

// A dataset that is left out of one step, but is a column in others, makes that step damaged.
void mark_lost_columns_as_damage(TreeSteps& steps) {
  std::set<std::string> columns;
  for (const TreePart* part : parts_of(steps)) {
    if (part->outline.records == 0) continue;
    for (const Field& column : part->outline.columns) columns.insert(column.name);
  }
  for (TreePart* part : parts_of(steps)) {
    for (const LeftOut& left_out : part->outline.left_out) {
      if (part->outline.records > 0 && columns.contains(left_out.column)) {
        part->damage = left_out.reason;
      }
    }
  }
}

}  // namespace

TreeInput::TreeInput(std::string format, InputOptions options) : options_(std::move(options)) {
  contents_.format = std::move(format);
}

void TreeInput::survey(const std::vector<InputFile>& files, const Team& team) {
  TreeSteps steps = find_steps(files, team);
  if (steps.empty()) return;
  keep_species(steps, team);
  fill_contents(outline_steps(std::move(steps), team), team);
}

// Collective. Runs `work` on each readable part, on one rank, and gives all ranks the result. A
// failure becomes the part's damage, so that it costs only that step.
void TreeInput::survey_parts(
    TreeSteps& steps, const Team& team,
    const std::function<void(const TreeNode& root, TreePart& part)>& work) const {
  std::vector<TreePart*> parts = parts_of(steps);
  std::erase_if(parts, [](const TreePart* part) { return !part->damage.empty(); });
  std::vector<TreePart> examined = team.survey(parts.size(), [&](size_t i) {
    TreePart part = *parts[i];
    try {
      work(open_root(part), part);
    } catch (const Error& error) {
      if (error.status() != RIFFLE_DAMAGED) throw;
      part.damage = error.what();
    }
    return part;
  });
  for (size_t i = 0; i < parts.size(); ++i) *parts[i] = std::move(examined[i]);
}

TreeSteps TreeInput::find_steps(const std::vector<InputFile>& files, const Team& team) {
  auto listed = team.survey(files.size(), [&](size_t i) -> std::vector<TreePart> {
    try {
      return list_steps(files[i].path);
    } catch (const Error& error) {
      return {{std::nullopt, files[i].path, "", error.what()}};
    }
  });
  std::vector<std::string> stepless;
  for (size_t i = 0; i < files.size(); ++i) {
    if (listed[i].empty()) stepless.push_back(files[i].path);
  }
  if (!stepless.empty()) add_note("there are no steps in " + join(stepless));

  TreeSteps steps = sort_into_steps(std::move(listed), contents_.losses);
  if (!contents_.losses.empty() && (steps.empty() || options_.join)) {
    // With --join, any step might lack that file's particles.
    fail(RIFFLE_DAMAGED, contents_.losses.front());
  }
  // Which step is the last is known only once those without particles are gone.
  if (!steps.empty() && !options_.steps.only_last) options_.steps.narrow(steps);
  return steps;
}

void TreeInput::keep_species(TreeSteps& steps, const Team& team) {
  survey_parts(steps, team, [&](const TreeNode& root, TreePart& part) {
    part.species = list_species(root, part);
    part.edit = find_edit(root, part);
  });
  for (const TreePart* part : parts_of(steps)) {
    if (part->edit.empty() || is_edited_) continue;
    is_edited_ = true;
    add_note(concat(part->edit,
                    " is not as Riffle exported it, so all steps are read as any other ",
                    contents_.format, ", in SI units"));
  }
  std::set<std::string> present;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    for (const TreePart& part : step->second)
      present.insert(part.species.begin(), part.species.end());
    if (options_.steps.only_last && options_.species.empty() && !present.empty()) break;
  }
  for (const TreePart* part : parts_of(steps)) {
    if (present.empty() && !part->damage.empty()) fail(RIFFLE_DAMAGED, part->damage);
  }
  const std::string& file = steps.begin()->second.front().file;
  if (present.empty()) {
    std::vector<int64_t> numbers;
    for (const auto& step : steps) numbers.push_back(step.first);
    fail(RIFFLE_NOT_FOUND, file, " is ", contents_.format, " but has no particles (",
         describe_steps(numbers), "); Riffle does not store meshes");
  }
  species_ = choose(present);

  std::vector<int64_t> without;
  for (auto& [number, parts] : steps) {
    std::erase_if(parts, [&](const TreePart& part) {
      // Where there are no species, a group with nothing in it is an empty step.
      if (species_.empty() && part.species.empty()) return false;
      return part.damage.empty() && std::ranges::count(part.species, species_) == 0;
    });
    if (parts.empty()) without.push_back(number);
  }
  for (const int64_t number : without) steps.erase(number);
  if (options_.steps.only_last) {
    std::erase_if(without, [&](int64_t number) { return number < steps.rbegin()->first; });
  }
  if (without.empty()) return;
  add_note(concat("passed over ", describe_steps(without), ", where ",
                  species_.empty() ? "only named species were" : "'" + species_ + "' was not",
                  " written"));
}

TreeSteps TreeInput::outline_steps(TreeSteps steps, const Team& team) {
  // For the last step, it goes back from the end until one can be read.
  TreeSteps outlined;
  for (bool found = false; !found && !steps.empty();) {
    TreeSteps next;
    if (options_.steps.only_last) {
      next.insert(steps.extract(std::prev(steps.end())));
    } else {
      next.swap(steps);
    }
    survey_parts(next, team, [&](const TreeNode& root, TreePart& part) {
      part.outline = open(root, part)->outline();
    });
    mark_lost_columns_as_damage(next);
    settle_overlaps(next, options_.join, contents_.notes);
    found = next.begin()->second.front().damage.empty();
    outlined.merge(next);
  }
  return outlined;
}

void TreeInput::fill_contents(TreeSteps&& steps, const Team& team) {
  ColumnChoice choice(options_.common_columns, /*widen=*/true);
  std::set<std::string> noted;
  std::vector<std::string> losses;
  TreePart sample;  // the first with columns
  for (auto& [number, parts] : steps) {
    const TreePart& first = parts.front();
    if (!first.damage.empty()) {
      losses.push_back(concat("step ", number, " is left out: ", first.damage));
      continue;
    }
    Step step{number, first.outline.time, 0, first.outline.attributes};
    for (const TreePart& part : parts) {
      const TreeOutline& outline = part.outline;
      choice.add(outline.columns, outline.records, concat("step ", number, " (", part.file, ")"));
      if (sample.outline.columns.empty()) sample = part;
      step.records += outline.records;
      if (outline.records == 0) continue;
      if (contents_.why_no_energy.empty()) contents_.why_no_energy = outline.why_no_energy;
      for (const std::string& note : outline.notes) {
        if (noted.insert(note).second) add_note(note);
      }
      for (const auto& [column, reason] : outline.left_out) {
        if (noted.insert(column).second) add_note(concat("left out '", column, "': ", reason));
      }
    }
    contents_.steps.push_back(std::move(step));
    steps_.push_back(std::move(parts));
  }
  if (steps_.empty()) fail(RIFFLE_DAMAGED, losses.front());
  contents_.losses.insert(contents_.losses.begin(), losses.begin(), losses.end());
  choice.apply(contents_);
  columns_ = choice.columns();

  const auto attributes = [&](size_t) {
    return open(open_root(sample), sample)->dataset_attributes();
  };
  contents_.attributes = team.survey(1, attributes).front();
  if (!species_.empty()) contents_.attributes.push_back(text_attribute("species", species_));
}

void TreeInput::read(size_t index, Share share, Batcher& out) {
  const auto records_of = [](const TreePart& part) { return part.outline.records; };
  for_each_part(steps_.at(index), records_of, share,
                [&](const TreePart& part, Interval rows) { read_part(part, rows, out); });
}

void TreeInput::read_part(const TreePart& part, Interval rows, Batcher& out) const {
  const TreeNode root = open_root(part);
  const auto particles = open(root, part);
  if (particles->outline().records != part.outline.records ||
      particles->outline().columns != part.outline.columns) {
    fail(RIFFLE_DAMAGED, part.where(), " changed while being read");
  }
  root.expect_rows(rows);
  std::vector<std::byte> converted;
  while (!rows.empty()) {
    const Batcher::Room room = out.claim(rows.size());
    const auto store_column = [&](const Field& column, const void* values) {
      const size_t index =
          std::ranges::find(columns_, column.name, &Field::name) - columns_.begin();
      if (index == columns_.size()) return;  // some steps lack it
      const Field& field = contents_.schema.fields[index];
      if (field.type != column.type) {
        converted.resize(room.count * type_size(field.type));
        if (!convert(column.type, static_cast<const std::byte*>(values), type_size(column.type),
                     room.count, field.type, converted.data())) {
          fail(RIFFLE_DAMAGED, "'", column.name, "' of ", part.where(), " has a value that ",
               type_name(field.type), ", its type in other steps, cannot hold; replay this step ",
               "on its own with --step");
        }
        values = converted.data();
      }
      scatter(values, field.size(), room.count, room.records + field.offset,
              contents_.schema.record_size);
    };
    particles->read({rows.begin, rows.begin + room.count}, store_column);
    rows.begin += room.count;
  }
}

}  // namespace riffle::importing
