// One step's row of riffle_query_moments, by the meaning of its columns.
#pragma once

#include <limits>

#include "apps/handles/handles.h"

namespace riffle::cli {

// A view of the cursor's current row. The library gives each step a batch of its own.
class MomentRow {
 public:
  MomentRow(const api::Cursor& cursor, size_t field_count)
      : cursor_(cursor), columns_(cursor.fields()), field_count_(field_count) {}

  size_t field_count() const { return field_count_; }
  api::Field field(size_t i) const {
    constexpr std::string_view kStart = "min(";
    const auto& [name, type, unit] = columns_[first_of(i)];
    return {name.substr(kStart.size(), name.size() - kStart.size() - 1), type, unit};
  }

  int64_t step() const { return *cursor_.column<int64_t>(0); }
  uint64_t count() const { return *cursor_.column<uint64_t>(1); }
  double weight() const { return *cursor_.column<double>(2); }
  // These two have the field's type, or are NaN if there is no record.
  api::Value min(size_t i) const { return extreme(first_of(i)); }
  api::Value max(size_t i) const { return extreme(first_of(i) + 1); }
  uint64_t nans(size_t i) const { return *cursor_.column<uint64_t>(first_of(i) + 2); }
  double mean(size_t i) const { return *cursor_.column<double>(first_of(i) + 3); }
  double covariance(size_t i, size_t j) const {
    return *cursor_.column<double>(first_of(field_count_) + i * field_count_ + j);
  }

 private:
  static size_t first_of(size_t field) { return 3 + 4 * field; }

  api::Value extreme(size_t column) const {
    static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    if (count() == 0) return {RIFFLE_F64, &kNone, 1};
    return {columns_[column].type, cursor_.column(column), 1};
  }

  const api::Cursor& cursor_;
  std::vector<api::Field> columns_;
  size_t field_count_;
};

}  // namespace riffle::cli
