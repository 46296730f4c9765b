// What the checks of one step share: its runs, and the problems found so far.
#pragma once

#include "formats/base/function_ref.h"
#include "libindex/run_reader.h"
#include "query/maintenance/open_log.h"

namespace riffle {

class StepAudit {
 public:
  // Reads every footer. The arguments outlive the audit.
  StepAudit(const DatasetDirectory& directory, const Manifest& manifest,
            std::vector<std::string>& problems);

  const DatasetDirectory& directory() const { return directory_; }
  const Manifest& manifest() const { return manifest_; }
  const KeyedSchema& schema() const { return manifest_.schema; }

  // Empty for a log whose footer is lost.
  const std::vector<Run>& runs(uint32_t log) const { return runs_[log]; }
  bool footer_lost(uint32_t log) const {
    return runs_[log].empty() && manifest_.logs[log].size > 0;
  }
  // Whether every run of this kind is in a footer that could be read.
  bool knows_all(RunKind kind) const;

  // Runs a check. If it meets damage, notes that and returns false.
  bool passes(FunctionRef<void()> check);

  using RunCheck = FunctionRef<bool(uint32_t log, uint32_t number, const LogReader& reader)>;
  // Calls `check` for each run of a wanted kind, in order, with one file open at a time. Returns
  // whether all returned true.
  bool check_runs(FunctionRef<bool(RunKind)> wanted, RunCheck check);

  using BlockCheck = FunctionRef<void(BlockReader& blocks, size_t block)>;
  // Calls `check` for each block, reading many at once, and returns whether all passed. Damage that
  // spans neighbouring blocks counts as one problem.
  bool check_blocks(const LogReader& reader, const Run& run, const BlockIndex& index,
                    BlockCheck check);

  using EntryCheck = FunctionRef<void(Key key, Target target)>;
  // The same for each entry of a pointer run or an ID run, in order, after `check_first` for its
  // block. Both complain through expect.
  bool check_entries(
      const LogReader& reader, const Run& run, EntryCheck check,
      BlockCheck check_first = [](BlockReader&, size_t) {});

 private:
  const DatasetDirectory& directory_;
  const Manifest& manifest_;
  std::vector<std::string>& problems_;
  std::vector<std::vector<Run>> runs_;
};

}  // namespace riffle
