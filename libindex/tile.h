// The records of one block as columns. A field is read and decoded only when it is asked for, and
// only for the rows that are still kept.
#pragma once

#include "libindex/run_reader.h"

namespace riffle {

// It can be opened again and again, and keeps its memory.
class Tile {
 public:
  // `schema` outlives the tile.
  explicit Tile(const Schema& schema) : schema_(&schema), columns_(schema.fields().size()) {}

  // Keeps all rows of a block of records. It reads nothing, and `blocks` stays open meanwhile.
  void open(BlockReader& blocks, size_t block);
  // Reads and checks every field. After this, nothing can fail for damage.
  void load_all();

  // The rows that are kept. The functions below count only those.
  size_t size() const { return size_; }
  // Call it before keep_if.
  void keep(size_t first, size_t count);
  // test(mask) sets a byte for each row: 1 to keep it, or 0.
  void keep_if(FunctionRef<void(uint8_t* mask)> test);

  // Where one of them is among all rows of the block.
  size_t row_in_block(size_t row) {
    if (kept_ == Kept::masked) list_kept();
    return first_ + (kept_ == Kept::all ? row : list_[row]);
  }

  // An aligned array, which is valid until other rows are kept.
  StridedValues values(size_t field);
  // The same, straight to an aligned array of the caller's.
  void copy(size_t field, uint8_t* out);

 private:
  // Which of the span_ rows from first_ on are kept.
  enum class Kept { all, masked, listed };

  // Each stamp says when something was made, by a clock that ticks whenever the kept rows change.
  struct Column {
    Buffer values;
    uint64_t stamp = 0;
  };
  struct Group {
    RecordBlock block;
    uint64_t stamp = 0;
  };

  RecordBlock& opened(size_t group);
  void decode(size_t field, uint8_t* out);
  void list_kept();

  const Schema* schema_;
  BlockReader* blocks_ = nullptr;
  size_t block_ = 0;
  uint64_t opened_at_ = 0;
  uint64_t now_ = 0;
  std::vector<Group> groups_;
  std::vector<Column> columns_;
  Buffer scratch_;

  Kept kept_ = Kept::all;
  size_t first_ = 0;
  size_t span_ = 0;
  size_t size_ = 0;
  Buffer mask_;
  std::vector<uint32_t> list_;  // counted from first_
};

}  // namespace riffle
