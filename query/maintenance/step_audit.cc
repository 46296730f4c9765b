#include "query/maintenance/step_audit.h"

#include <numeric>

#include "query/dataset/damage.h"

namespace riffle {

StepAudit::StepAudit(const DatasetDirectory& directory, const Manifest& manifest,
                     std::vector<std::string>& problems)
    : directory_(directory), manifest_(manifest), problems_(problems), runs_(manifest.logs.size()) {
  for (uint32_t log = 0; log < runs_.size(); ++log) {
    if (manifest.logs[log].size == 0) continue;
    passes([&] {
      const OpenLog open(directory, manifest, log);
      runs_[log] = manifest.read_runs(log, open.reader());
      if (runs_[log].empty()) open.reader().damaged(0, "the footer lists no run");
    });
  }
}

bool StepAudit::knows_all(RunKind kind) const {
  for (uint32_t log = 0; log < runs_.size(); ++log) {
    if (footer_lost(log) && manifest_.logs[log].of(kind).count > 0) return false;
  }
  return true;
}

bool StepAudit::passes(FunctionRef<void()> check) {
  try {
    check();
    return true;
  } catch (const Error& error) {
    problems_.push_back(problem_line(manifest_.id.step, error));
    return false;
  }
}

bool StepAudit::check_runs(FunctionRef<bool(RunKind)> wanted, RunCheck check) {
  bool sound = true;
  for (uint32_t log = 0; log < runs_.size(); ++log) {
    std::optional<OpenLog> open;
    for (uint32_t number = 0; number < runs_[log].size(); ++number) {
      if (!wanted(runs_[log][number].kind)) continue;
      bool passed = false;
      passes([&] {
        if (!open) open.emplace(directory_, manifest_, log);
        passed = check(log, number, open->reader());
      });
      sound = sound && passed;
    }
  }
  return sound;
}

bool StepAudit::check_blocks(const LogReader& reader, const Run& run, const BlockIndex& index,
                             BlockCheck check) {
  std::vector<uint32_t> groups(run.groups);
  std::iota(groups.begin(), groups.end(), 0);
  BlockReader blocks({}, /*is_tolerant=*/true);
  bool sound = true;
  bool previous_passed = true;
  for (BlockSpan span; span.end < index.size();) {
    span = index.one_read({span.end, index.size()}, groups);
    blocks.open(reader, run, index, span, groups);
    for (size_t block = span.begin; block < span.end; ++block) {
      try {
        check(blocks, block);
        previous_passed = true;
      } catch (const Error& error) {
        std::string line = problem_line(manifest_.id.step, error);
        if (previous_passed) problems_.push_back(std::move(line));
        sound = previous_passed = false;
      }
    }
  }
  return sound;
}

bool StepAudit::check_entries(const LogReader& reader, const Run& run, EntryCheck check,
                              BlockCheck check_first) {
  std::optional<TargetTable> targets;
  passes([&] { targets = read_targets(reader, run); });
  const BlockIndex index = read_block_index(reader, run);
  std::vector<Key> keys(run.block_rows);
  std::vector<uint64_t> tags(run.block_rows);
  const bool sound = check_blocks(reader, run, index, [&](BlockReader& blocks, size_t block) {
    check_first(blocks, block);
    blocks.pointers(block, keys.data(), tags.data());
    if (!targets) return;
    blocks.decoding(block, 0, [&] {
      for (size_t i = 0; i < run.rows_in(block); ++i) check(keys[i], targets->resolve(tags[i]));
    });
  });
  return sound && targets.has_value();
}

}  // namespace riffle
