#include "query/track/id_search.h"

#include "libindex/id_hash.h"
#include "query/step/scattered_blocks.h"
#include "query/track/id_probe.h"

namespace riffle {

IdSearch::IdSearch(std::unique_ptr<StepReader> step, Selection selection, const IdSet& set,
                   std::span<const uint64_t> ids)
    : step_(std::move(step)),
      set_(set),
      selection_(std::move(selection)),
      buffers_(step_->dataset().memory().threads) {
  if (!selection_.keys.empty()) blocks_ = probe_ids(*step_, ids);
}

RunRef IdSearch::run_of(Target block) {
  const std::vector<Run>& runs = step_->runs(block.log);
  // The last run that starts at or before a block holds it; runs without records take no numbers.
  const auto after = std::ranges::upper_bound(runs, block.number, {}, &Run::first_block);
  if (after == runs.begin() || !holds_records(after[-1].kind) ||
      block.number - after[-1].first_block >= after[-1].block_count()) {
    step_->log(block.log).damaged(0, "an ID points to a block that it lacks");
  }
  return {{block.log, static_cast<uint32_t>(after - runs.begin() - 1)}, &after[-1]};
}

std::vector<IdSearch::Task> IdSearch::plan(size_t rows) {
  constexpr size_t kBlocksInTask = 32;
  std::vector<Task> tasks;
  for (size_t planned = 0; planned < rows && !done();) {
    const Target first = blocks_[next_];
    Task task;
    if (!step_->attempt({first.log}, step_->entry().records, [&] { task.run = run_of(first); })) {
      while (!done() && blocks_[next_].log == first.log) ++next_;
      continue;
    }
    const Run& run = *task.run.run;
    while (planned < rows && !done() && task.blocks.size() < kBlocksInTask &&
           blocks_[next_].log == first.log &&
           blocks_[next_].number - run.first_block < run.block_count()) {
      task.blocks.push_back(blocks_[next_++].number - run.first_block);
      planned += run.block_rows;
    }
    if (run.keys.overlaps(selection_.keys)) tasks.push_back(std::move(task));
  }
  return tasks;
}

void IdSearch::keep_matches(Bytes records, uint32_t id_count, IdMatches& matches) const {
  const KeyedSchema& schema = step_->schema();
  const Field& id = *schema.id_field();
  const Field& key = schema.key_field();
  const size_t size = schema.record_size();
  constexpr size_t kGroup = 64;
  for (size_t first = 0; first < records.size(); first += kGroup * size) {
    const uint8_t* group = &records[first];
    const size_t count = std::min(kGroup, (records.size() - first) / size);
    // Free of branches and stores, this loop waits for many misses of the cache at once.
    uint64_t likely = 0;
    for (size_t i = count; i-- > 0;) {
      likely = 2 * likely + (set_.may_hold(id_at(id, group + i * size)) ? 1 : 0);
    }
    for (; likely != 0; likely &= likely - 1) {
      const uint8_t* record = group + std::countr_zero(likely) * size;
      const uint32_t position = set_.find(id_at(id, record));
      if (position >= id_count) continue;
      if (!selection_.keys.contains(key_at(key.type, record + key.offset))) continue;
      if (selection_.filter && !selection_.filter->matches(record)) continue;
      matches.records.insert(matches.records.end(), record, record + size);
      matches.ids.push_back(position);
    }
  }
}

IdMatches IdSearch::search(Task& task, ThreadBuffers& buffers, uint32_t id_count) {
  const RunRef run = task.run;
  std::shared_ptr<const BlockIndex> index;
  if (!step_->attempt(Part::of(run.id), run->count, [&] { index = step_->index(run); })) return {};
  std::erase_if(task.blocks,
                [&](uint32_t block) { return !index->keys(block).overlaps(selection_.keys); });
  IdMatches matches;
  read_scattered(
      *step_, run, *index, task.blocks, buffers.frames,
      [&](size_t block) { return run->rows_in(block); },
      [&](const BlockReader& reader, size_t i) {
        keep_matches(reader.records(task.blocks[i], step_->schema().record_size(), buffers.records),
                     id_count, matches);
      });
  step_->execution().data_blocks_read += task.blocks.size();
  return matches;
}

std::vector<IdMatches> IdSearch::next(size_t rows, uint32_t id_count) {
  std::vector<Task> tasks = plan(rows);
  std::vector<IdMatches> matches(tasks.size());
  step_->dataset().for_each_task(tasks.size(), [&](size_t task, size_t thread) {
    matches[task] = search(tasks[task], buffers_[thread], id_count);
  });
  return matches;
}

}  // namespace riffle
