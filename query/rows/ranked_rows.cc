// One scan keeps the values and places of the best rows so far, and passes over the blocks whose
// zones cannot beat the worst of those. A second reads the few blocks that hold the winners. If
// the column has a further index, that tells beforehand how good a winner must be.
#include <algorithm>
#include <tuple>

#include "query/rows/field_arrays.h"
#include "query/rows/row_stream.h"
#include "query/scan/column_values.h"

namespace riffle {
namespace {

struct Entry {
  Key rank_key = 0;  // lower is better
  Target block;
  uint32_t row = 0;
  uint32_t rank = 0;

  bool operator<(const Entry& other) const {
    return std::tie(rank_key, block, row) < std::tie(other.rank_key, other.block, other.row);
  }
};

// The best `wanted` entries of those offered. Safe to share between threads.
class BestEntries {
 public:
  // `room` is larger than `wanted`.
  BestEntries(std::span<Entry> room, size_t wanted) : room_(room), wanted_(wanted) {}

  // What an entry has to beat, once there are enough.
  std::optional<Entry> worst() {
    const std::lock_guard lock(mutex_);
    return worst_;
  }

  void offer(std::span<const Entry> entries) {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries) {
      if (size_ == room_.size()) trim();
      if (!worst_ || entry < *worst_) room_[size_++] = entry;
    }
  }

  // No other thread may be offering.
  std::span<Entry> trim() {
    if (size_ > wanted_) {
      std::ranges::nth_element(room_.first(size_), room_.begin() + wanted_ - 1, std::less());
      size_ = wanted_;
      worst_ = room_[wanted_ - 1];
    }
    return room_.first(size_);
  }

 private:
  std::mutex mutex_;
  std::span<Entry> room_;
  size_t wanted_;
  size_t size_ = 0;
  std::optional<Entry> worst_;
};

// The records at the places of some entries, which are in the order of those.
class PlacedRecords final : public RecordSet {
 public:
  explicit PlacedRecords(std::span<const Entry> entries) : entries_(entries) {}

  std::span<const Entry> in(Target block) const {
    return {std::ranges::lower_bound(entries_, block, {}, &Entry::block),
            std::ranges::upper_bound(entries_, block, {}, &Entry::block)};
  }

  void test(const TileRows& rows, uint8_t* mask) const override {
    const std::span<const Entry> own = in(rows.block);
    auto next = own.begin();
    for (size_t i = 0; i < rows.count; ++i) {
      const size_t row = rows.tile.row_in_block(rows.first + i);
      while (next != own.end() && next->row < row) ++next;
      mask[i] = next != own.end() && next->row == row;
    }
  }

 private:
  std::span<const Entry> entries_;
};

class RankedRows final : public RowStream {
 public:
  RankedRows(StepReader& step, Selection selection, FieldList fields, Column by, RowOrder order,
             uint64_t limit)
      : step_(step),
        entry_(&step.entry()),
        selection_(std::move(selection)),
        by_(std::move(by)),
        flip_(order == RowOrder::descending ? ~Key{0} : 0),
        left_(limit),
        arrays_(step.dataset(), step.execution().window(), std::move(fields),
                {2 * sizeof(Entry), sizeof(uint32_t)}) {}

  RowBatch next() override {
    const size_t wanted = std::min<uint64_t>(left_, arrays_.capacity());
    if (wanted == 0) return {};
    const std::span<Entry> entries = find_best(wanted);
    left_ = entries.size() < wanted ? 0 : left_ - wanted;
    if (entries.empty()) return {};

    std::ranges::sort(entries, std::less());
    given_ = entries.back();
    for (uint32_t rank = 0; rank < entries.size(); ++rank) entries[rank].rank = rank;
    std::ranges::sort(entries, {},
                      [](const Entry& entry) { return std::tie(entry.block, entry.row); });
    auto* order = reinterpret_cast<uint32_t*>(arrays_.extra(1));
    for (uint32_t i = 0; i < entries.size(); ++i) order[entries[i].rank] = i;
    fetch(entries);
    return arrays_.batch(order, entries.size(), {&entry_, 1});
  }

 private:
  // The rows that have not been given, and may be as good as this rank_key.
  Selection contenders(Key worst) const {
    const Key best_key = (given_ ? given_->rank_key : 0) ^ flip_;
    const Key worst_key = worst ^ flip_;
    return selection_.within(step_, by_,
                             {std::min(best_key, worst_key), std::max(best_key, worst_key)});
  }

  // Where other tests leave too few of the index's best, it asks for more of those.
  std::span<Entry> find_best(size_t wanted) {
    constexpr uint64_t kGrowth = 8;
    constexpr uint64_t kLeastShareOfStep = 256;
    const PlanChoice choice = step_.dataset().plan();
    if (step_.manifest().index_of(by_.input) != nullptr && choice != PlanChoice::scan && !given_) {
      const FieldRange range{by_.input, contenders(~Key{0}).filter->reach(by_.input).keys};
      const uint64_t most =
          step_.entry().records / (choice == PlanChoice::index ? 1 : kLeastShareOfStep);
      for (uint64_t rank = wanted; rank <= most && !range.keys.empty(); rank *= kGrowth) {
        const Key last = key_at_rank(step_, range, rank - 1,
                                     flip_ == 0 ? Direction::ascending : Direction::descending);
        const std::span<Entry> best = scan_for_best(wanted, last ^ flip_);
        if (best.size() == wanted || last == (flip_ == 0 ? range.keys.high : range.keys.low))
          return best;
      }
    }
    return scan_for_best(wanted, ~Key{0});
  }

  // Among the rows whose rank_key is at most `last`.
  std::span<Entry> scan_for_best(size_t wanted, Key last) {
    BestEntries best({reinterpret_cast<Entry*>(arrays_.extra(0)), 2 * wanted}, wanted);
    ColumnValues values(step_, by_);
    std::vector<std::vector<Entry>> per_thread(step_.dataset().memory().threads);
    const auto offer = [&](const BlockMatches& block) {
      const std::optional<Entry> worst = best.worst();
      const std::span<const Key> keys = values.keys(block);
      std::vector<Entry>& entries = per_thread[block.thread];
      entries.clear();
      for (size_t row = 0; row < keys.size(); ++row) {
        const Entry entry{keys[row] ^ flip_, block.block,
                          static_cast<uint32_t>(block.tile.row_in_block(row))};
        if ((!worst || entry < *worst) && (!given_ || *given_ < entry)) entries.push_back(entry);
      }
      if (!entries.empty()) best.offer(entries);
    };

    ScanPlanner planner = plan_scan(step_, contenders(last), {});
    // Each plan doubles what has been seen, and so about halves the share that can still compete.
    for (uint64_t rows = std::max<uint64_t>(2 * wanted, 4096); !planner.done();
         rows = std::min(2 * rows, kNoLimit / 2)) {
      read_plan(planner, planner.next(rows), offer);
      best.trim();
      if (const auto worst = best.worst()) planner.narrow(contenders(worst->rank_key).filter);
    }
    return best.trim();
  }

  // Puts the record of entries[i] in row i of the arrays.
  void fetch(std::span<const Entry> entries) {
    const auto placed = std::make_shared<const PlacedRecords>(entries);
    Selection selection = Selection::matching(step_, selection_.keys, nullptr)
                              .passing(step_, Predicate::of_set(placed));
    std::vector<Target> blocks;
    for (const Entry& entry : entries) {
      if (blocks.empty() || blocks.back() != entry.block) blocks.push_back(entry.block);
    }
    selection.blocks = std::make_shared<const std::vector<Target>>(std::move(blocks));
    std::atomic<size_t> fetched = 0;
    scan_records(step_, selection, arrays_.fields(), [&](const BlockMatches& block) {
      const size_t first = placed->in(block.block).data() - entries.data();
      arrays_.store(block.tile, first);
      fetched += block.tile.size();
    });
    if (fetched == entries.size()) return;
    fail(RIFFLE_DAMAGED, "step ", step_.entry().id.step,
         " gave other records when it was read again; run 'riffle verify'");
  }

  StepReader& step_;
  const CatalogEntry* entry_;
  Selection selection_;
  Column by_;
  Key flip_;  // between a key and its rank_key
  uint64_t left_;
  std::optional<Entry> given_;  // the last
  FieldArrays arrays_;          // the further ones hold the entries and the order
};

}  // namespace

std::unique_ptr<RowStream> ranked_rows(StepReader& step, Selection selection, FieldList fields,
                                       Column by, RowOrder order, uint64_t limit) {
  return std::make_unique<RankedRows>(step, std::move(selection), std::move(fields), std::move(by),
                                      order, limit);
}

}  // namespace riffle
