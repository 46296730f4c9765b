// Holds a bounded number of records, and puts them in order without moving them.
#pragma once

#include "query/rows/row_stream.h"
#include "query/scan/scan.h"

namespace riffle {

class RowWindow {
 public:
  // Takes ReaderMemory::window.
  explicit RowWindow(StepReader& step);

  // In rows; it is several blocks at least.
  size_t capacity() const { return capacity_; }

  // Empties it, for rows that are to come out in this order.
  void reset(RowOrder order);
  // Adds the matches of a plan. Returns false, and holds only some, if they do not all fit.
  bool load(const Selection& selection, const ReadPlan& plan);
  // Equal keys stay in the order of the plans. Call it once after loading.
  RowBatch finish();

 private:
  // Where a block's matches went. Threads take room as they come.
  struct Segment {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void store(const BlockMatches& block);

  StepReader& step_;
  const CatalogEntry* entry_;
  size_t record_size_;
  size_t pair_size_;
  BufferPool::Loan memory_;
  size_t capacity_;
  // `placed_` has each record's key and number at the record's position, and `listed_` the same in
  // the order of the plans. Sorting goes back into `placed_`, and leaves the order in `listed_`.
  uint8_t* placed_;
  uint8_t* listed_;
  uint8_t* records_;
  RowOrder order_ = RowOrder::as_stored;
  std::atomic<size_t> taken_ = 0;
  size_t count_ = 0;
  KeyRange bounds_;  // of the pairs' keys
  std::vector<Segment> segments_;
};

}  // namespace riffle
