#include "formats/import/common/rank_files.h"

#include <algorithm>

#include "formats/base/error.h"
#include "formats/import/common/file_name.h"
#include "formats/import/common/step_losses.h"

namespace riffle::importing {
namespace {

std::string name_of_rank(const std::string& sibling, uint64_t rank) {
  if (!RankFileName::parse(sibling)) return concat("the file of rank ", rank, " beside ", sibling);
  return concat(without_extension(sibling), ".", rank);
}

// Puts the files in rank order, and says why the step is lost, if it is.
std::string check_step(int64_t step, std::vector<RankFile>& files) {
  for (const RankFile& file : files) {
    if (!file.damage.empty()) {
      return concat("step ", step, " is left out: ", file.damage);
    }
  }
  for (const RankFile& file : files) {
    if (file.ranks != files.front().ranks) {
      fail(RIFFLE_MISMATCH, files.front().path, " is from a job of ", files.front().ranks,
           " ranks but ", file.path, " from one of ", file.ranks, "; name the files of one run");
    }
  }
  std::ranges::stable_sort(files, {}, &RankFile::rank);
  const auto twice = std::ranges::adjacent_find(files, {}, &RankFile::rank);
  if (twice != files.end()) {
    fail(RIFFLE_MISMATCH, twice[0].path, " and ", twice[1].path, " both hold rank ", twice->rank,
         " of step ", step, "; name the files of one run");
  }
  const uint64_t ranks = std::max(files.front().ranks, files.back().rank + 1);
  if (files.size() == ranks) return {};

  uint64_t missing = 0;
  while (missing < files.size() && files[missing].rank == missing) ++missing;
  return concat(name_of_rank(files.front().path, missing), " is missing: step ", step,
                " has files from only ", files.size(), " of its ", ranks,
                " ranks; supply them all, or choose other steps with --step");
}

}  // namespace

void keep_whole_steps(RankSteps& steps, const StepRange& wanted, Contents& contents) {
  StepLosses losses;
  // It goes backwards, so that for `last` it can stop at the first whole step.
  for (auto step = steps.end(); step != steps.begin();) {
    auto& [number, files] = *--step;
    if (!wanted.contains(number)) continue;
    if (std::string why = check_step(number, files); !why.empty()) {
      losses.add(number, number, std::move(why));
      step = steps.erase(step);
    } else if (wanted.only_last) {
      break;
    }
  }
  losses.narrow(steps, wanted, contents);
}

void keep_steps_without_gaps(RankSteps& steps, const StepRange& wanted, Contents& contents) {
  std::vector<FileCount> counts;
  for (const auto& [number, files] : steps) counts.push_back({number, files.size()});
  keep_whole_steps(steps, wanted, contents);
  const auto at = [&](size_t i) {
    return i < counts.size() ? std::optional(counts[i]) : std::nullopt;
  };
  for (size_t i = 0; i < counts.size(); ++i) {
    if (!steps.contains(counts[i].step)) continue;
    std::string note = compare_with_neighbours(counts[i], at(i - 1), at(i + 1));
    if (!note.empty()) contents.notes.push_back(std::move(note));
  }
}

std::string compare_with_neighbours(FileCount own, std::optional<FileCount> before,
                                    std::optional<FileCount> after) {
  // A first step with more files than the next leaves the note to that step.
  const auto other = !before && after && after->files > own.files ? after : before;
  if (!other || other->files == own.files) return {};
  return concat("step ", own.step, " has ", own.files, " file(s) but step ", other->step, " has ",
                other->files, "; unless the number of ranks changed, files are missing");
}

uint64_t count_records(const std::vector<RankFile>& files) {
  uint64_t records = 0;
  for (const RankFile& file : files) records += file.records;
  return records;
}

}  // namespace riffle::importing
