#include "apps/riffle/report/spectrum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "apps/riffle/plot/markup.h"
#include "apps/terminal/quantities.h"

namespace riffle::report {
namespace {

using namespace plot;

constexpr size_t kBins = 96;
constexpr size_t kFewestBinsOnASide = 8;
constexpr size_t kGapBins = 2;  // empty, between the parts and at both ends
// Bins turn logarithmic when most keys are within this share of the largest.
constexpr double kCrowded = 0.05;

struct Interval {
  double low = 0;
  double high = 0;

  std::string text() const { return concat(low, ':', high); }
  double decades() const {
    return std::abs(std::log10(std::abs(high)) - std::log10(std::abs(low)));
  }
};

// A stretch of the axis with one scale.
struct Part {
  Interval keys;
  size_t first_bin;
  size_t bins;
  Axis axis;
};

class Binner {
 public:
  // Its counts are sums of `weight`, unless that is empty.
  Binner(const api::Dataset& dataset, const History& history, std::string weight)
      : dataset_(dataset), history_(history), weight_(std::move(weight)) {
    visit_numeric(history.key.type, [this]<typename Key>(Key) {
      largest_ = static_cast<double>(std::numeric_limits<Key>::max());
      smallest_ = std::is_integral_v<Key> ? 1 : std::numeric_limits<Key>::denorm_min();
    });
  }

  Spectrum measure() && {
    const auto negative =
        is_unsigned(history_.key.type) ? std::nullopt : extent({-largest_ - 1, -smallest_});
    const auto positive = extent({smallest_, largest_});
    const uint64_t finite = count({-largest_ - 1, largest_});
    spectrum_.zeros = count({0, 0});
    spectrum_.not_finite = history_.total(&StepFacts::records) - finite;
    if (finite == 0) return std::move(spectrum_);

    Interval all;
    if (negative || (positive && spectrum_.zeros == 0))
      all.low = (negative ? negative : positive)->low;
    if (positive || (negative && spectrum_.zeros == 0))
      all.high = (positive ? positive : negative)->high;
    const double near = kCrowded * std::max(-all.low, all.high);
    spectrum_.counts.resize(history_.steps.size());
    if (count({-near, near}) - spectrum_.zeros > (finite - spectrum_.zeros) / 2) {
      bin_by_ratio(negative, positive);
    } else {
      bin_evenly(all);
    }
    append_gap();
    join_axes();
    return std::move(spectrum_);
  }

 private:
  api::Query keys_in(Interval keys) const {
    api::Query query(dataset_);
    query.fields(std::array{history_.key.name});
    api::check(riffle_query_bounds(query.get(), RIFFLE_F64, &keys.low, &keys.high));
    return query;
  }

  uint64_t count(Interval keys) const { return keys_in(keys).count(); }

  // The lowest and highest key within an interval, over all steps.
  std::optional<Interval> extent(Interval within) const {
    std::vector<double> ends;
    for (const bool lowest : {true, false}) {
      api::Cursor cursor = keys_in(within).top(1, lowest);
      while (const size_t rows = cursor.next()) {
        visit_numeric(history_.key.type, [&]<typename Key>(Key) {
          ends.insert(ends.end(), cursor.column<Key>(0), cursor.column<Key>(0) + rows);
        });
      }
    }
    if (ends.empty()) return std::nullopt;
    return Interval{std::ranges::min(ends), std::ranges::max(ends)};
  }

  api::Values histogram(api::Query query, Interval keys, size_t bins, bool log = false) const {
    api::Options options;
    options.set("range", keys.text()).set("bins", concat(bins)).set("log", log ? "true" : "false");
    if (!weight_.empty()) options.set("weight", weight_);
    return query.histogram(options);
  }

  // `counts` holds the same number of bins for each step, step after step.
  void append(const std::vector<double>& counts) {
    const size_t bins = counts.size() / spectrum_.counts.size();
    for (size_t i = 0; i < counts.size(); ++i) spectrum_.counts[i / bins].push_back(counts[i]);
  }

  void append_gap() { append(std::vector<double>(kGapBins * spectrum_.counts.size())); }

  void start_part(Interval keys, size_t bins, Axis axis) {
    append_gap();
    parts_.push_back({keys, spectrum_.counts[0].size(), bins, std::move(axis)});
  }

  void bin_evenly(Interval keys) {
    const bool whole = is_integer(history_.key.type);
    const double magnitude = std::max(-keys.low, keys.high);
    // Edges must differ as doubles, and also once they are rounded to the key's type.
    const double narrowest = std::max(magnitude * (history_.key.type == RIFFLE_F32 ? 1e-4 : 1e-12),
                                      whole ? 0 : smallest_ * kBins * 4);
    if (keys.high - keys.low <= narrowest) {
      const double margin = keys.low != keys.high ? narrowest
                            : magnitude == 0      ? 1
                                                  : std::max(magnitude / 10, narrowest);
      const double limit = whole ? std::numeric_limits<double>::max() : largest_;
      const double step = whole ? std::ceil(margin) : margin;
      keys = {std::max(keys.low - step, -limit), std::min(keys.high + step, limit)};
    }
    size_t bins = kBins;
    double width = keys.high / kBins - keys.low / kBins;
    if (whole) {
      // Unless every bin spans the same number of integers, a flat spectrum looks jagged.
      const double integers = keys.high - keys.low + 1;
      const double slack = std::max(0.5, magnitude * 1e-15);
      width = std::ceil((integers + 2 * slack - 1) / kBins);
      bins = static_cast<size_t>(std::ceil((integers + 2 * slack - 1) / width));
      keys = {keys.low - slack, keys.low - slack + width * bins};
    }
    start_part(keys, bins, linear_axis("", keys.low, keys.high, whole));
    append(histogram(api::Query(dataset_), keys, bins).numbers<double>("counts"));
    spectrum_.binning = concat("Bins are ", terminal::format_significant(width, 3), " wide.");
  }

  // At least a decade, so that a power of ten is there to label. Takes and gives magnitudes.
  Interval widened(Interval keys) const {
    if (is_integer(history_.key.type)) keys = {keys.low * (1 - 1e-15), keys.high * (1 + 1e-15)};
    if (keys.decades() >= 1) return keys;
    return keys.high > 10 ? Interval{keys.high / 10, keys.high} : Interval{keys.low, keys.low * 10};
  }

  void bin_by_ratio(std::optional<Interval> negative, std::optional<Interval> positive) {
    if (positive) positive = widened(*positive);
    if (negative) {
      const Interval mirrored = widened({-negative->high, -negative->low});
      negative = {-mirrored.high, -mirrored.low};
    }
    const double decades =
        (negative ? negative->decades() : 0) + (positive ? positive->decades() : 0);
    const auto start_side = [&](Interval keys) {
      const double share = keys.decades() / decades;
      const size_t bins = std::max<size_t>(std::lround(kBins * share), kFewestBinsOnASide);
      start_part(keys, bins,
                 log_axis("", keys.low, keys.high, std::max(2, static_cast<int>(12 * share))));
      return bins;
    };
    if (negative) append_negative_bins(*negative, start_side(*negative));
    if (spectrum_.zeros > 0) {
      start_part({0, 0}, 1, {"", [](double) { return 0.5; }, {{0.5, "0"}}});
      append(histogram(keys_in({0, 0}), {0, 1}, 1).numbers<double>("counts"));
    }
    if (positive) {
      const size_t bins = start_side(*positive);
      append(histogram(api::Query(dataset_), *positive, bins, true).numbers<double>("counts"));
    }
    spectrum_.binning = concat("Bins are logarithmic, about ",
                               terminal::format_significant(kBins / decades, 2), " a decade.");
  }

  // The API's logarithmic bins are for positive keys, so these are counted an edge at a time.
  void append_negative_bins(Interval keys, size_t bins) {
    const auto below = [this](double edge) {
      return histogram(api::Query(dataset_), {edge, 1}, 1).numbers<double>("below");
    };
    std::vector<double> before = below(keys.low);
    for (size_t bin = 1; bin <= bins; ++bin) {
      const double power = std::lerp(std::log(-keys.low), std::log(-keys.high), 1.0 * bin / bins);
      std::vector<double> after = below(bin == bins ? 0 : -std::exp(power));
      std::ranges::transform(after, before, before.begin(), std::minus());
      append(before);
      before = std::move(after);
    }
  }

  void join_axes() {
    const auto bins = static_cast<double>(spectrum_.counts[0].size());
    const auto overall = [bins](const Part& part, double position) {
      return (part.first_bin + std::clamp(position, 0.0, 1.0) * part.bins) / bins;
    };
    Axis& axis = spectrum_.axis;
    const api::Field& key = history_.key;
    axis.title =
        shorten(key.name, 24) + (key.unit.empty() ? "" : " [" + shorten(key.unit, 16) + "]");
    for (const Part& part : parts_) {
      for (Tick tick : part.axis.ticks) {
        tick.position = overall(part, tick.position);
        axis.ticks.insert(tick.label == "0" ? axis.ticks.begin() : axis.ticks.end(), tick);
      }
    }
    axis.place = [parts = parts_, overall](double value) {
      for (const Part& part : parts) {
        if (value < part.keys.low) return overall(part, 0);
        if (value <= part.keys.high) return overall(part, part.axis.place(value));
      }
      return overall(parts.back(), 1);
    };
  }

  const api::Dataset& dataset_;
  const History& history_;
  std::string weight_;
  double largest_ = 0;   // finite value of the key's type
  double smallest_ = 0;  // above 0
  std::vector<Part> parts_;
  Spectrum spectrum_;
};

}  // namespace

Spectrum measure_spectrum(const api::Dataset& dataset, const History& history) {
  if (history.total(&StepFacts::records) == 0) return {};
  Spectrum spectrum = Binner(dataset, history, "").measure();
  if (!history.weight.empty())
    spectrum.weights = Binner(dataset, history, history.weight).measure().counts;
  return spectrum;
}

}  // namespace riffle::report
