#include "query/ids/id_join.h"

#include <algorithm>
#include <numeric>

#include "query/ids/id_scan.h"
#include "query/scan/matching_runs.h"

namespace riffle {
namespace {

// An ID in a list and in an IdSet.
constexpr size_t kMemoryPerJoinedId = 32;
constexpr size_t kLeastChunk = 2 * kKiB;

// Numbers the rows of some runs, with gaps where blocks are short or belong to other runs.
class Places {
 public:
  explicit Places(MatchingRuns runs) {
    while (!runs.done()) {
      for (const RunRef& run : runs.next()) {
        stride_ = std::max<size_t>(stride_, divide_up(run->block_rows, 8) * 8);
        firsts_.resize(std::max<size_t>(firsts_.size(), run.id.log + 2));
        uint64_t& blocks = firsts_[run.id.log + 1];
        blocks = std::max(blocks, run->first_block + run->block_count());
      }
    }
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  }

  uint64_t count() const { return firsts_.back() * stride_; }
  size_t stride() const { return stride_; }
  // Of its first row, which is a multiple of 8.
  std::optional<uint64_t> of(Target block) const {
    if (block.log + size_t{1} >= firsts_.size()) return std::nullopt;
    const uint64_t number = firsts_[block.log] + block.number;
    return number < firsts_[block.log + 1] ? std::optional(number * stride_) : std::nullopt;
  }

 private:
  size_t stride_ = 8;
  std::vector<uint64_t> firsts_{0};  // for each log, the blocks of those before it
};

// A bit for each place, in a file.
class MarkedRecords final : public RecordSet {
 public:
  // List i has the marked places from i * `span` on, which is a multiple of 8.
  MarkedRecords(Places places, const SpilledLists& marked, uint64_t span)
      : places_(std::move(places)) {
    Buffer bits;
    for (uint64_t first = 0; first < places_.count(); first += span) {
      bits.assign(std::min(span, places_.count() - first) / 8, 0);
      marked.for_each_chunk(first / span, [&](std::span<const uint64_t> some) {
        for (const uint64_t place : some) bits[(place - first) / 8] |= 1 << place % 8;
      });
      file_.append(bits);
    }
  }

  void test(const TileRows& rows, uint8_t* mask) const override {
    std::array<uint8_t, kMostBlockRows / 8> bits{};
    if (const auto first = places_.of(rows.block)) {
      file_.read(*first / 8, std::span(bits).first(places_.stride() / 8));
    }
    for (size_t i = 0; i < rows.count; ++i) {
      const size_t row = rows.tile.row_in_block(rows.first + i);
      mask[i] = bits[row / 8] >> row % 8 & 1;
    }
  }

 private:
  Places places_;
  TemporaryFile file_;
};

}  // namespace

// A quarter of the memory buffers one set of lists at a time, and half holds the threads' portions.
IdJoin::IdJoin(const Dataset& dataset, uint64_t ids, size_t memory)
    : dataset_(dataset),
      buffer_memory_(memory / 4),
      portion_(divide_up(memory / 2 / dataset.memory().threads, kMemoryPerJoinedId)),
      ids_(std::make_unique<SpilledLists>(
          std::min(ids * 4 / 3 / portion_ + 1, divide_up(buffer_memory_, kLeastChunk)),
          buffer_memory_)) {}

// Another hash than that of an IdSet, whose slots would otherwise crowd together.
size_t IdJoin::part_of(uint64_t id) const { return (mix_bits(~id) >> 32) * ids_->size() >> 32; }

void IdJoin::add(std::span<const uint64_t> ids) {
  for (const uint64_t id : ids) ids_->add(part_of(id), id);
}

void IdJoin::for_each_portion(size_t part, FunctionRef<void(std::vector<uint64_t>&)> visit) const {
  std::vector<uint64_t> ids;
  ids.reserve(portion_);
  ids_->for_each_chunk(part, [&](std::span<const uint64_t> chunk) {
    if (ids.size() + chunk.size() > portion_) {
      // An ID with very many records must not come in portion after portion.
      drop_repeats(ids);
      if (ids.size() > portion_ / 2) {
        visit(ids);
        ids.clear();
      }
    }
    ids.insert(ids.end(), chunk.begin(), chunk.end());
  });
  if (!ids.empty()) visit(ids);
}

void IdJoin::finish(bool is_worth_thinning) {
  ids_->finish();
  if (!is_worth_thinning) return;
  auto distinct = std::make_unique<SpilledLists>(ids_->size(), buffer_memory_);
  std::mutex mutex;
  dataset_.for_each_task(ids_->size(), [&](size_t part, size_t) {
    for_each_portion(part, [&](std::vector<uint64_t>& ids) {
      drop_repeats(ids);
      const std::lock_guard lock(mutex);
      for (const uint64_t id : ids) distinct->add(part, id);
    });
  });
  distinct->finish();
  ids_ = std::move(distinct);
}

std::shared_ptr<const RecordSet> IdJoin::records_in(StepReader& step,
                                                    const Selection& among) const {
  Places places(MatchingRuns(step, among));
  SpilledLists records(ids_->size(), buffer_memory_);
  scan_ids(step, among, [&](const BlockMatches& block, std::span<const uint64_t> ids) {
    const std::optional<uint64_t> first = places.of(block.block);
    for (size_t row = 0; first && row < ids.size(); ++row) {
      const size_t part = part_of(ids[row]);
      records.add(part, ids[row]);
      records.add(part, *first + block.tile.row_in_block(row));
    }
    return true;
  });
  records.finish();

  const uint64_t span = std::bit_floor(buffer_memory_) * 8;
  SpilledLists marked(places.count() / span + 1, buffer_memory_);
  std::mutex mutex;
  dataset_.for_each_task(ids_->size(), [&](size_t part, size_t) {
    for_each_portion(part, [&](std::vector<uint64_t>& ids) {
      const IdSet set(ids);
      std::vector<uint64_t> found;
      records.for_each_chunk(part, [&](std::span<const uint64_t> pairs) {
        found.clear();
        for (size_t i = 0; i < pairs.size(); i += 2) {
          if (set.may_hold(pairs[i]) && set.find(pairs[i]) != IdSet::kAbsent)
            found.push_back(pairs[i + 1]);
        }
        const std::lock_guard lock(mutex);
        for (const uint64_t place : found) marked.add(place >> std::countr_zero(span), place);
      });
    });
  });
  marked.finish();
  return std::make_shared<MarkedRecords>(std::move(places), marked, span);
}

}  // namespace riffle
