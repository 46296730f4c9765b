#include "formats/export/step_writer.h"

#include <algorithm>
#include <utility>

#include "formats/base/strided.h"

namespace riffle::exporting {
namespace {

constexpr size_t kMostHeldBytes = size_t{16} << 20;

// Negative numbers keep their bits, whatever the sign of the wider type.
void append_widened(riffle_type type, const void* values, size_t count, std::string& out) {
  visit_numeric(type, [&]<typename T>(T) {
    for (const T value : std::span(static_cast<const T*>(values), count)) {
      const auto wide = static_cast<int64_t>(+value);
      out.append(reinterpret_cast<const char*>(&wide), sizeof wide);
    }
  });
}

}  // namespace

StepWriter::StepWriter(std::vector<Column> columns)
    : columns_(std::move(columns)),
      step_column_(find_column(columns_, "step")),
      time_column_(find_column(columns_, "time")) {
  if (step_column_ == columns_.size()) {
    fail(RIFFLE_INVALID_ARGUMENT, "an HDF5 file needs rows that have a step");
  }
}

void StepWriter::add_dataset(size_t column, riffle_type type, size_t offset) {
  datasets_.push_back({column, type, offset, {}});
  row_bytes_ += type_size(type);
}

void StepWriter::write(std::span<const void* const> arrays, size_t rows) {
  const auto* numbers = static_cast<const int64_t*>(arrays[step_column_]);
  const size_t most_rows = std::max<size_t>(kMostHeldBytes / row_bytes_, 1);
  for (size_t first = 0, end = 0; first < rows; first = end) {
    if (step_ && numbers[first] < step_->number) {
      fail(RIFFLE_INTERNAL_ERROR, "step ", numbers[first], " came after step ", step_->number);
    }
    if (step_ && numbers[first] > step_->number) finish_step();
    if (!step_) {
      step_ = Step{numbers[first], std::nullopt, 0};
      if (time_column_ < columns_.size()) {
        step_->time = static_cast<const double*>(arrays[time_column_])[first];
      }
    }
    if (held_rows_ == most_rows) store(/*is_last=*/false);
    const size_t limit = std::min<size_t>(rows, first + most_rows - held_rows_);
    while (end < limit && numbers[end] == numbers[first]) ++end;
    hold(arrays, first, end - first);
  }
}

void StepWriter::hold(std::span<const void* const> arrays, size_t first, size_t count) {
  for (auto& [column, type, offset, held] : datasets_) {
    const size_t size = type_size(columns_[column].type);
    const char* values = static_cast<const char*>(arrays[column]) + first * size;
    if (size == type_size(type)) {
      held.append(values, count * size);
    } else if (is_integer(columns_[column].type)) {
      append_widened(columns_[column].type, values, count, held);
    } else {
      const size_t start = held.size(), word = type_size(type);
      held.resize(start + count * word);
      const StridedValues part{reinterpret_cast<const uint8_t*>(values) + offset,
                               static_cast<ptrdiff_t>(size), std::min(word, size - offset)};
      part.copy(count, reinterpret_cast<uint8_t*>(&held[start]), word);
    }
  }
  held_rows_ += count;
  step_->rows += count;
}

void StepWriter::store(bool is_last) {
  if (open_.empty()) open_ = begin_step(*step_, /*grows=*/!is_last);
  for (size_t i = 0; i < datasets_.size(); ++i) {
    output().write(open_[i], step_->rows - held_rows_, held_rows_, datasets_[i].held.data());
    datasets_[i].held.clear();
    if (is_last) output().close_dataset(open_[i]);
  }
  held_rows_ = 0;
}

void StepWriter::finish_step() {
  if (!step_) return;
  store(/*is_last=*/true);
  open_.clear();
  end_step(*step_);
  step_.reset();
}

}  // namespace riffle::exporting
