#include "apps/riffle/plot/picture.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/riffle/plot/chart.h"
#include "apps/riffle/plot/markup.h"
#include "apps/riffle/plot/style.h"
#include "formats/base/error.h"
#include "formats/base/utf8.h"

namespace riffle::plot {
namespace {

// A map has no more cells than pixels, which keeps its file small and every cell visible.
constexpr Chart::Size kSpectra = {760, 460};
constexpr Chart::Size kLoneMap = {760, 570};
constexpr Chart::Size kPanel = {440, 320};
constexpr size_t kMostSpectrumCells = 2048;
constexpr size_t kMostLoneMapCells = 512;
constexpr size_t kMostPanelCells = 256;

constexpr size_t kMostLegendLines = 8;
constexpr size_t kLongestNote = 400;
constexpr double kMargin = 10;
constexpr double kHeadingHeight = 24;
constexpr double kLineHeight = 16;

Raster raster_for(std::span<const BinnedAxis> axes, size_t steps) {
  if (axes.size() == 1) return {axes[0], axes[0].cells_within(kMostSpectrumCells)};
  const size_t most = steps > 1 ? kMostPanelCells : kMostLoneMapCells;
  return {axes[0], axes[0].cells_within(most), axes[1], axes[1].cells_within(most)};
}

// A title too long for its axis is given in full in the caption.
Axis fitted(Axis axis, double pixels, std::vector<std::string>& notes) {
  const auto room = static_cast<size_t>((pixels - 70) / kCharacterWidth);
  if (characters_in(axis.title) <= room) return axis;
  const std::string whole = std::exchange(axis.title, shorten(axis.title, room - 1));
  notes.push_back(concat("In full: ", whole, '.'));
  return axis;
}

// It leaves some room beyond the amounts, so that no line runs along the frame.
Axis amount_axis(const std::string& title, const Extent& extent) {
  const auto scaled = [](double value, double factor) {
    return std::isnormal(value * factor) ? value * factor : value;
  };
  if (extent.empty()) return linear_axis(title, 0, 1, true);
  if (extent.low > 0 && spans_decades(extent.low, extent.high)) {
    return log_axis(title, scaled(extent.low, 0.6), scaled(extent.high, 2));
  }
  const bool whole = extent.low == std::floor(extent.low) && extent.high == std::floor(extent.high);
  return linear_axis(title, scaled(std::min(extent.low, 0.0), 1.08),
                     scaled(std::max(extent.high, 0.0), 1.08), whole);
}

Extent extent_of(const Cells& cells) {
  Extent extent;
  extent.include(cells);
  return extent;
}

std::string step_label(int64_t step, bool is_blank) {
  return concat("step ", step, is_blank ? " (nothing to draw)" : "");
}

std::string moved(double x, double y, const std::string& attributes, const std::string& markup) {
  return concat("<g ", attributes, " transform='translate(", point(x, y), ")'>\n", markup,
                "</g>\n");
}

}  // namespace

Picture::Picture(std::span<const BinnedAxis> axes, std::string amount, size_t steps)
    : axes_(axes), amount_(std::move(amount)), raster_(raster_for(axes, steps)) {}

void Picture::add_step(int64_t step, Cells cells) {
  extent_.include(cells);
  steps_.push_back(step);
  cells_.push_back(std::move(cells));
}

Picture::Drawing Picture::spectra(std::vector<std::string>& notes) const {
  Axis x = fitted(axes_[0].axis, kSpectra.width, notes);
  Chart chart(kSpectra, std::move(x),
              fitted(amount_axis(amount_, extent_), kSpectra.height, notes));
  std::vector<Series> lines;
  std::string blank_steps;
  for (size_t i = 0; i < steps_.size(); ++i) {
    std::vector<double> amounts;
    for (const std::vector<double>& column : cells_[i]) {
      amounts.push_back(std::isfinite(column[0]) && column[0] != 0 ? column[0] : std::nan(""));
    }
    const bool is_blank = extent_of(cells_[i]).empty();
    if (is_blank) blank_steps += concat(blank_steps.empty() ? "" : ", ", steps_[i]);
    lines.push_back({step_label(steps_[i], is_blank), line_colour(i, steps_.size())});
    chart.outline(lines.back(), amounts);
  }
  if (extent_.has_non_finite) notes.emplace_back("Sums that are infinite or NaN are not drawn.");
  const bool has_legend = lines.size() <= kMostLegendLines;
  if (!has_legend && !blank_steps.empty() && !extent_.empty()) {
    notes.push_back(concat("Steps with nothing to draw: ", blank_steps, '.'));
  }

  std::vector<std::string> colours(lines.size());
  std::ranges::transform(lines, colours.begin(), &Series::colour);
  const Key key = has_legend ? chart.legend(lines) : chart.colour_bar(step_axis(steps_), colours);
  return {chart.svg() + moved(kSpectra.width, 0, "id='key'", key.markup),
          kSpectra.width + key.width, kSpectra.height};
}

// All panels share one colour scale, so that steps can be compared.
Picture::Drawing Picture::maps(std::vector<std::string>& notes) const {
  const size_t count = steps_.size();
  const Chart::Size size = count > 1 ? kPanel : kLoneMap;
  const size_t across = count <= 1 ? 1 : count == 2 || count == 4 ? 2 : 3;
  const double height = kHeadingHeight + size.height;
  Axis x = fitted(axes_[0].axis, size.width, notes);
  const Chart blank(size, std::move(x), fitted(axes_[1].axis, size.height, notes));
  const ColourScale scale = ColourScale::fitted(amount_, extent_);

  Drawing drawing{count == 0 ? blank.svg() : "", across * size.width, height};
  for (size_t i = 0; i < count; ++i) {
    Chart chart = blank;
    chart.cells(cells_[i], scale);
    const Extent own = extent_of(cells_[i]);
    const size_t row = i / across;
    drawing.markup += moved(
        (i % across) * size.width, row * height + kHeadingHeight, "class='panel'",
        chart.heading(step_label(steps_[i], own.empty() && !own.has_non_finite)) + chart.svg());
    drawing.height = (row + 1) * height;
  }
  if (extent_.has_non_finite) notes.emplace_back("Sums that are infinite or NaN are magenta.");
  if (extent_.empty()) return drawing;

  notes.emplace_back("Empty bins are white.");
  std::vector<std::string> colours(ColourScale::kLevels);
  for (int level = 0; level < ColourScale::kLevels; ++level) colours[level] = scale.colour(level);
  const Key key = blank.colour_bar(fitted(scale.axis, size.height, notes), colours);
  drawing.markup += moved(drawing.width, kHeadingHeight, "id='key'", key.markup);
  drawing.width += key.width;
  return drawing;
}

std::string Picture::svg(std::vector<std::string> notes) const {
  notes.push_back(raster_.note());
  if (extent_.empty() && !extent_.has_non_finite) notes.emplace_back("Every bin is empty.");
  const Drawing drawing = axes_.size() == 1 ? spectra(notes) : maps(notes);
  for (std::string& note : notes) note = shorten(note, kLongestNote);

  std::string caption;
  double bottom = drawing.height + 4;
  const auto room = static_cast<size_t>((drawing.width - 2 * kMargin) / kCharacterWidth);
  for (const std::string& line : wrap(notes, room)) {
    caption += text_at(kMargin, bottom += kLineHeight, "start", escape(line)) + '\n';
  }
  const double width = std::ceil(drawing.width + 2 * kMargin);
  const double height = std::ceil(bottom + 2 * kMargin);
  std::string subject = axes_[0].axis.title;
  if (axes_.size() > 1) subject += " and " + axes_[1].axis.title;
  return concat(
      "<?xml version='1.0' encoding='UTF-8'?>\n<svg xmlns='http://www.w3.org/2000/svg' role='img' ",
      "width='", width, "' height='", height, "' viewBox='0 0 ", point(width, height),
      "' font-family='Helvetica, Arial, Liberation Sans, sans-serif'>\n",
      element("title", "Histogram of " + subject), "\n<style>", kChartStyle,
      "</style>\n<rect width='100%' height='100%' fill='#fff'/>\n",
      moved(kMargin, kMargin, "id='picture'",
            concat(drawing.markup, "<g id='caption'>\n", caption, "</g>\n")),
      "</svg>\n");
}

}  // namespace riffle::plot
