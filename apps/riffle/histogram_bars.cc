#include "apps/riffle/histogram_bars.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "apps/riffle/console.h"
#include "apps/terminal/quantities.h"
#include "formats/export/output_stream.h"

namespace riffle::cli {
namespace {

using terminal::format_amount;

// At least four digits, and enough to tell neighbouring edges apart.
int digits_for(std::span<const double> edges) {
  constexpr int kMostDigits = 17;
  int digits = 4;
  const auto look_alike = [&digits](double low, double high) {
    return low != high &&
           terminal::format_significant(low, digits) == terminal::format_significant(high, digits);
  };
  while (digits < kMostDigits && std::ranges::adjacent_find(edges, look_alike) != edges.end()) {
    ++digits;
  }
  return digits;
}

// Any amount above 0 leaves a mark, so that a tail shows.
std::string bar(double amount, double most, size_t room) {
  if (!(amount > 0)) return "";
  const double share = amount < most ? amount / most : 1;
  const auto length = static_cast<size_t>(std::lround(share * static_cast<double>(room)));
  return length == 0 ? "." : std::string(length, '#');
}

class BarChart {
 public:
  BarChart(std::vector<double> edges, const std::string& amount_title, size_t columns)
      : edges_(std::move(edges)),
        digits_(digits_for(edges_)),
        titles_{"from", "to", amount_title},
        columns_(columns) {
    amounts_.reserve(edges_.size() - 1);
  }

  void add(const BinBatch& bins) {
    for (size_t row = 0; row < bins.counts.count; ++row) amounts_.push_back(bins.amount(row));
  }

  // Draws the bins that were added since the last call.
  void draw(const BinBatch& unbinned, std::span<const char* const> names,
            exporting::OutputStream& out) {
    TextRows footer;
    for (size_t i = 0; i < names.size(); ++i) {
      const double amount = unbinned.amount(i);
      if (amount != 0) footer.push_back({"", names[i], format_amount(amount)});
    }
    Aligner aligner("rrrl");
    aligner.make_room_for(titles_);
    for (const TextRow& row : footer) aligner.make_room_for(row);
    double most = 0;
    for (size_t bin = 0; bin < amounts_.size(); ++bin) {
      aligner.make_room_for(row_of(bin));
      if (std::isfinite(amounts_[bin])) most = std::max(most, amounts_[bin]);
    }

    const std::string heading = aligner.line(titles_);
    const size_t used = heading.size() + 2;
    out.write(heading);
    for (size_t bin = 0; bin < amounts_.size(); ++bin) {
      TextRow row = row_of(bin);
      row.push_back(bar(amounts_[bin], most, std::max(columns_, used + 10) - used));
      out.write(aligner.line(row));
    }
    for (const TextRow& row : footer) out.write(aligner.line(row));
    amounts_.clear();
  }

 private:
  TextRow row_of(size_t bin) const {
    return {terminal::format_significant(edges_[bin], digits_),
            terminal::format_significant(edges_[bin + 1], digits_), format_amount(amounts_[bin])};
  }

  std::vector<double> edges_;
  int digits_;
  TextRow titles_;
  size_t columns_;
  std::vector<double> amounts_;
};

}  // namespace

void print_histogram_bars(HistogramRows& histogram, const std::optional<std::string>& weight,
                          size_t columns) {
  const api::Field field = histogram.field(0);
  const std::string subject =
      printable(field.unit.empty() ? field.name : concat(field.name, " (", field.unit, ')'));
  BarChart chart(histogram.all_edges(0), weight ? "sum of " + printable(*weight) : "records",
                 columns);

  auto out = exporting::OutputStream::standard_output();
  const char* separator = "";
  histogram.for_each_batch([&](const BinBatch& batch) {
    if (!batch.ends_step()) return chart.add(batch);
    out.write(concat(std::exchange(separator, "\n"), "step ", *batch.steps, ": ", subject, '\n'));
    chart.draw(batch, histogram.unbinned(), out);
  });
  out.flush();
}

}  // namespace riffle::cli
