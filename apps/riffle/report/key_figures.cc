#include <algorithm>
#include <cmath>
#include <functional>

#include "apps/riffle/plot/chart.h"
#include "apps/riffle/plot/markup.h"
#include "apps/riffle/report/figures.h"
#include "apps/terminal/quantities.h"

namespace riffle::report {
namespace {

using namespace plot;
using terminal::counted;
using terminal::format_count;

constexpr size_t kMostSpectra = 6;
constexpr size_t kMostHeatColumns = 200;

// Evenly spread over the steps that have something to draw, the first and last among them.
std::vector<size_t> steps_to_draw(const Spectrum& spectrum) {
  std::vector<size_t> filled;
  for (size_t index = 0; index < spectrum.counts.size(); ++index) {
    if (std::ranges::max(spectrum.counts[index]) > 0) filled.push_back(index);
  }
  if (filled.size() <= kMostSpectra) return filled;
  std::vector<size_t> chosen(kMostSpectra);
  for (size_t i = 0; i < kMostSpectra; ++i) {
    chosen[i] = filled[std::lround(i * (filled.size() - 1.0) / (kMostSpectra - 1))];
  }
  return chosen;
}

bool can_be_drawn(double amount) { return std::isnormal(amount) && amount > 0; }

void draw_steps(const History& history, const std::vector<size_t>& chosen,
                const std::vector<std::vector<double>>& amounts, Chart& chart) {
  for (size_t i = 0; i < chosen.size(); ++i) {
    std::vector<double> bins = amounts[chosen[i]];
    std::ranges::replace_if(bins, std::not_fn(can_be_drawn), kMissing);
    chart.outline({concat("step ", history.step_numbers[chosen[i]]), line_colour(i, chosen.size())},
                  bins);
  }
}

std::string weighted_figure(const History& history, const Spectrum& spectrum) {
  if (spectrum.weights.empty()) return "";
  const std::vector<size_t> chosen = steps_to_draw(spectrum);
  std::vector<double> sums;
  uint64_t left_out = 0;
  for (const size_t index : chosen) {
    for (const double sum : spectrum.weights[index]) {
      if (can_be_drawn(sum)) sums.push_back(sum);
      if (!can_be_drawn(sum) && sum != 0) ++left_out;
    }
  }
  if (sums.empty()) return "";
  // At least a decade, so that a power of ten is there to label.
  const auto [least, most] = std::ranges::minmax(sums);
  const double high = 2 * std::min(most, std::numeric_limits<double>::max() / 2);
  const std::string weight = shorten(history.weight, 24);
  const std::string& unit =
      std::ranges::find(history.fields, history.weight, &api::Field::name)->unit;
  const std::string title =
      concat("sum of ", weight, unit.empty() ? "" : " [" + shorten(unit, 16) + "]");
  Chart chart(Chart::kFull, spectrum.axis, log_axis(title, std::min(0.6 * least, high / 10), high));
  draw_steps(history, chosen, spectrum.weights, chart);
  return chart.figure(
      "weighted", concat("Spectrum of ", shorten(history.key.name, 60), ", weighted by ", weight),
      concat("The same bins and steps.", left_out == 0
                                             ? ""
                                             : concat(" Negative, infinite or NaN, and not drawn: ",
                                                      counted(left_out, "sum"), '.')));
}

std::string spectrum_figure(const History& history, const Spectrum& spectrum) {
  const std::vector<size_t> chosen = steps_to_draw(spectrum);
  double most = 5;
  for (const size_t index : chosen) most = std::max(most, std::ranges::max(spectrum.counts[index]));
  Chart chart(Chart::kFull, spectrum.axis, log_axis("records in a bin", 0.6, 2 * most));
  draw_steps(history, chosen, spectrum.counts, chart);
  std::string note = spectrum.binning;
  if (chosen.size() < history.steps.size()) {
    note += concat(" It shows ", chosen.size(), " of ", counted(history.steps.size(), "step"), '.');
  }
  const std::string of_all = " of " + counted(history.total(&StepFacts::records), "key");
  if (spectrum.zeros > 0) note += concat(" Exactly 0: ", format_count(spectrum.zeros), of_all, '.');
  if (spectrum.not_finite > 0) {
    note +=
        concat(" Infinite or NaN, and not drawn: ", format_count(spectrum.not_finite), of_all, '.');
  }
  return chart.figure("spectrum", "Spectrum of " + shorten(history.key.name, 60), note);
}

std::string heat_figure(const History& history, const Spectrum& spectrum) {
  const size_t steps = spectrum.counts.size();
  const size_t columns = std::min(steps, kMostHeatColumns);
  std::vector cells(columns, std::vector<double>(spectrum.counts[0].size()));
  for (size_t column = 0; column < columns; ++column) {
    const size_t first = column * steps / columns;
    const size_t end = (column + 1) * steps / columns;
    for (size_t step = first; step < end; ++step) {
      for (size_t bin = 0; bin < cells[column].size(); ++bin) {
        cells[column][bin] += spectrum.counts[step][bin] / (end - first);
      }
    }
  }
  Chart chart(Chart::kHalf, step_axis(history.step_numbers), spectrum.axis);
  chart.heat("records in a bin", cells);
  return chart.figure("evolution", "Spectrum over the steps",
                      concat("The same bins; colour is logarithmic, and empty bins are white.",
                             columns < steps ? " Neighbouring steps are averaged." : ""));
}

std::string cuts_figure(const History& history, const Spectrum& spectrum) {
  Chart chart(Chart::kHalf, step_axis(history.step_numbers), spectrum.axis);
  chart.line({"lowest and highest key", "#8a93a0", Stroke::kDashed},
             history.each(&StepFacts::key_min));
  chart.line({"", "#8a93a0", Stroke::kDashed}, history.each(&StepFacts::key_max));
  const size_t cuts = history.shares - 1;
  for (size_t cut = 0; cut < cuts; ++cut) {
    const char* label = cuts == 1         ? "cut"
                        : cut == 0        ? "low cut"
                        : cut + 1 == cuts ? "high cut"
                                          : "";
    chart.line({label, line_colour(cut, cuts)},
               history.each([cut](const StepFacts& facts) { return facts.cuts[cut]; }));
  }
  chart.line({"hot threshold", "#d55e00", Stroke::kDashed},
             history.each(&StepFacts::hot_threshold));

  std::string note = "A cut is the key at which one owner's range ends, in a step's last table.";
  if (cuts == 0) note = "One owner holds every key, so there are no cuts.";
  if (history.most_ranks > history.shares) {
    note += concat(" Of up to ", format_count(history.most_ranks - 1), " cuts, the ", cuts,
                   " drawn divide the owners evenly.");
  }
  return chart.figure("cuts", "How the cuts moved", note);
}

}  // namespace

std::string key_figures(const History& history, const Spectrum& spectrum) {
  if (spectrum.counts.empty()) return plot::element("p", "No record has a finite key.");
  return spectrum_figure(history, spectrum) + weighted_figure(history, spectrum) +
         heat_figure(history, spectrum) + cuts_figure(history, spectrum);
}

}  // namespace riffle::report
