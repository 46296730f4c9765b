// IDs are taken in batches, lowest first. A batch's records are gathered from every step and then
// sorted. It has as many IDs as let those fit in memory, or else so many more that the reading
// which that spares pays for a temporary file.
#include "query/track/track.h"

#include <algorithm>

#include "query/ids/ever.h"
#include "query/ids/id_scan.h"
#include "query/rows/sorted_rows.h"
#include "query/scan/planner.h"

namespace riffle {
namespace {

// The IDs of a shard in the field's order, as extract_ids gives them. Counts those it cannot hold.
std::vector<uint64_t> ids_to_find(Execution& execution, riffle_type type, const void* values,
                                  size_t count) {
  const uint64_t sign = type == RIFFLE_I64 ? kSignBit<uint64_t> : 0;
  std::vector<uint64_t> ids(count);
  for (size_t i = 0; i < count; ++i) {
    ids[i] = load<uint64_t>(static_cast<const uint8_t*>(values) + i * sizeof(uint64_t)) ^ sign;
  }
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  const Shard shard = execution.query().shard;
  const size_t end = shard.start(shard.index + 1, ids.size(), 0);
  size_t kept = 0;
  visit_numeric(execution.schema().id_field()->type, [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) {
      for (size_t i = shard.start(shard.index, ids.size(), 0); i < end; ++i) {
        const uint64_t bits = ids[i] ^ sign;
        if (sign != 0 ? std::in_range<T>(static_cast<int64_t>(bits)) : std::in_range<T>(bits)) {
          ids[kept++] = static_cast<BitsOf<T>>(bits);
        } else {
          ++execution.ids_not_found;
        }
      }
    }
  });
  ids.resize(kept);
  return ids;
}

// Some IDs, as a test of records: exact if their set fits the memory, and otherwise a filter.
class WantedIds {
 public:
  // In a list, a set, and sorted by fingerprint.
  static size_t most_exact(size_t memory) { return memory / 64; }
  // A filter has 8 bits for each.
  static size_t most(size_t memory) { return std::bit_floor(memory); }

  WantedIds(std::span<const uint64_t> ids, size_t memory) {
    if (ids.size() <= most_exact(memory)) {
      list_ = std::make_shared<const IdList>(std::vector(ids.begin(), ids.end()));
    } else {
      const size_t bytes = std::min(most(memory), std::bit_ceil(4 * ids.size()));
      filter_ = std::make_shared<const IdFilter>(ids, bytes / sizeof(uint64_t));
    }
  }

  bool is_exact() const { return list_ != nullptr; }

  Selection among(StepReader& step, const Selection& selection) const {
    if (list_) return selection_with_ids(step, selection, list_);
    step.execution().note_way(step.entry().id.step, "scan", [] {
      return std::string(
          "with so many IDs, one pass costs less than the ID index does for batch after batch");
    });
    return selection_with_ids(step, selection, filter_);
  }

 private:
  std::shared_ptr<const IdList> list_;
  std::shared_ptr<const IdFilter> filter_;
};

WindowShape shape_of_tracks(const Execution& execution) {
  WindowShape shape{execution.query().fields(), *execution.schema().id};
  add_field(shape.fields, shape.by);
  return shape;
}

class TrackStream final : public RowStream {
 public:
  // Three quarters of the window hold rows, and the rest a batch's IDs.
  TrackStream(Execution& execution, std::vector<uint64_t> ids)
      : execution_(execution),
        steps_(execution.query().steps),
        id_(*execution.schema().id_field()),
        sign_(is_unsigned(id_.type) ? 0 : uint64_t{1} << (8 * id_.size() - 1)),
        id_memory_(execution.window() / 4 / std::max<size_t>(execution.evers(), 1)),
        sorted_(execution, execution.window() / 4 * 3, shape_of_tracks(execution)),
        ids_(std::move(ids)),
        left_(ids_),
        rows_per_id_(std::max<size_t>(steps_.size(), 1)) {}

  RowBatch next() override {
    for (;;) {
      if (batch_.empty()) {
        if (left_.empty()) return {};
        gather();
      }
      if (waiting_.size() == 0) waiting_ = sorted_.next();
      const RowBatch rows = take_wanted();
      // The counters are then final even if a limit ends the query with these rows.
      if (waiting_.size() == 0 && sorted_.empty()) {
        end_batch();
      } else if (rows.size() >= execution_.query().limit - execution_.rows) {
        has_row_.resize(std::min(place_ + 1, batch_.size()));
        batch_ = batch_.first(has_row_.size());
        left_ = {};
        end_batch();
      }
      if (rows.size() > 0) return rows;
    }
  }

 private:
  size_t ids_in_batch() {
    // Writing a row to a temporary file and merging it, against reading one of its bytes.
    constexpr double kTemporaryCost = 8;
    const uint64_t wanted = execution_.query().limit - execution_.rows;
    // Below this, a batch costs about as much as one ID, so a small limit need not make it smaller.
    const uint64_t useful =
        std::min<uint64_t>(left_.size(), std::max<uint64_t>(wanted / rows_per_id_, 256));
    const size_t exact = WantedIds::most_exact(id_memory_);
    const size_t few = std::clamp<size_t>(sorted_.window().capacity() / 8 * 7 / rows_per_id_, 1,
                                          std::min(useful, exact));
    const auto step = few == useful || steps_.empty()
                          ? nullptr
                          : StepReader::open(execution_, *std::ranges::max_element(
                                                             steps_, {}, &CatalogEntry::records));
    if (!step) return few;

    // The temporary file stays within about the size of a step.
    const PlanChoice choice = execution_.dataset().plan();
    const size_t many =
        std::min({useful, step->entry().records / std::max<uint64_t>(rows_per_id_, steps_.size()),
                  choice == PlanChoice::index ? exact : WantedIds::most(id_memory_)});
    const auto cost_of_each = [&](size_t ids) {
      const Selection among = Selection::matching(*step, execution_.query().keys, nullptr);
      const IdCosts costs =
          id_costs(*step, among, {static_cast<uint32_t>(*execution_.schema().id)}, ids);
      const bool must_scan = ids > exact || choice == PlanChoice::scan;
      return (must_scan ? costs.by_scan : std::min(costs.by_index, costs.by_scan)) /
             static_cast<double>(ids);
    };
    const double spilling = kTemporaryCost * static_cast<double>(sorted_.window().row_size());
    const bool pays = many > few && cost_of_each(many) + spilling < cost_of_each(few);
    return pays && TemporaryFile::can_be_made() ? many : few;
  }

  void gather() {
    batch_ = left_.first(ids_in_batch());
    left_ = left_.subspan(batch_.size());
    has_row_.assign(batch_.size(), false);
    place_ = 0;
    rows_in_batch_ = 0;
    const WantedIds wanted(batch_, id_memory_);
    is_exact_ = wanted.is_exact();
    if (execution_.evers() > 0) {
      execution_.settler =
          ever_settler(execution_, is_exact_ ? std::optional(batch_) : std::nullopt);
    }
    for (const CatalogEntry& entry : steps_) {
      const auto step = StepReader::open(execution_, entry);
      if (step == nullptr) continue;
      ScanPlanner planner = plan_scan(*step, wanted.among(*step, Selection::unsharded(*step)),
                                      sorted_.window().fields());
      sorted_.add(planner);
    }
  }

  // Returns whether the ID is one of the batch's. They are asked about in order.
  bool count_row(uint64_t id, const CatalogEntry* step) {
    while (place_ < batch_.size() && (batch_[place_] ^ sign_) < (id ^ sign_)) ++place_;
    if (place_ == batch_.size() || batch_[place_] != id) return false;
    if (!has_row_[place_]) {
      has_row_[place_] = true;
      has_repeated_ = false;
    } else if (step == latest_step_ && !std::exchange(has_repeated_, true)) {
      ++execution_.ids_repeated;
    }
    latest_step_ = step;
    ++rows_in_batch_;
    return true;
  }

  // Takes some of the waiting rows, and leaves out those that only the filter took for wanted.
  RowBatch take_wanted() {
    constexpr size_t kMostCopied = 16384;
    const RowBatch rows =
        waiting_.slice(0, is_exact_ ? waiting_.size() : std::min(waiting_.size(), kMostCopied));
    waiting_ = waiting_.slice(rows.size(), waiting_.size() - rows.size());
    order_.clear();
    row_steps_.clear();
    for (size_t row = 0; row < rows.size(); ++row) {
      const uint8_t* value = rows.value(*execution_.schema().id, row);
      const uint64_t id =
          id_.size() == sizeof(uint64_t) ? load<uint64_t>(value) : load<uint32_t>(value);
      if (!count_row(id, rows.steps[row]) || is_exact_) continue;
      order_.push_back(rows.order[rows.first + row]);
      row_steps_.push_back(rows.steps[row]);
    }
    return is_exact_ ? rows : RowBatch{rows.fields, order_.data(), 0, order_.size(), row_steps_};
  }

  // Looks again for the IDs that got no row, without the range and the where-expression. Most that
  // exist turn up in the first step, and are not looked for in the others.
  uint64_t count_filtered_out() {
    std::vector<uint64_t> unseen;
    for (size_t i = 0; i < batch_.size(); ++i) {
      if (!has_row_[i]) unseen.push_back(batch_[i]);
    }
    const size_t without_row = unseen.size();
    for (const CatalogEntry& entry : steps_) {
      if (unseen.empty()) break;
      const auto step = StepReader::open(execution_, entry);
      if (step == nullptr) continue;
      std::vector<bool> exists(unseen.size());
      scan_ids(*step, WantedIds(unseen, id_memory_).among(*step, {}),
               [&](const BlockMatches&, std::span<const uint64_t> ids) {
                 for (const uint64_t id : ids) {
                   const auto found = std::ranges::lower_bound(
                       unseen, id ^ sign_, {}, [this](uint64_t other) { return other ^ sign_; });
                   if (found != unseen.end() && *found == id) exists[found - unseen.begin()] = true;
                 }
                 return true;
               });
      size_t kept = 0;
      for (size_t i = 0; i < unseen.size(); ++i) {
        if (!exists[i]) unseen[kept++] = unseen[i];
      }
      unseen.resize(kept);
    }
    return without_row - unseen.size();
  }

  void end_batch() {
    if (execution_.condition() || execution_.query().keys != KeyRange())
      execution_.ids_filtered_out += count_filtered_out();
    execution_.ids_not_found +=
        static_cast<uint64_t>(std::count(has_row_.begin(), has_row_.end(), false));
    // IDs that had no rows say little about the next.
    rows_per_id_ = std::max(divide_up(rows_in_batch_, batch_.size()), divide_up(rows_per_id_, 2));
    batch_ = {};
  }

  Execution& execution_;
  std::span<const CatalogEntry> steps_;
  const Field& id_;
  uint64_t sign_;  // flipping it orders IDs as their field does
  size_t id_memory_;
  SortedRows sorted_;
  std::vector<uint64_t> ids_;
  std::span<const uint64_t> left_;  // after the batch
  uint64_t rows_per_id_;            // a guess, from the batch before

  // The batch, and how far its sorted rows have come.
  std::span<const uint64_t> batch_;
  bool is_exact_ = true;
  std::vector<bool> has_row_;
  size_t place_ = 0;
  const CatalogEntry* latest_step_ = nullptr;
  bool has_repeated_ = false;
  uint64_t rows_in_batch_ = 0;
  RowBatch waiting_;

  // The rows handed on, if they are not all of those.
  std::vector<uint32_t> order_;
  std::vector<const CatalogEntry*> row_steps_;
};

}  // namespace

std::unique_ptr<RowStream> track_rows(Execution& execution, riffle_type id_type, const void* ids,
                                      size_t count) {
  if (!execution.schema().id) {
    fail(RIFFLE_INVALID_ARGUMENT, execution.dataset().directory().path(),
         " has no id field; write it with the option id, or find records with a where-expression");
  }
  if (id_type != RIFFLE_I64 && id_type != RIFFLE_U64) {
    fail(RIFFLE_INVALID_ARGUMENT, "the IDs' type must be RIFFLE_I64 or RIFFLE_U64");
  }
  return std::make_unique<TrackStream>(execution, ids_to_find(execution, id_type, ids, count));
}

}  // namespace riffle
