// Holds some fields of a bounded number of records, and puts them in order without moving them.
#pragma once

#include "query/rows/field_arrays.h"

namespace riffle {

// What a window holds of each record.
struct WindowShape {
  FieldList fields;
  size_t by =
      0;  // the numeric field that orders them; they can be sorted only if it is among those
  bool descending = false;
  const CatalogEntry* step = nullptr;  // null if they come from several, which each row then names
};

class RowWindow {
 public:
  // One of the arrays that make up the rows.
  struct Array {
    uint8_t* first;
    size_t size;  // of an element
  };

  RowWindow(Dataset& dataset, size_t memory, WindowShape shape);

  const FieldList& fields() const { return arrays_.fields(); }
  // In rows. Beyond it there is room for one more block, by which a plan may exceed its limit.
  size_t capacity() const { return capacity_; }
  size_t room() const { return capacity_ - std::min<size_t>(taken_, capacity_); }
  // What a row takes.
  size_t row_size() const { return arrays_.row_size(); }

  // The matches of a plan of at most capacity() rows, in its order. The window must be empty.
  RowBatch read_stored(const ScanPlanner& planner, const ReadPlan& plan);

  // Each adds rows to those to be sorted: the matches of a plan of at most room() rows, or that
  // many rows of the window's one step.
  void load(const ScanPlanner& planner, const ReadPlan& plan);
  void load(const RowBatch& rows);
  // Equal keys stay in the order in which they came. The window then counts as empty.
  RowBatch sort();

  // ---- For one who fills the arrays itself, and says which of their rows are to be sorted. ----
  std::vector<Array> arrays() const;
  // It ascends in the order of the rows.
  Key sort_key(size_t row) const;
  // Adds rows that are in the arrays already, and in order.
  void list(size_t first, size_t count);

 private:
  // Where a block's matches went.
  struct Segment {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void store(const BlockMatches& block, size_t first);
  KeyRange make_pairs(size_t first, size_t count);
  void list_pairs(size_t first, size_t count, KeyRange keys);
  // Each record's key and number, at the record's position; and the same in the order in which they
  // came. Sorting goes back into the first, and leaves the order in the second.
  uint8_t* placed() const { return arrays_.extra(0); }
  uint8_t* listed() const { return arrays_.extra(1); }
  const CatalogEntry** steps() const {
    return reinterpret_cast<const CatalogEntry**>(arrays_.extra(2));
  }

  Dataset& dataset_;
  size_t by_;
  const Field& field_;
  bool is_descending_;
  const CatalogEntry* step_;
  FieldArrays arrays_;
  size_t capacity_;
  std::atomic<size_t> taken_ = 0;  // threads take room as they come
  size_t count_ = 0;
  KeyRange bounds_ = KeyRange::none();  // of the pairs' keys
  std::vector<Segment> segments_;
};

}  // namespace riffle
