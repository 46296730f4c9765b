#include "query/scan/scan_planner.h"

#include <algorithm>

#include "query/step/read_ahead.h"

namespace riffle {
namespace {

constexpr size_t kMostHintedRuns = 256;
// A field that packs to nothing must still be shared out among the threads.
constexpr uint64_t kMostRowsInPiece = 65536;

}  // namespace

ScanPlanner::ScanPlanner(StepReader& step, Selection selection, FieldList fields,
                         std::optional<FieldRange> index)
    : step_(&step),
      selection_(std::move(selection)),
      fields_(std::move(fields)),
      indexed_field_(index ? std::optional(index->field) : std::nullopt),
      source_(step, selection_, index),
      runs_(source_.next()) {
  if (step.execution().query().skip_damaged) {
    // A record is lost with any of its fields, so that all questions see the same records.
    eager_fields_ = fields_ = step.schema().all_fields();
    return;
  }
  eager_fields_ = selection_.filter ? selection_.filter->fields() : fields_;
  for (const size_t field : eager_fields_) add_field(fields_, field);
  // Nearly every block that an index names then has a match.
  if ((index || selection_.blocks) && eager_fields_.size() <= 1) eager_fields_ = fields_;
}

void ScanPlanner::enter(const RunRef& run) {
  current_ = {run, nullptr, {}, selection_.share_of(run.id), 0, 0};
  const auto& [keys, rows] = current_.share;
  if (!run->keys.overlaps(keys) ||
      !step_->attempt(Part::of(run.id), run->count, [&] { current_.index = step_->index(run); })) {
    return;
  }
  left_ = current_.index->overlapping(keys);
  left_.begin = std::max<uint64_t>(left_.begin, rows.begin / run->block_rows);
  left_.end = std::min<uint64_t>(left_.end, divide_up(rows.end, run->block_rows));

  named_ = source_.blocks_of(run);
  left_.begin = next_named(left_.begin);
  zone_maps_.clear();
  if (!selection_.filter || left_.empty()) return;
  const auto load_maps = [&] {
    for (const size_t field : selection_.filter->zone_fields()) {
      zone_maps_.push_back(named_ && field == indexed_field_ ? nullptr
                                                             : step_->zone_map(run, field));
    }
  };
  step_->attempt(Part::of(run.id, Part::kSideFrames), 0, load_maps);
}

// The blocks that are asked about never descend.
size_t ScanPlanner::next_named(size_t block) {
  if (!named_) return block;
  const size_t first = current_.run->first_block;
  while (!named_->empty() && named_->front().number - first < block) named_ = named_->subspan(1);
  return named_->empty() ? std::max(block, left_.end) : named_->front().number - first;
}

bool ScanPlanner::may_match(size_t block) const {
  if (!selection_.filter) return true;
  const FieldList& fields = selection_.filter->zone_fields();
  const BlockRange place = BlockRange::of(current_.run.block(block));
  return selection_.filter->may_match(place, [&](size_t field) -> Zone {
    // A NaN key lies outside of every range that a comparison makes, so it needs no flag.
    if (field == step_->schema().key) return {current_.index->keys(block), false};
    const size_t map = std::find(fields.begin(), fields.end(), field) - fields.begin();
    if (map >= zone_maps_.size() || !zone_maps_[map]) return {KeyRange(), true};
    return zone_maps_[map]->get(block / blocks_in_zone(current_.run->block_rows));
  });
}

ReadPlan ScanPlanner::next(uint64_t rows, size_t pieces) {
  ReadPlan plan;
  size_t pinned = 0;
  while (!done() && plan.rows < rows && plan.pieces.size() < pieces &&
         pinned < step_->dataset().memory().pinned) {
    if (left_.empty() && next_run_ == runs_.size()) {
      // A plan would keep the footers of both these runs and the next in memory.
      if (!plan.pieces.empty()) break;
      runs_.clear();
      runs_ = source_.next();
      next_run_ = hinted_runs_ = 0;
      continue;
    }
    if (left_.empty()) {
      if (hinted_runs_ <= next_run_ && step_->is_cold()) {
        hinted_runs_ = std::min(runs_.size(), next_run_ + kMostHintedRuns);
        will_read_indexes(*step_, std::span(runs_).first(hinted_runs_).subspan(next_run_));
      }
      enter(runs_[next_run_++]);
      continue;
    }
    if (!may_match(left_.begin)) {
      left_.begin = next_named(left_.begin + 1);
      ++plan.blocks_skipped;
      continue;
    }
    const BlockIndex& index = *current_.index;
    const Run& run = *current_.run.run;
    const size_t most =
        std::min(left_.end - left_.begin,
                 divide_up(std::min(rows - plan.rows, kMostRowsInPiece), run.block_rows));
    // A piece has no gaps, since all its blocks are decoded.
    const BlockSpan blocks = index.one_read(
        {left_.begin, left_.begin + most}, groups_of(run, fields_), [&](size_t block) {
          return next_named(block) == block && may_match(block) ? block : left_.end;
        });
    left_.begin = next_named(blocks.end);
    if (plan.pieces.empty() || plan.pieces.back().index != current_.index) pinned += index.memory();
    plan.pieces.push_back(
        {current_.run, current_.index, blocks, current_.share, plan.blocks, plan.rows});
    plan.blocks += blocks.end - blocks.begin;
    plan.rows += (blocks.end - 1 - blocks.begin) * run.block_rows + run.rows_in(blocks.end - 1);
    plan.bytes += index.bytes(blocks, eager_groups(current_.run));
  }
  return plan;
}

}  // namespace riffle
