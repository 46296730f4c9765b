#include "query/rows/cursor.h"

#include "query/rows/column_arrays.h"
#include "query/scan/column_values.h"

namespace riffle {
namespace {

// Enough work to be worth handing to another thread.
constexpr size_t kBytesInTask = 128 * kKiB;

std::vector<Column> columns_of(Execution& execution) {
  std::vector<Column> columns = execution.query().columns;
  for (Column& column : columns) column = with_exact_type(execution, column);
  if (!columns.empty()) return columns;
  const Schema& schema = execution.schema();
  columns.reserve(1 + schema.fields().size());
  columns.push_back(Column::of_step());
  for (size_t i = 0; i < schema.fields().size(); ++i)
    columns.push_back(Column::of_field(schema, i));
  return columns;
}

std::vector<size_t> sizes_of(std::span<const Column> columns) {
  std::vector<size_t> sizes;
  for (const Column& column : columns) sizes.push_back(type_size(column.type));
  return sizes;
}

// Of a field, the step or the time, to an aligned array.
void copy_input(uint32_t input, const RowBatch& rows, uint8_t* array, size_t size) {
  if (input < Column::kStep) return rows.copy(input, array, size);
  const auto value_in = [input](const CatalogEntry* step) {
    return load<uint64_t>(value_in_step(input, *step).first);
  };
  auto* out = reinterpret_cast<uint64_t*>(array);
  if (rows.steps.size() == 1) {
    std::fill_n(out, rows.size(), value_in(rows.steps[0]));
  } else {
    std::ranges::transform(rows.steps, out, value_in);
  }
}

class RecordCursor final : public Cursor {
 public:
  RecordCursor(Execution& execution, std::unique_ptr<RowStream> rows)
      : execution_(execution),
        rows_(std::move(rows)),
        columns_(columns_of(execution)),
        arrays_(execution.dataset().buffers(), execution.dataset().memory().columns,
                sizes_of(columns_)),
        left_(execution.query().limit) {}

  Schema schema() const override {
    Schema result;
    for (const Column& column : columns_) result.add_column(column.name, column.type, column.unit);
    return result;
  }

  size_t next() override {
    if (left_ > 0 && waiting_.size() == 0) waiting_ = rows_->next();
    const size_t count = std::min<uint64_t>({left_, waiting_.size(), arrays_.capacity()});
    if (count == 0) {
      // The next query can use its memory, even if this cursor stays open.
      rows_.reset();
      batch_ = {};
      left_ = 0;
      return 0;
    }
    batch_ = waiting_.slice(0, count);
    fill_arrays();
    waiting_ = waiting_.slice(count, waiting_.size() - count);
    left_ -= count;
    execution_.rows += count;
    return count;
  }

  const void* column(size_t index) const override {
    return is_in_place(columns_[index]) ? batch_.value(columns_[index].input, 0) : arrays_[index];
  }

 private:
  // Whether the stream has the batch's values as an array already.
  bool is_in_place(const Column& column) const {
    return column.is_field() && batch_.size() > 0 && batch_.order == nullptr;
  }

  void fill_array(size_t index, size_t first, size_t count) {
    const Column& column = columns_[index];
    const size_t size = type_size(column.type);
    const RowBatch rows = batch_.slice(first, count);
    uint8_t* out = arrays_[index] + first * size;
    if (!column.formula) return copy_input(column.input, rows, out, size);
    std::array<uint64_t, Expression::kRowsAtOnce> room;
    const auto source = [&](uint32_t input, size_t from, size_t some) {
      const size_t width = input < Column::kStep ? rows.fields[input].size : sizeof(uint64_t);
      auto* values = reinterpret_cast<uint8_t*>(room.data());
      copy_input(input, rows.slice(from, some), values, width);
      return StridedValues::column(values, width);
    };
    compute(column, source, 0, count, out);
  }

  // Tasks divide the columns laid end to end. A long stretch of one column is gathered faster than
  // short ones of many, since it uses whole cache lines of each run.
  void fill_arrays() {
    std::vector<size_t> copied;
    size_t bytes = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (is_in_place(columns_[i])) continue;
      copied.push_back(i);
      bytes += batch_.size() * type_size(columns_[i].type);
    }
    const size_t rows = batch_.size();
    const size_t tasks = divide_up(bytes, kBytesInTask);
    execution_.dataset().workers().for_each(tasks, [&](size_t task) {
      const size_t end = copied.size() * rows * (task + 1) / tasks;
      for (size_t at = copied.size() * rows * task / tasks; at < end;) {
        const size_t count = std::min(rows - at % rows, end - at);
        fill_array(copied[at / rows], at % rows, count);
        at += count;
      }
    });
  }

  Execution& execution_;
  std::unique_ptr<RowStream> rows_;
  std::vector<Column> columns_;
  ColumnArrays arrays_;
  uint64_t left_;  // before the limit
  RowBatch batch_;
  RowBatch waiting_;
};

}  // namespace

std::unique_ptr<Cursor> record_cursor(Execution& execution, std::unique_ptr<RowStream> rows) {
  return std::make_unique<RecordCursor>(execution, std::move(rows));
}

}  // namespace riffle
