#include "query/track/id_search.h"

#include "libindex/id_hash.h"
#include "query/ids/id_probe.h"
#include "query/step/scattered_blocks.h"

namespace riffle {

namespace {

std::span<const uint64_t> ids_of(Tile& tile, const KeyedSchema& schema,
                                 std::vector<uint64_t>& ids) {
  ids.resize(std::max(ids.size(), tile.size()));
  extract_ids(tile.values(*schema.id), tile.size(), ids.data());
  return std::span(ids).first(tile.size());
}

}  // namespace

IdSearch::IdSearch(std::unique_ptr<StepReader> step, Selection selection, FieldList fields,
                   const IdSet& set, std::span<const uint64_t> ids)
    : step_(std::move(step)),
      set_(set),
      selection_(std::move(selection)),
      fields_(std::move(fields)),
      fields_read_(fields_),
      row_size_(step_->schema().size_of(fields_)) {
  add_field(fields_read_, *step_->schema().id);
  while (buffers_.size() < step_->dataset().memory().threads)
    buffers_.emplace_back(step_->schema());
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

// `held` are the keys of the tile's block.
void IdSearch::keep_matches(ThreadBuffers& buffers, Target block, KeyRange held,
                            uint32_t id_count) const {
  const KeyedSchema& schema = step_->schema();
  Tile& tile = buffers.tile;
  tile.keep_if(
      [&](uint8_t* mask) { set_.test(ids_of(tile, schema, buffers.ids), mask, id_count); });
  if (!selection_.keys.covers(held)) {
    tile.keep_if([&](uint8_t* mask) {
      const StridedValues keys = tile.values(schema.key);
      for (size_t row = 0; row < tile.size(); ++row) {
        mask[row] = selection_.keys.contains(key_at(schema.key_field().type, keys[row]));
      }
    });
  }
  if (selection_.filter) selection_.filter->apply(tile, block);
}

void IdSearch::add_rows(ThreadBuffers& buffers, IdMatches& matches) const {
  Tile& tile = buffers.tile;
  size_t place = matches.rows.size();
  matches.rows.resize(place + tile.size() * row_size_);
  for (const size_t field : fields_) {
    const StridedValues values = tile.values(field);
    values.copy(tile.size(), &matches.rows[place], row_size_);
    place += values.size;
  }
  for (const uint64_t id : ids_of(tile, step_->schema(), buffers.ids))
    matches.ids.push_back(set_.find(id));
}

IdMatches IdSearch::search(Task& task, ThreadBuffers& buffers, uint32_t id_count) {
  const RunRef run = task.run;
  std::shared_ptr<const BlockIndex> index;
  if (!step_->attempt(Part::of(run.id), run->count, [&] { index = step_->index(run); })) return {};
  std::erase_if(task.blocks,
                [&](uint32_t block) { return !index->keys(block).overlaps(selection_.keys); });
  IdMatches matches;
  read_scattered(
      *step_, run, *index, task.blocks, groups_of(*run.run, fields_read_), buffers.blocks,
      [&](size_t block) { return run->rows_in(block); },
      [&](size_t i) {
        buffers.tile.open(buffers.blocks, task.blocks[i]);
        if (step_->execution().query().skip_damaged) buffers.tile.load_all();
        keep_matches(buffers, run.block(task.blocks[i]), index->keys(task.blocks[i]), id_count);
        if (buffers.tile.size() > 0) add_rows(buffers, matches);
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
