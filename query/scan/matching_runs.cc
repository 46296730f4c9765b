#include "query/scan/matching_runs.h"

#include "query/scan/index_targets.h"

namespace riffle {
namespace {

bool pointers_are_worth_reading(const Manifest& manifest, KeyRange keys,
                                const BoundsFilter& bounds) {
  bool can_prune = false;
  size_t owners = 0;
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    const KeyRange sources = manifest.logs[log].of(RunKind::source).keys;
    can_prune |= keys.overlaps(sources) && !keys.covers(sources) && !bounds.rules_out(log);
    owners += keys.overlaps(manifest.logs[log].of(RunKind::pointer).keys) ? 1 : 0;
  }
  // Pointers cannot spare more logs than the bounds have left.
  return can_prune && owners < bounds.logs_left().value_or(kNoLimit);
}

TargetSpan span_of_log(uint32_t log) { return {{log, 0}, {log + 1, 0}}; }

TargetSpan blocks_in(const RunRef& run) { return {run.block(0), run.block(run->block_count())}; }

}  // namespace

MatchingRuns::MatchingRuns(StepReader& step, const Selection& selection,
                           std::optional<FieldRange> index)
    : step_(&step),
      keys_(selection.keys),
      stored_(selection.stored),
      // Blocks that are named say more than the bounds of their logs could.
      bounds_(step, selection.blocks || index ? KeyRange::none() : keys_, selection.filter),
      followed_(index),
      names_blocks_(selection.blocks || index),
      targets_(selection.blocks),
      walk_(step, {}) {
  if (keys_.empty()) return;
  // Every record of a source run has a pointer, so pointers only ever rule runs out.
  if (!names_blocks_ && pointers_are_worth_reading(step.manifest(), keys_, bounds_)) {
    followed_ = {step.schema().key, keys_};
  }
  begin_span({});
}

void MatchingRuns::begin_span(Target first) {
  span_ = {first};
  if (followed_) {
    const Dataset& dataset = step_->dataset();
    targets_.reset();
    TargetSet found(span_, dataset.memory().targets, dataset.workers());
    if (add_targets(*step_, *followed_, found)) {
      targets_ = std::make_shared<const std::vector<Target>>(found.take());
      span_ = found.span();
    } else if (first != Target()) {
      fail(RIFFLE_DAMAGED, "step ", step_->entry().id.step,
           " gave another index when it was read again; run 'riffle verify'");
    }
  }
  walk_ = {*step_, logs_where(step_->manifest(), [this](uint32_t log) { return is_wanted(log); })};
}

std::span<const Target> MatchingRuns::targets_in(TargetSpan span) const {
  return {std::ranges::lower_bound(*targets_, span.begin),
          std::ranges::lower_bound(*targets_, span.end)};
}

bool MatchingRuns::is_wanted(uint32_t log) const {
  const LogEntry& entry = step_->manifest().logs[log];
  if (log < span_.begin.log || log > span_.end.log || bounds_.rules_out(log) ||
      (stored_ && !stored_->touches(log)) || entry.records_within(keys_) == 0) {
    return false;
  }
  if (!targets_ || !targets_in(span_of_log(log)).empty()) return true;
  return !names_blocks_ && (entry.of(RunKind::owned).keys.overlaps(keys_) ||
                            entry.of(RunKind::unrouted).keys.overlaps(keys_));
}

bool MatchingRuns::targets_exist(const LogWalk::Opened& opened) const {
  const std::span<const Run> runs = opened.runs();
  const std::span<const Target> targets = targets_in(span_of_log(opened.number));
  if (targets.empty() || runs.empty()) return true;
  if (names_blocks_) {
    const Run& last = runs.back();
    return targets.back().number <
           last.first_block + (holds_records(last.kind) ? last.block_count() : 0);
  }
  return std::ranges::all_of(targets, [runs](Target target) {
    return target.number < runs.size() && runs[target.number].kind == RunKind::source;
  });
}

void MatchingRuns::add_runs(const LogWalk::Opened& opened, std::vector<RunRef>& runs) {
  if (targets_ && !targets_exist(opened)) {
    if (names_blocks_ && span_.begin > Target{opened.number, 0}) {
      // Some of its blocks have been given, so it is too late to read it whole.
      opened.log->reader.damaged(0, "an index names a block that it lacks");
    }
    step_->attempt({opened.number, Part::kSideFrames}, 0, [&] {
      const LogReader& log = opened.log->reader;
      log.damaged(log.entry().footer().offset, names_blocks_
                                                   ? "an index names a block that it lacks"
                                                   : "a pointer names a source run that it lacks");
    });
    unguided_.insert(opened.number);
  }
  const bool is_guided = targets_ && !unguided_.contains(opened.number);
  for (const Run& described : opened.runs()) {
    if (!holds_records(described.kind) || !described.keys.overlaps(keys_)) continue;
    RunRef run = opened.ref(described);
    if (stored_ && !stored_->touches(run.id)) continue;
    // A run that is read whole belongs to the span in which it starts.
    bool is_needed = span_.contains(names_blocks_ ? run.block(0) : run.id);
    if (is_guided && names_blocks_) {
      is_needed = !targets_in(blocks_in(run)).empty();
    } else if (is_guided && run->kind == RunKind::source) {
      is_needed = std::ranges::binary_search(*targets_, run.id);
    }
    if (is_needed) runs.push_back(std::move(run));
  }
}

std::vector<RunRef> MatchingRuns::next() {
  if (walk_.done() && !done()) begin_span(span_.end);
  std::vector<RunRef> runs;
  for (const LogWalk::Opened& opened : walk_.next(true)) add_runs(opened, runs);
  bounds_.remove_runs(runs);
  return runs;
}

std::optional<std::span<const Target>> MatchingRuns::blocks_of(const RunRef& run) const {
  if (!names_blocks_ || !targets_ || unguided_.contains(run.id.log)) return std::nullopt;
  return targets_in(blocks_in(run));
}

}  // namespace riffle
