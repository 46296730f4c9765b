// Holds some fields of a bounded number of records, and puts them in order without moving them.
#pragma once

#include "query/rows/field_arrays.h"
#include "query/rows/row_stream.h"
#include "query/scan/scan.h"

namespace riffle {

class RowWindow {
 public:
  // Takes Execution::window. Rows can be put in key order only if the key is among the fields.
  RowWindow(StepReader& step, FieldList fields);

  const FieldList& fields() const { return arrays_.fields(); }
  // In rows; it is several blocks at least.
  size_t capacity() const { return arrays_.capacity(); }
  // What a row takes.
  size_t row_size() const { return arrays_.row_size(); }

  // The matches of a plan whose rows all fit, in its order.
  RowBatch read_stored(const ScanPlanner& planner, const ReadPlan& plan);

  // Empties it, for rows that are to be sorted.
  void reset(RowOrder order);
  // Adds the matches of a plan. Returns false, and holds only some, if they do not all fit.
  bool load(const ScanPlanner& planner, const ReadPlan& plan);
  // Equal keys stay in the order of the plans. Call it once after loading.
  RowBatch sort();

 private:
  // Where a block's matches went.
  struct Segment {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void store(const BlockMatches& block, size_t first);
  // Each record's key and number, at the record's position; and the same in the order of the plans.
  // Sorting goes back into the first, and leaves the order in the second.
  uint8_t* placed() const { return arrays_.extra(0); }
  uint8_t* listed() const { return arrays_.extra(1); }

  StepReader& step_;
  FieldArrays arrays_;
  bool is_descending_ = false;
  std::atomic<size_t> taken_ = 0;  // threads take room as they come
  size_t count_ = 0;
  KeyRange bounds_;  // of the pairs' keys
  std::vector<Segment> segments_;
};

}  // namespace riffle
