#include "shuffle/step/sorted_lane.h"

#include <numeric>

namespace riffle {
namespace {

// A fetch reads the whole block index of each run that it touches.
constexpr size_t kLargestRun = 32 * kMiB;

size_t rows_in_run(size_t room, size_t record_size, Layout layout) {
  const size_t fitting = std::min(room, kLargestRun) / record_size;
  const size_t block_rows = rows_in_block(record_size, layout);
  return fitting < block_rows ? fitting : fitting - fitting % block_rows;
}

}  // namespace

SortedLane::SortedLane(const StepContext& context, RecordSink& sink, Layout layout,
                       OwnerSorter& sorter)
    : InlineLane(context, sink),
      sorter_(sorter),
      run_rows_(rows_in_run(context.buffers.inline_inbox.size(), record_size_, layout)) {
  partition().fix(sorter.table());
}

void SortedLane::deliver(const ParcelHeader&, Bytes payload) { sorter_.add(payload); }

// Nothing is delivered to the inbox, so it is free to hold the run.
bool SortedLane::write_run() {
  const MutableBytes rows = context_.buffers.inline_inbox.first(run_rows_ * record_size_);
  const size_t count = sorter_.take(rows);
  const std::span<uint32_t> order = array_of<uint32_t>(context_.buffers.inline_pairs).first(count);
  std::iota(order.begin(), order.end(), 0);
  if (count > 0) sink_.write(RunKind::owned, rows.data(), order);
  return count == run_rows_;
}

}  // namespace riffle
