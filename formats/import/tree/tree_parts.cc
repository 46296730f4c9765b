#include "formats/import/tree/tree_parts.h"

#include <algorithm>
#include <set>
#include <span>

#include "formats/import/common/file_name.h"

namespace riffle::importing {
namespace {

// The digit of an extension such as .h5 or .bp5 is not a step's number.
NumberedName numbered_name(std::string_view file) {
  const std::string_view name = base_name(file), stem = without_extension(name);
  const std::string_view extension = name.substr(stem.size());
  if (!extension.starts_with(".h5") && !extension.starts_with(".bp")) return NumberedName(name);
  NumberedName numbered(stem);
  numbered.pattern += extension;
  return numbered;
}

// The file's name without its number at `place`, which is the same for the files of a series.
std::string name_without(const NumberedName& name, size_t place) {
  std::string rest = name.pattern;
  for (size_t i = 0; i < name.numbers.size(); ++i) {
    rest += i == place ? "/" : concat("/", name.numbers[i]);
  }
  return rest;
}

// The name of a file that holds one step, without that step's number. Empty if it has none.
std::string name_without_step(const TreePart& part) {
  const NumberedName name = numbered_name(part.file);
  for (size_t place = name.numbers.size(); place-- > 0;) {
    if (static_cast<int64_t>(name.numbers[place]) == part.number) return name_without(name, place);
  }
  return "";
}

// The step of an unreadable file: the number at the place where readable files' names have theirs.
std::optional<int64_t> step_in_name(const std::string& file, const std::set<std::string>& known) {
  const NumberedName name = numbered_name(file);
  for (size_t place = name.numbers.size(); place-- > 0;) {
    if (known.contains(name_without(name, place))) return static_cast<int64_t>(name.numbers[place]);
  }
  return std::nullopt;
}

std::string series_of(const std::vector<TreePart>& parts) {
  const std::string& file = parts.front().file;
  const std::string name = parts.size() == 1 ? name_without_step(parts.front()) : "";
  return name.empty() ? file : concat(directory_of(file), name);
}

bool is_damaged(const TreePart& part) { return !part.damage.empty(); }

// WarpX writes the particles that leave through each boundary to a directory of their own, but only
// in steps that have some. So such a series can start late without being a restart.
std::string_view boundary_of(const TreePart& part) {
  const std::string_view file = part.file;
  const std::string_view directory = base_name(file.substr(0, file.rfind('/')));
  return directory.starts_with("particles_at_") ? directory : "";
}

// Fails unless the first part can be a later copy of each of the others.
void require_restart(int64_t number, const std::vector<TreePart>& parts) {
  const TreePart& latest = parts.front();
  for (const TreePart& other : std::span(parts).subspan(1)) {
    const bool same_boundary = boundary_of(other) == boundary_of(latest);
    if (same_boundary && other.series_start < latest.series_start) continue;
    fail(RIFFLE_INVALID_ARGUMENT, latest.where(), " and ", other.where(), " both hold step ",
         number, ", and neither is a restart of the other, as ",
         same_boundary ? concat("both series start at step ", latest.series_start)
                       : "they are from different boundaries",
         "; name the files of one series, or add --join if they hold different particles");
  }
}

void keep_only(std::vector<TreePart>& parts, std::vector<TreePart>::iterator kept) {
  parts = std::vector{std::move(*kept)};
}

// A boundary's file holds the particles that left since the previous file. So the files of a job
// and of its restart overlap in part, and neither joining them nor choosing one is right.
void note_repeated_boundary(const TreeSteps& steps, bool join, std::vector<std::string>& notes) {
  for (const auto& [number, parts] : steps) {
    std::map<std::string_view, const TreePart*> seen;
    for (const TreePart& part : parts) {
      const auto [first, is_new] = seen.emplace(boundary_of(part), &part);
      if (is_new || first->first.empty()) continue;
      notes.push_back(concat(
          first->second->file, " and ", part.file, " both hold step ", number,
          " of one boundary. If one is from a restart, ",
          join ? "particles appear twice" : "its copy lacks those scraped before the checkpoint",
          "; replay the first run alone, then add the restart's later steps with --step N: ",
          "--if-exists append"));
      return;
    }
  }
}

void join_parts(TreeSteps& steps, std::vector<std::string>& notes) {
  std::vector<int64_t> joined;
  for (auto& [number, parts] : steps) {
    if (const auto damaged = std::ranges::find_if(parts, is_damaged); damaged != parts.end()) {
      keep_only(parts, damaged);
    }
    if (parts.size() > 1) joined.push_back(number);
  }
  if (joined.empty()) return;
  notes.push_back(concat("joined the particles of several files in ", describe_steps(joined),
                         "; step ", joined.front(), " is from ",
                         join(steps[joined.front()], &TreePart::file)));
}

void keep_latest(TreeSteps& steps, std::vector<std::string>& notes) {
  std::vector<int64_t> repeated;
  std::string example;
  for (auto& [number, parts] : steps) {
    if (parts.size() == 1) continue;
    std::ranges::stable_sort(parts, std::greater(), &TreePart::series_start);
    require_restart(number, parts);
    const auto readable = std::ranges::find_if_not(parts, is_damaged);
    if (readable == parts.begin()) {
      if (repeated.empty()) example = concat(parts[0].file, " rather than ", parts[1].file);
      repeated.push_back(number);
    } else if (readable != parts.end()) {
      notes.push_back(concat("took step ", number, " from ", readable->file,
                             ", because its later copy is unreadable: ", parts[0].damage));
    }
    keep_only(parts, readable == parts.end() ? parts.begin() : readable);
  }
  if (repeated.empty()) return;
  notes.push_back(concat("several files hold ", describe_steps(repeated),
                         "; took the later copy, as after a restart (", example,
                         "). If they hold different particles, add --join"));
}

}  // namespace

TreeSteps sort_into_steps(std::vector<std::vector<TreePart>> files,
                          std::vector<std::string>& unplaced) {
  std::set<std::string> names;
  for (const std::vector<TreePart>& parts : files) {
    if (parts.size() == 1 && parts[0].number) names.insert(name_without_step(parts[0]));
  }
  std::map<std::string, int64_t> starts;
  for (std::vector<TreePart>& parts : files) {
    for (TreePart& part : parts) {
      if (!part.number) part.number = step_in_name(part.file, names);
      if (!part.number) continue;
      int64_t& start = starts.try_emplace(series_of(parts), *part.number).first->second;
      start = std::min(start, *part.number);
    }
  }
  TreeSteps steps;
  for (std::vector<TreePart>& parts : files) {
    const int64_t start = parts.empty() ? 0 : starts[series_of(parts)];
    for (TreePart& part : parts) {
      part.series_start = start;
      if (const std::optional<int64_t> number = part.number) {
        steps[*number].push_back(std::move(part));
      } else {
        unplaced.push_back(part.damage);
      }
    }
  }
  return steps;
}

void settle_overlaps(TreeSteps& steps, bool join, std::vector<std::string>& notes) {
  note_repeated_boundary(steps, join, notes);
  (join ? join_parts : keep_latest)(steps, notes);
}

std::string describe_steps(const std::vector<int64_t>& numbers) {
  return (numbers.size() == 1 ? "step " : "steps ") + join(numbers);
}

}  // namespace riffle::importing
