#include "query/rows/cursor.h"

#include "query/rows/transposer.h"

namespace riffle {
namespace {

constexpr size_t kCacheLine = 64;
// Enough work to be worth handing to another thread.
constexpr size_t kBytesInTask = 128 * kKiB;

std::vector<Column> columns_of(const Execution& execution) {
  std::vector<Column> columns = execution.query().columns;
  if (!columns.empty()) return columns;
  const Schema& schema = execution.schema();
  columns.reserve(1 + schema.fields().size());
  columns.push_back(Column::of_step());
  for (size_t i = 0; i < schema.fields().size(); ++i)
    columns.push_back(Column::of_field(schema, i));
  return columns;
}

// The arrays of a batch, in one buffer.
class ColumnArrays {
 public:
  ColumnArrays(Dataset& dataset, std::span<const Column> columns)
      : row_size_(row_size_of(columns)),
        memory_(dataset.buffers(),
                std::max(dataset.memory().columns, padding_of(columns) + row_size_)),
        capacity_((memory_.bytes().size() - padding_of(columns)) / row_size_) {
    arrays_.reserve(columns.size());
    uint8_t* next = memory_.bytes().data();
    for (const Column& column : columns) {
      arrays_.push_back(next);
      // An odd number of lines keeps the arrays from competing for the same sets of the cache.
      next += (divide_up(capacity_ * type_size(column.type), kCacheLine) | 1) * kCacheLine;
    }
  }

  size_t row_size() const { return row_size_; }
  size_t capacity() const { return capacity_; }
  std::span<uint8_t* const> arrays() const { return arrays_; }

 private:
  static size_t padding_of(std::span<const Column> columns) {
    return 2 * kCacheLine * columns.size();
  }
  static size_t row_size_of(std::span<const Column> columns) {
    size_t size = 0;
    for (const Column& column : columns) size += type_size(column.type);
    return size;
  }

  size_t row_size_;
  BufferPool::Loan memory_;
  size_t capacity_;
  std::vector<uint8_t*> arrays_;
};

class RecordCursor final : public Cursor {
 public:
  RecordCursor(Execution& execution, std::unique_ptr<RowStream> rows)
      : execution_(execution),
        rows_(std::move(rows)),
        columns_(columns_of(execution)),
        batch_(execution.dataset(), columns_),
        transposer_(execution.schema().record_size(), columns_, batch_.arrays()),
        left_(execution.query().limit) {}

  Schema schema() const override {
    Schema result;
    for (const Column& column : columns_) column.describe(execution_.schema(), result);
    return result;
  }

  size_t next() override {
    if (left_ > 0 && waiting_.size() == 0) waiting_ = rows_->next();
    const size_t count = std::min<uint64_t>({left_, waiting_.size(), batch_.capacity()});
    if (count == 0) {
      // The next query can use its memory, even if this cursor stays open.
      rows_.reset();
      left_ = 0;
      return 0;
    }
    const size_t task_rows = divide_up(kBytesInTask, batch_.row_size() * kCacheLine) * kCacheLine;
    execution_.dataset().workers().for_each(divide_up(count, task_rows), [&](size_t task) {
      const size_t first = task * task_rows;
      transposer_.copy(waiting_.slice(first, std::min(task_rows, count - first)), first);
    });
    waiting_ = waiting_.slice(count, waiting_.size() - count);
    left_ -= count;
    execution_.rows += count;
    return count;
  }

  const void* column(size_t index) const override { return batch_.arrays()[index]; }

 private:
  Execution& execution_;
  std::unique_ptr<RowStream> rows_;
  std::vector<Column> columns_;
  ColumnArrays batch_;
  Transposer transposer_;
  uint64_t left_;  // before the limit
  RowBatch waiting_;
};

}  // namespace

std::unique_ptr<Cursor> record_cursor(Execution& execution, std::unique_ptr<RowStream> rows) {
  return std::make_unique<RecordCursor>(execution, std::move(rows));
}

}  // namespace riffle
