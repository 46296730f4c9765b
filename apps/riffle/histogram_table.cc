#include "apps/riffle/histogram_table.h"

#include <algorithm>

#include "apps/riffle/console.h"
#include "apps/terminal/quantities.h"

namespace riffle::cli {
namespace {

// The columns low and high of each axis. With several axes the library gives only a bin's number.
class BinEnds {
 public:
  explicit BinEnds(HistogramRows& histogram) : ends_(2 * histogram.axis_count()) {
    if (histogram.axis_count() == 1) return;
    for (size_t i = 0; i < histogram.axis_count(); ++i) edges_.push_back(histogram.all_edges(i));
  }

  // Appends them for some rows of a batch. They last until the next call.
  void add_to(std::vector<const void*>& arrays, const BinBatch& batch, size_t first, size_t rows) {
    if (edges_.empty()) {
      arrays.insert(arrays.end(), {batch.lows + first, batch.highs + first});
      return;
    }
    for (std::vector<double>& column : ends_) {
      column.resize(rows);
      arrays.push_back(column.data());
    }
    for (size_t row = 0; row < rows; ++row) {
      size_t rest = batch.first_bin + first + row;
      for (size_t axis = edges_.size(); axis-- > 0;) {
        const size_t bins = edges_[axis].size() - 1;
        ends_[2 * axis][row] = edges_[axis][rest % bins];
        ends_[2 * axis + 1][row] = edges_[axis][rest % bins + 1];
        rest /= bins;
      }
    }
  }

 private:
  std::vector<std::vector<double>> edges_;
  std::vector<std::vector<double>> ends_;
};

std::vector<exporting::Column> columns_of(const HistogramRows& histogram) {
  std::vector<exporting::Column> columns = {{"step", RIFFLE_I64, ""}};
  for (size_t axis = 0; axis < histogram.axis_count(); ++axis) {
    const api::Field field = histogram.field(axis);
    for (const char* end : {"low", "high"}) {
      columns.push_back(
          histogram.axis_count() == 1
              ? exporting::Column{end, RIFFLE_F64, ""}
              : exporting::Column{concat(end, '(', field.name, ')'), RIFFLE_F64, field.unit});
    }
  }
  columns.push_back({"count", histogram.count_type(), ""});
  return columns;
}

void tell_of_unbinned(std::span<const char* const> names, std::span<const double> totals) {
  std::string amounts;
  for (size_t i = 0; i < totals.size(); ++i) {
    if (totals[i] == 0) continue;
    amounts +=
        concat(amounts.empty() ? "" : ", ", terminal::format_amount(totals[i]), ' ', names[i]);
  }
  if (!amounts.empty()) tell(concat("in no bin: ", amounts, "; --json gives these for each step"));
}

}  // namespace

void write_histogram_table(HistogramRows& histogram, const Question& question) {
  constexpr size_t kMostRows = size_t{1} << 15;  // bounds the memory of BinEnds
  const auto table = question.open_output(columns_of(histogram));
  BinEnds ends(histogram);
  std::vector<double> unbinned(histogram.unbinned().size());
  histogram.for_each_batch([&](const BinBatch& batch) {
    if (batch.ends_step()) {
      for (size_t i = 0; i < unbinned.size(); ++i) unbinned[i] += batch.amount(i);
      return;
    }
    for (size_t first = 0; first < batch.counts.count; first += kMostRows) {
      const size_t rows = std::min(kMostRows, batch.counts.count - first);
      std::vector<const void*> arrays = {batch.steps + first};
      ends.add_to(arrays, batch, first, rows);
      arrays.push_back(batch.counts.part(first, rows).data);
      table->write(arrays, rows);
    }
  });
  table->finish();
  tell_of_unbinned(histogram.unbinned(), unbinned);
}

}  // namespace riffle::cli
