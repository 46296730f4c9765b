// A step is put in order a window of keys at a time. Windows share no state but their bounds, so
// memory does not grow with the number of runs, and a block that straddles a bound is read twice.
// Where the runs are so many that most blocks would, the windows are made larger than the memory,
// and each is sorted through a temporary file. Where a filter leaves few rows of a window, several
// are read as one.
#include "query/rows/row_stream.h"

#include <algorithm>
#include <utility>

#include "formats/block/record_block.h"
#include "query/rows/sorted_rows.h"
#include "query/rows/window_cuts.h"
#include "query/scan/planner.h"
#include "query/step/read_ahead.h"

namespace riffle {
namespace {

// Rows that stay in the processors' caches between being read and being handed over.
constexpr size_t kBatchBytesPerThread = kMiB;
// With this many blocks from each run in a window, few are read twice.
constexpr size_t kBlocksFromRun = 16;
// With fewer than this, a temporary file costs less than reading them again.
constexpr size_t kLeastBlocksFromRun = 2;
// How much more is read each time that the rows wanted have not turned up.
constexpr uint64_t kGrowth = 8;

// If the runs follow one another in the step's order, as far as `keys` go, lists them so.
bool put_end_to_end(std::vector<RunRef>& runs, KeyRange keys) {
  const auto first = [keys](const RunRef& run) {
    return std::pair(run->keys.intersect(keys).low, run.id);
  };
  const auto last = [keys](const RunRef& run) {
    return std::pair(run->keys.intersect(keys).high, run.id);
  };
  const auto overlap = [&](const RunRef& a, const RunRef& b) {
    return last(a) > first(b) && last(b) > first(a);
  };
  if (std::adjacent_find(runs.begin(), runs.end(), overlap) != runs.end()) return false;
  std::vector<RunRef> sorted = runs;
  std::sort(sorted.begin(), sorted.end(),
            [&](const RunRef& a, const RunRef& b) { return first(a) < first(b); });
  if (std::adjacent_find(sorted.begin(), sorted.end(), overlap) != sorted.end()) return false;
  runs = std::move(sorted);
  return true;
}

class StepRows final : public RowStream {
 public:
  StepRows(StepReader& step, Selection selection, FieldList fields, RowOrder order, uint64_t wanted)
      : step_(step),
        selection_(std::move(selection)),
        order_(order),
        sorted_(
            step.execution(), step.execution().window(),
            {std::move(fields), step.schema().key, order == RowOrder::descending, &step.entry()}),
        window_(sorted_.window()),
        batch_rows_(std::clamp<size_t>(
            kBatchBytesPerThread * step.dataset().memory().threads / window_.row_size(), 1,
            window_.capacity() / 2)),
        wanted_(std::max<uint64_t>(wanted, 1)),
        unplanned_(selection_.keys) {}

  RowBatch next() override {
    for (;;) {
      RowBatch batch;
      if (is_sorted_) {
        batch = sorted_.next();
        is_sorted_ = batch.size() > 0;
        rows_sorted_ += batch.size();
      } else if (stored_ && !stored_->done()) {
        batch = next_stored();
      } else if (!pending_.empty()) {
        if (open_several()) continue;
        const KeyWindow window = pending_.back();
        pending_.pop_back();
        open(window);
      } else if (!unplanned_.empty()) {
        plan_more();
      } else {
        return {};
      }
      if (batch.size() > 0) return batch;
    }
  }

 private:
  // The rows to read next. It starts with the number that the caller wants, and grows while
  // too few of them match.
  uint64_t take_wanted() {
    if (wanted_ >= batch_rows_) return wanted_;
    return std::exchange(wanted_, wanted_ * kGrowth);
  }

  // Takes keys off the near end of those that no window covers yet.
  void plan_more() {
    const KeyRange all = std::exchange(unplanned_, KeyRange::none());
    KeyRange keys = all;
    if (order_ != RowOrder::as_stored && wanted_ < step_.manifest().records / kGrowth) {
      const uint64_t rank = std::exchange(wanted_, wanted_ * kGrowth) - 1;
      if (order_ == RowOrder::ascending) {
        keys.high = key_at_rank(step_, all, rank);
        if (keys != all) unplanned_ = {keys.high + 1, all.high};
      } else {
        keys.low = key_at_rank(step_, all, rank, Direction::descending);
        if (keys != all) unplanned_ = {all.low, keys.low - 1};
      }
    }
    index_ = choose_index(step_, selection_.within(keys), window_.fields());
    // Each window would have to follow the index anew.
    pending_.push_back({keys, index_.has_value()});
  }

  RowBatch next_stored() {
    return window_.read_stored(*stored_, stored_->next(std::min(batch_rows_, take_wanted())));
  }

  void push(std::vector<KeyWindow> windows) {
    if (order_ == RowOrder::ascending) std::reverse(windows.begin(), windows.end());
    pending_.insert(pending_.end(), windows.begin(), windows.end());
  }

  // How many rows a window should have.
  uint64_t rows_in_window(std::span<const RunRef> runs, KeyRange keys) const {
    const uint64_t twice = rows_at_a_bound(runs, keys);
    const uint64_t fitting = window_.capacity() * 3 / 4;
    const uint64_t rows = std::max(kBlocksFromRun * twice, batch_rows_);
    const uint64_t least = kLeastBlocksFromRun * twice;
    if (least <= fitting || !TemporaryFile::can_be_made()) return std::min(rows, fitting);
    // A further pass through the file costs as much as the first.
    return least <= sorted_.rows_in_one_merge() ? std::min(rows, sorted_.rows_in_one_merge())
                                                : rows;
  }

  // Reads more windows at once while the last have had few matches, so that reads are longer.
  // Returns false if it has not, or if their matches prove too many for the memory.
  bool open_several() {
    constexpr uint64_t kMostGrowth = 4;
    const uint64_t last = std::exchange(windows_sorted_, 0);
    const uint64_t wanted = std::min(
        kMostGrowth * last, last * window_.capacity() / 8 / (std::exchange(rows_sorted_, 0) + 1));
    size_t count = 0;
    KeyRange keys = KeyRange::none();
    for (; count < std::min<uint64_t>(wanted, pending_.size()); ++count) {
      const KeyWindow& window = pending_[pending_.size() - 1 - count];
      if (!window.is_final || window.keys.low == window.keys.high) break;
      keys.include(window.keys);
    }
    if (count < 2 || !selection_.filter) return false;
    ScanPlanner planner(step_, selection_.within(keys), window_.fields(), index_);
    if (!sorted_.add_if_fitting(planner)) return false;
    pending_.resize(pending_.size() - count);
    windows_sorted_ = count;
    return is_sorted_ = true;
  }

  // Prepares to give the window's rows, or cuts it into smaller ones.
  void open(KeyWindow window) {
    const KeyRange keys = window.keys;
    stored_.reset();
    ScanPlanner planner(step_, selection_.within(keys), window_.fields(), index_);
    const bool has_all_runs = planner.has_last_runs();
    if (planner.runs().size() > 1 && !index_) hold_small_runs(step_, planner.runs());
    if (order_ == RowOrder::as_stored || keys.low == keys.high ||
        (order_ == RowOrder::ascending && has_all_runs && put_end_to_end(planner.runs(), keys))) {
      stored_ = std::move(planner);
      return;
    }

    const std::vector<RunRef> runs = planner.runs();
    const uint64_t rows = rows_in_window(runs, keys);
    ReadPlan plan = planner.next(std::min(rows, window_.capacity()));
    if (!planner.done() && !window.is_final) {
      std::vector<KeyWindow> windows = cut_by_indexes(step_, runs, keys, rows);
      // The runs to come may have other keys than these, as where owners hold the records.
      for (KeyWindow& part : windows) part.is_final = part.is_final && has_all_runs;
      if (windows.size() > 1) return push(std::move(windows));
    }
    sorted_.add(planner, std::move(plan));
    windows_sorted_ = 1;
    is_sorted_ = true;
  }

  StepReader& step_;
  Selection selection_;
  RowOrder order_;
  SortedRows sorted_;
  RowWindow& window_;
  uint64_t batch_rows_;
  uint64_t wanted_;
  // What is yet to come, the nearest first: sorted rows, runs that are in order as they are stored,
  // windows (from the back), and then the other keys.
  bool is_sorted_ = false;
  std::optional<ScanPlanner> stored_;
  std::vector<KeyWindow> pending_;
  KeyRange unplanned_;
  std::optional<FieldRange> index_;  // that the pending windows follow
  // How many windows were last sorted together, and their rows so far.
  uint64_t windows_sorted_ = 0;
  uint64_t rows_sorted_ = 0;
};

}  // namespace

std::unique_ptr<RowStream> step_rows(StepReader& step, Selection selection, FieldList fields,
                                     RowOrder order, uint64_t wanted) {
  if (order != RowOrder::as_stored) add_field(fields, step.schema().key);
  return std::make_unique<StepRows>(step, std::move(selection), std::move(fields), order, wanted);
}

}  // namespace riffle
