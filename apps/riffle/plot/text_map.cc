#include "apps/riffle/plot/text_map.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "apps/riffle/plot/colour_scale.h"
#include "apps/riffle/plot/markup.h"
#include "apps/terminal/quantities.h"
#include "formats/base/error.h"
#include "formats/base/utf8.h"

namespace riffle::plot {
namespace {

constexpr size_t kMostRows = 24;
constexpr size_t kFewestColumns = 10;
constexpr std::string_view kShades = ".:-=+*#%@";
constexpr std::string_view kSignedShades = "Oo-.+*#";
constexpr char kNotFinite = '?';

// Even bins get the same number of characters each, if there is room for all.
size_t length_for(const BinnedAxis& axis, size_t most) {
  return most - most % axis.cells_within(most);
}

size_t cell_of(const Tick& tick, size_t cells) {
  return static_cast<size_t>(std::clamp(tick.position * cells + 1e-6, 0.0, cells - 1.0));
}

std::string in_ascii(const Tick& tick) {
  std::string text = tick.label;
  if (!tick.exponent.empty()) text.replace(text.size() - 2, 2, "1e" + tick.exponent);
  constexpr std::string_view kMinus = "−";
  for (size_t at = 0; (at = text.find(kMinus)) != std::string::npos;) {
    text.replace(at, kMinus.size(), "-");
  }
  return text;
}

std::vector<std::string> row_labels(const BinnedAxis& y) {
  std::vector<std::string> labels(length_for(y, kMostRows));
  size_t width = 0;
  for (const Tick& tick : y.axis.ticks) {
    std::string& label = labels[cell_of(tick, labels.size())];
    if (label.empty()) label = in_ascii(tick);
    width = std::max(width, label.size());
  }
  for (std::string& label : labels) {
    label = concat(std::string(2 + width - label.size(), ' '), label, label.empty() ? " |" : " +");
  }
  return labels;
}

// Each shade that occurs, with the amounts that it stands for.
std::string legend(std::span<const Extent> extents, std::string_view shades, size_t columns) {
  const auto text = [](double amount) {
    const bool is_count = amount == std::floor(amount) && std::abs(amount) < 1e6;
    return terminal::format_significant(amount, is_count ? 6 : 3);
  };
  std::string lines;
  std::string line;
  for (size_t level = 0; level < shades.size(); ++level) {
    if (extents[level].empty()) continue;
    const std::string low = text(extents[level].low);
    const std::string high = text(extents[level].high);
    const std::string entry =
        concat("  [", shades[level], "] ", low, low == high ? "" : " to " + high);
    if (!line.empty() && line.size() + entry.size() > columns)
      lines += std::exchange(line, "") + '\n';
    line += entry;
  }
  return lines + line + '\n';
}

}  // namespace

TextMap::TextMap(const BinnedAxis& x, const BinnedAxis& y, std::string amount, size_t columns)
    : x_(x.axis),
      y_title_(y.axis.title),
      amount_(std::move(amount)),
      row_labels_(row_labels(y)),
      indent_(row_labels_[0].size()),
      columns_(std::max(columns, indent_ + kFewestColumns + 1)),
      width_(length_for(x, columns_ - indent_ - 1)),
      raster_(x, width_, y, row_labels_.size()) {
  if (raster_.most_in_cell() > 1) amount_.insert(0, "mean ");
  amount_[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(amount_[0])));
}

std::string TextMap::x_axis() const {
  std::string rule = concat(std::string(indent_ - 1, ' '), '\'', std::string(width_, '-'));
  std::string labels;
  std::vector<Tick> ticks = x_.ticks;
  std::ranges::sort(ticks, {}, &Tick::position);
  for (const Tick& tick : ticks) {
    const std::string label = in_ascii(tick);
    if (label.size() > columns_) continue;
    const size_t at = indent_ + cell_of(tick, width_);
    const size_t start = std::min(at - std::min(at, label.size() / 2), columns_ - label.size());
    if (!labels.empty() && start < labels.size() + 2) continue;
    rule[at] = '+';
    labels.resize(start, ' ');
    labels += label;
  }
  const std::string title = shorten(x_.title, width_ - 1);
  return concat(rule, '\n', labels, '\n',
                std::string(indent_ + (width_ - characters_in(title)) / 2, ' '), title, '\n');
}

std::string TextMap::draw(int64_t step, const Cells& cells, std::vector<std::string> notes) const {
  Extent extent;
  extent.include(cells);
  const ColourScale scale = ColourScale::fitted("", extent);
  const std::string_view shades = scale.diverges ? kSignedShades : kShades;
  std::vector<Extent> extents(shades.size());
  const auto shade_of = [&](double amount) {
    if (!std::isfinite(amount)) return kNotFinite;
    if (amount == 0) return ' ';
    const int level = scale.level_of(amount, static_cast<int>(shades.size()));
    extents[level].include(amount);
    return shades[level];
  };

  std::string text = concat("step ", step, '\n');
  if (extent.empty() && !extent.has_non_finite) {
    notes.insert(notes.begin(), "Every bin is empty.");
  } else {
    text += concat("  ", shorten(y_title_, columns_ - 3), '\n');
    for (size_t row = row_labels_.size(); row-- > 0;) {
      std::string line = row_labels_[row];
      for (const std::vector<double>& column : cells) line += shade_of(column[row]);
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    text += concat(x_axis(), "  ", shorten(amount_, columns_ - 4), ":\n",
                   legend(extents, shades, columns_));
    if (extent.has_non_finite) notes.push_back(concat('[', kNotFinite, "] is infinite or NaN."));
    notes.push_back(raster_.note());
  }
  for (const std::string& line : wrap(notes, columns_ - 2)) text += concat("  ", line, '\n');
  return text;
}

}  // namespace riffle::plot
