#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "apps/riffle/plot/chart.h"
#include "apps/riffle/plot/markup.h"
#include "apps/riffle/report/figures.h"
#include "apps/terminal/quantities.h"

namespace riffle::report {
namespace {

using namespace plot;
using terminal::format_bytes;

constexpr const char* kBlue = "#0072b2";
constexpr const char* kLightBlue = "#8fc1e3";
constexpr const char* kOrange = "#d55e00";
constexpr const char* kGrey = "#8a93a0";
constexpr size_t kMostOwnerBars = 1024;

// Passes over NaN.
double highest(const std::vector<double>& values, double at_least) {
  for (const double value : values) at_least = std::fmax(at_least, value);
  return at_least;
}

std::string extremes_figure(const History& history) {
  const std::vector<double> fullest = history.each(&StepFacts::fullest);
  const std::vector<double> emptiest = history.each(&StepFacts::emptiest);
  double low = 0.95;
  for (const double share : emptiest) low = std::fmin(low, share);
  const double high = highest(fullest, 1.05);
  const double margin = (high - low) / 20;
  Chart chart(Chart::kHalf, step_axis(history.step_numbers),
              linear_axis("owner's records ÷ mean", std::max(0.0, low - margin), high + margin));
  chart.line({"emptiest owner", kBlue}, emptiest);
  chart.line({"fullest owner", kOrange}, fullest);
  std::string note = "At 1, all owners hold the same number of records.";
  if (const uint64_t unrouted = history.total(&StepFacts::unrouted_records)) {
    note += concat(" Unrouted, and with no owner: ", terminal::counted(unrouted, "record"),
                   ". Raising the stall option routes more.");
  }
  return chart.figure("balance", "Fullest and emptiest owner", note);
}

std::string owners_figure(const History& history) {
  const std::vector<double>& loads = history.owner_records;
  std::vector<double> bars(std::min(loads.size(), kMostOwnerBars));
  for (size_t owner = 0; owner < loads.size(); ++owner) {
    double& bar = bars[owner * bars.size() / loads.size()];
    bar = std::max(bar, loads[owner]);
  }
  const double mean = std::accumulate(loads.begin(), loads.end(), 0.0) / loads.size();
  Chart chart(Chart::kHalf, linear_axis("owner", -0.5, loads.size() - 0.5, true),
              linear_axis("records", 0, highest(bars, 1) * 1.15, true));
  chart.bars({"records held", kLightBlue}, bars);
  chart.level({"mean", kOrange, Stroke::kDashed}, mean);
  return chart.figure(
      "owners", concat("Owners at step ", history.step_numbers[history.least_balanced]),
      concat("No step is less balanced than this one.",
             bars.size() < loads.size() ? " Of neighbours, the fullest is drawn." : ""));
}

struct ByteLines {
  // Each step's bytes over its divisor.
  ByteLines(const History& history, const std::function<double(const StepFacts&)>& divisor)
      : raw(history.each(
            [&](auto& step) { return step.records * history.record_size / divisor(step); })),
        stored(history.each([&](auto& step) { return step.stored_bytes / divisor(step); })),
        shuffled(history.each([&](auto& step) { return step.shuffled_bytes / divisor(step); })) {}

  double top() const { return highest(raw, highest(stored, highest(shuffled, 1))); }

  Chart chart(const History& history, Axis y) const {
    Chart chart(Chart::kHalf, step_axis(history.step_numbers), std::move(y));
    chart.line({"raw records", kGrey, Stroke::kDashed}, raw);
    chart.line({"stored", kBlue}, stored);
    chart.line({"shuffled", kOrange}, shuffled);
    return chart;
  }

  std::vector<double> raw;
  std::vector<double> stored;
  std::vector<double> shuffled;
};

std::string step_bytes_figure(const History& history) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const int power = std::ilogb(ByteLines(history, [](auto&) { return 1; }).top()) / 10;
  const ByteLines lines(history, [power](auto&) { return std::ldexp(1, 10 * power); });
  std::string note =
      "Shuffled bytes are all those addressed to owners, a rank's own share included.";
  if (!history.id.empty()) {
    note +=
        concat(" Over all steps, the ID index takes ",
               format_bytes(history.total(&StepFacts::id_stored_bytes)), " of those stored and ",
               format_bytes(history.total(&StepFacts::id_shuffled_bytes)), " of those shuffled.");
  }
  return lines
      .chart(history, linear_axis(concat(kUnits.at(power), " a step"), 0, lines.top() * 1.1))
      .figure("bytes", "Bytes a step", note);
}

std::string record_bytes_figure(const History& history) {
  const ByteLines lines(history,
                        [](auto& step) { return step.records > 0 ? step.records : kMissing; });
  // A step with a handful of records is all metadata, and would flatten the others.
  const bool wide = lines.top() > 10.0 * history.record_size;
  const std::string title = "bytes a record";
  return lines
      .chart(history, wide ? log_axis(title, 0.1, lines.top() * 2)
                           : linear_axis(title, 0, lines.top() * 1.1))
      .figure("record-bytes", "Bytes a record",
              concat("A raw record has ", terminal::counted(history.record_size, "byte"),
                     ". Stored bytes include the indexes, after compression."));
}

}  // namespace

std::string balance_figures(const History& history) {
  if (history.owner_records.empty()) return plot::element("p", "No record was routed to an owner.");
  return extremes_figure(history) + owners_figure(history);
}

std::string byte_figures(const History& history) {
  if (history.total(&StepFacts::records) == 0) return plot::element("p", "No step has a record.");
  return step_bytes_figure(history) + record_bytes_figure(history);
}

}  // namespace riffle::report
