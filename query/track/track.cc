// IDs are taken in batches, lowest first. A batch's records are gathered from every step and then
// sorted. If they outgrow the memory, its highest IDs are put off to the next batch. A single ID
// needs no sorting, so its records flow out as they are found, however many there are.
#include "query/track/track.h"

#include <numeric>
#include <utility>

#include "query/ids/ever.h"
#include "query/track/id_search.h"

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
  std::ranges::sort(ids);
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

class TrackStream final : public RowStream {
 public:
  TrackStream(Execution& execution, std::vector<uint64_t> ids)
      : execution_(execution),
        steps_(execution.query().steps),
        fields_(execution.query().fields()),
        row_size_(execution.schema().size_of(fields_)),
        ids_(std::move(ids)),
        left_(ids_) {
    // Half of the window holds rows, a quarter the matches on their way there, and the rest the
    // tables of a batch's IDs.
    constexpr size_t kMostMemory = 2048 * kMiB;
    constexpr size_t kRowOverhead = 2 * (sizeof(uint32_t) + sizeof(void*));
    constexpr size_t kIdMemory = 64;
    const size_t memory = std::min(execution.window(), kMostMemory);
    rows_at_once_ = divide_up(memory / 8, row_size_ + kRowOverhead);
    most_rows_ = 3 * rows_at_once_;
    most_ids_ = memory / 4 / kIdMemory / std::max<size_t>(execution.evers(), 1);
    rows_per_id_ = std::max<size_t>(steps_.size(), 1);
  }

  RowBatch next() override {
    do {
      rows_.clear();
      row_ids_.clear();
      row_steps_.clear();
      if (!set_ && left_.empty()) return {};
      if (!set_) begin_batch();
      gather();
    } while (row_ids_.empty());
    values_.resize(execution_.schema().fields().size());
    const uint8_t* first = rows_.data();
    for (const size_t field : fields_) {
      values_[field] = {first, static_cast<ptrdiff_t>(row_size_),
                        execution_.schema().fields()[field].size()};
      first += values_[field].size;
    }
    return {values_, order_.data(), 0, order_.size(), ordered_steps_};
  }

 private:
  void begin_batch() {
    const uint64_t wanted = execution_.query().limit - execution_.rows;
    const size_t fitting = std::min<uint64_t>(most_rows_, wanted) / rows_per_id_;
    // Below this, a batch costs about as much as one ID, so a small limit need not make it smaller.
    const size_t least = std::clamp<size_t>(most_rows_ / rows_per_id_, 1, 256);
    const size_t count = std::min({left_.size(), most_ids_, std::max(fitting, least)});
    set_.emplace(left_.first(count));
    if (execution_.evers() > 0) execution_.settler = ever_settler(execution_, left_.first(count));
    rows_of_id_.assign(count, 0);
    latest_step_.assign(count, 0);
    repeats_.assign(count, false);
    next_step_ = 0;
  }

  // Reads on until the batch is complete, or its only ID has filled the memory.
  void gather() {
    while (search_ || next_step_ < steps_.size()) {
      if (!search_) {
        auto step = StepReader::open(execution_, steps_[next_step_++]);
        if (step == nullptr) continue;
        Selection selection = Selection::unsharded(*step);
        search_.emplace(std::move(step), std::move(selection), fields_, *set_,
                        left_.first(rows_of_id_.size()));
      }
      const auto id_count = static_cast<uint32_t>(rows_of_id_.size());
      for (const IdMatches& matches : search_->next(rows_at_once_, id_count)) hold(matches);
      if (search_->done()) search_.reset();
      if (row_ids_.size() > most_rows_) put_off_highest_ids();
      if (row_ids_.size() > most_rows_) return sort_rows();
    }
    sort_rows();
    end_batch();
  }

  void hold(const IdMatches& matches) {
    // Growing by doubling would take three times the memory while it copies.
    if (rows_.size() + matches.rows.size() > 64 * kKiB) {
      rows_.reserve((most_rows_ + rows_at_once_) * row_size_ + 64 * kKiB);
    }
    rows_.insert(rows_.end(), matches.rows.begin(), matches.rows.end());
    row_ids_.insert(row_ids_.end(), matches.ids.begin(), matches.ids.end());
    row_steps_.resize(row_ids_.size(), &search_->entry());
    const auto step = static_cast<uint32_t>(next_step_);
    for (const uint32_t id : matches.ids) {
      ++rows_of_id_[id];
      if (std::exchange(latest_step_[id], step) == step) repeats_[id] = true;
    }
  }

  // Keeps the lowest IDs that fill half of the memory, and at least one.
  void put_off_highest_ids() {
    size_t count = 1;
    for (uint64_t rows = rows_of_id_[0]; count < rows_of_id_.size(); ++count) {
      rows += rows_of_id_[count];
      if (rows > most_rows_ / 2) break;
    }
    if (count == rows_of_id_.size()) return;
    rows_of_id_.resize(count);
    size_t kept = 0;
    for (size_t row = 0; row < row_ids_.size(); ++row) {
      if (row_ids_[row] >= count) continue;
      std::copy_n(rows_.data() + row * row_size_, kept < row ? row_size_ : 0,
                  rows_.data() + kept * row_size_);
      row_steps_[kept] = row_steps_[row];
      row_ids_[kept++] = row_ids_[row];
    }
    rows_.resize(kept * row_size_);
    row_steps_.resize(kept);
    row_ids_.resize(kept);
  }

  // A counting sort, which leaves each ID's rows in the order of their steps.
  void sort_rows() {
    std::vector<uint32_t> places(rows_of_id_.size());
    for (const uint32_t id : row_ids_) ++places[id];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), uint32_t{0});
    order_.resize(row_ids_.size());
    ordered_steps_.resize(row_ids_.size());
    for (uint32_t row = 0; row < row_ids_.size(); ++row) {
      const uint32_t place = places[row_ids_[row]]++;
      order_[place] = row;
      ordered_steps_[place] = row_steps_[row];
    }
  }

  // Looks again for the IDs that got no row, without the range and the where-expression. Most that
  // exist turn up in the first step, and are not looked for in the others.
  uint64_t count_filtered_out() {
    const auto id_count = static_cast<uint32_t>(rows_of_id_.size());
    std::vector<uint64_t> unseen;
    for (uint32_t id = 0; id < id_count; ++id) {
      if (rows_of_id_[id] == 0) unseen.push_back(left_[id]);
    }
    const size_t without_row = unseen.size();
    std::vector<bool> exists(id_count);
    for (const CatalogEntry& entry : steps_) {
      if (unseen.empty()) break;
      auto step = StepReader::open(execution_, entry);
      if (step == nullptr) continue;
      for (IdSearch search(std::move(step), Selection(), {}, *set_, unseen); !search.done();) {
        for (const IdMatches& matches : search.next(rows_at_once_, id_count)) {
          for (const uint32_t id : matches.ids) exists[id] = true;
        }
      }
      std::erase_if(unseen, [&](uint64_t id) { return exists[set_->find(id)]; });
    }
    return without_row - unseen.size();
  }

  void end_batch() {
    const Query& query = execution_.query();
    if (execution_.condition() || query.keys != KeyRange())
      execution_.ids_filtered_out += count_filtered_out();
    repeats_.resize(rows_of_id_.size());
    execution_.ids_repeated += static_cast<uint64_t>(std::ranges::count(repeats_, true));
    execution_.ids_not_found += static_cast<uint64_t>(std::ranges::count(rows_of_id_, 0));
    const uint64_t rows = std::accumulate(rows_of_id_.begin(), rows_of_id_.end(), uint64_t{0});
    // One ID with very many records says little about the next.
    if (rows <= most_rows_) rows_per_id_ = divide_up(rows + 1, rows_of_id_.size());
    left_ = left_.subspan(rows_of_id_.size());
    set_.reset();
  }

  Execution& execution_;
  std::span<const CatalogEntry> steps_;
  FieldList fields_;
  size_t row_size_;
  std::vector<uint64_t> ids_;
  std::span<const uint64_t> left_;  // the batch is the first of these
  size_t rows_at_once_;             // that are read before the memory is checked
  size_t most_rows_;
  size_t most_ids_;
  uint64_t rows_per_id_;  // a guess, from the batch before

  // The batch: its IDs, how many rows each has had, and how far the search has come.
  std::optional<IdSet> set_;
  std::vector<uint64_t> rows_of_id_;
  std::vector<uint32_t> latest_step_;  // in which each had a row, counted from 1
  std::vector<bool> repeats_;          // whether it had several in one step
  size_t next_step_ = 0;
  std::optional<IdSearch> search_;

  // The rows held, as they were found and then in order.
  Buffer rows_;
  std::vector<StridedValues> values_;  // in those
  std::vector<uint32_t> row_ids_;
  std::vector<const CatalogEntry*> row_steps_;
  std::vector<uint32_t> order_;
  std::vector<const CatalogEntry*> ordered_steps_;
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
