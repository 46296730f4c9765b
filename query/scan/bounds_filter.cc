#include "query/scan/bounds_filter.h"

#include "libindex/record_storage.h"

namespace riffle {

BoundsFilter::BoundsFilter(StepReader& step, KeyRange keys, std::optional<RowFilter> filter)
    : step_(&step), filter_(std::move(filter)) {
  if (!filter_ || keys.empty()) return;
  step.attempt({Part::kWhole, Part::kSideFrames}, 0, [&] { judge_logs(keys); });
}

void BoundsFilter::judge_logs(KeyRange keys) {
  const Manifest& manifest = step_->manifest();
  std::vector<std::shared_ptr<const ZoneMap>> maps(step_->schema().fields().size());
  for (const size_t field : filter_->zone_fields()) {
    if (!manifest.has_bounds) break;
    maps[field] = step_->dataset().log_bounds(manifest, field, step_->execution().io());
  }
  const size_t block_rows = rows_in_block(manifest);
  ruled_out_.resize(manifest.logs.size());
  size_t left = 0;
  for (size_t log = 0; log < manifest.logs.size(); ++log) {
    const uint64_t records = manifest.logs[log].records_within(keys);
    if (records == 0) continue;
    ruled_out_[log] = !filter_->may_match({static_cast<uint32_t>(log)}, [&](size_t field) {
      if (field == step_->schema().key) return Zone{keys, false};
      return maps[field] ? maps[field]->get(log) : Zone{KeyRange(), true};
    });
    if (ruled_out_[log]) {
      blocks_ += divide_up(records, block_rows);
    } else {
      ++left;
    }
  }
  if (blocks_ > 0) logs_left_ = left;
}

void BoundsFilter::remove_runs(std::vector<RunRef>& runs) {
  if (!filter_) return;
  const KeyedSchema& schema = step_->schema();
  std::erase_if(runs, [&](const RunRef& run) {
    const auto bound = [&](size_t field) {
      if (field == schema.key) return Zone{run->keys, false};
      return run->bounds.empty() ? Zone{KeyRange(), true} : run_bound(schema, *run.run, field);
    };
    const BlockRange held{run.id.log, run->first_block, run->first_block + run->block_count()};
    if (filter_->may_match(held, bound)) return false;
    blocks_ += run->block_count();
    return true;
  });
  step_->note_skipped(blocks_);
}

}  // namespace riffle
