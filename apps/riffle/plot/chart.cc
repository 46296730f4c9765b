#include "apps/riffle/plot/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "apps/riffle/plot/markup.h"
#include "apps/terminal/quantities.h"
#include "formats/base/error.h"
#include "formats/base/utf8.h"

namespace riffle::plot {
namespace {

constexpr double kTop = 10;
constexpr double kBottomMargin = 46;
constexpr double kRightMargin = 20;
constexpr size_t kMostMarkedPoints = 40;
constexpr const char* kNotFiniteColour = "#ff00ff";

std::string title_at(double x, double y, const std::string& text, const char* turn = "") {
  return text_at(x, y, "middle", escape(text), turn, "title");
}

std::string label_of(const Tick& tick) {
  if (tick.exponent.empty()) return escape(tick.label);
  return concat(escape(tick.label), "<tspan dy='-5'>", escape(tick.exponent), "</tspan>");
}

double width_of(const Tick& tick) {
  return kCharacterWidth * characters_in(tick.label + tick.exponent);
}

double height_of(const Tick& /*tick*/) { return 10; }

// The ticks that have room along an axis of `length` pixels.
template <typename Measure>
std::vector<Tick> spaced(const std::vector<Tick>& ticks, double length, Measure extent) {
  std::vector<Tick> kept;
  for (const Tick& tick : ticks) {
    const auto overlaps = [&](const Tick& other) {
      return std::abs(tick.position - other.position) * length <
             (extent(tick) + extent(other)) / 2.0 + 6;
    };
    if (std::ranges::none_of(kept, overlaps)) kept.push_back(tick);
  }
  return kept;
}

}  // namespace

Chart::Chart(Size size, Axis x, Axis y)
    : width_(size.width),
      height_(size.height),
      bottom_(size.height - kBottomMargin),
      x_(std::move(x)),
      y_(std::move(y)),
      left_(66) {
  for (const Tick& tick : y_.ticks) left_ = std::max(left_, 35 + width_of(tick));
}

double Chart::x_pixel(double position) const {
  return std::lerp(left_, width_ - kRightMargin, std::clamp(position, 0.0, 1.0));
}

double Chart::y_pixel(double position) const {
  return std::lerp(bottom_, kTop, std::clamp(position, 0.0, 1.0));
}

void Chart::draw(const Series& series, const std::string& path) {
  if (path.empty()) return;
  const char* style = series.stroke == Stroke::kDashed ? "dashed" : "solid";
  marks_ += concat("<path class='", style, "' stroke='", series.colour, "' d='", path, "'>",
                   element("title", series.label), "</path>\n");
  add_to_legend(series, concat("2px ", style));
}

void Chart::add_to_legend(const Series& series, const std::string& border) {
  if (series.label.empty()) return;
  legend_ += concat("<li><i style='border-top:", border, ' ', series.colour, "'></i>",
                    escape(series.label), "</li>");
}

void Chart::line(const Series& series, std::span<const double> values) {
  const auto missing = [&](size_t i) { return i >= values.size() || std::isnan(values[i]); };
  std::string path;
  std::string dots;
  for (size_t i = 0; i < values.size(); ++i) {
    if (missing(i)) continue;
    const std::string at = point(x_pixel(x_.place(i)), y_pixel(y_.place(values[i])));
    const bool starts = i == 0 || missing(i - 1);
    path += concat(starts ? 'M' : 'L', at);
    if (values.size() <= kMostMarkedPoints || (starts && missing(i + 1))) {
      dots += concat('M', at, "h0");
    }
  }
  draw(series, path);
  if (!dots.empty()) {
    marks_ += concat("<path class='dots' stroke='", series.colour, "' d='", dots, "'/>\n");
  }
}

void Chart::level(const Series& series, double value) {
  draw(series, concat('M', point(left_, y_pixel(y_.place(value))), 'H', x_pixel(1)));
}

void Chart::bars(const Series& series, std::span<const double> values) {
  const double width = (x_pixel(1) - left_) / values.size();
  const double gap = width >= 5 ? width / 10 : 0;
  std::string path;
  for (size_t i = 0; i < values.size(); ++i) {
    path += concat('M', point(left_ + i * width + gap, bottom_), 'V',
                   rounded(y_pixel(y_.place(values[i]))), 'H',
                   rounded(left_ + (i + 1) * width - gap), 'V', bottom_);
  }
  // The stroke keeps a bar visible when it is narrower than a pixel.
  marks_ += concat("<path fill='", series.colour, "' stroke='", series.colour, "' d='", path, "'>",
                   element("title", series.label), "</path>\n");
  add_to_legend(series, "10px solid");
}

// Bars rise from 0, which on a logarithmic axis is at the bottom.
void Chart::outline(const Series& series, std::span<const double> values) {
  std::string path;
  bool raised = false;
  for (size_t i = 0; i <= values.size(); ++i) {
    const double x = x_pixel(static_cast<double>(i) / values.size());
    const bool present = i < values.size() && !std::isnan(values[i]);
    if (!present && !raised) continue;
    path += raised ? concat('H', rounded(x)) : concat('M', point(x, y_pixel(y_.place(0))));
    path += concat('V', rounded(y_pixel(y_.place(present ? values[i] : 0))));
    raised = present;
  }
  draw(series, path);
}

// Each colour is one path of strokes that are a cell wide. Its moves are relative and in units of
// cells, so that a lone cell takes about six bytes.
void Chart::cells(const Cells& cells, const ColourScale& scale) {
  constexpr int kBlank = -1;
  constexpr int kNotFinite = ColourScale::kLevels;
  struct Pen {
    std::string path;
    int64_t x = 0;
    int64_t y = 0;
  };
  std::array<Pen, ColourScale::kLevels + 1> pens;
  std::vector<int> levels(cells[0].size());
  for (int64_t x = 0; x < std::ssize(cells); ++x) {
    std::ranges::transform(cells[x], levels.begin(), [&scale](double value) {
      return value == 0 ? kBlank : std::isfinite(value) ? scale.level_of(value) : kNotFinite;
    });
    for (int64_t y = 0, end = 0; y < std::ssize(levels); y = end) {
      while (end < std::ssize(levels) && levels[end] == levels[y]) ++end;
      if (levels[y] == kBlank) continue;
      Pen& pen = pens[levels[y]];
      pen.path += concat('m', x - pen.x, ' ', y - pen.y, 'v', end - y);
      pen.x = x;
      pen.y = end;
    }
  }
  // Strokes overlap by a little, since rounding can leave a column of pixels between them blank.
  const double width = (x_pixel(1) - left_) / cells.size();
  marks_ += concat("<g class='cells' fill='none' stroke-width='", 1 + 0.1 / width,
                   "' transform='translate(", point(left_, bottom_), ")scale(", width, ' ',
                   (kTop - bottom_) / levels.size(), ")translate(0.5 0)'>\n");
  for (int level = 0; level <= kNotFinite; ++level) {
    if (pens[level].path.empty()) continue;
    marks_ += concat("<path stroke='", level == kNotFinite ? kNotFiniteColour : scale.colour(level),
                     "' d='", pens[level].path, "'/>\n");
  }
  marks_ += "</g>\n";
}

void Chart::heat(const std::string& label, const Cells& counts) {
  Extent extent{1, 10};
  extent.include(counts);
  const ColourScale scale{log_axis(label, extent.low, extent.high)};
  cells(counts, scale);
  std::string gradient;
  for (int level = 0; level < ColourScale::kLevels; ++level) gradient += ',' + scale.colour(level);
  legend_ += concat("<li>", terminal::format_significant(extent.low, 2),
                    "<i class='ramp' style='background:linear-gradient(90deg", gradient, ")'></i>",
                    terminal::format_count(std::llround(extent.high)), ' ', escape(label), "</li>");
}

std::string Chart::x_axis() const {
  std::string svg;
  for (const Tick& tick : spaced(x_.ticks, x_pixel(1) - left_, width_of)) {
    const double x = x_pixel(tick.position);
    const double half = width_of(tick) / 2;
    svg += concat("<path class='grid' d='M", point(x, kTop), 'V', bottom_ + 4, "'/>",
                  text_at(std::min(x, width_ - half), bottom_ + 19, "middle", label_of(tick)));
  }
  return concat("<g class='x'>", svg, title_at(x_pixel(0.5), height_ - 6, x_.title), "</g>\n");
}

std::string Chart::y_axis() const {
  std::string svg;
  for (const Tick& tick : spaced(y_.ticks, bottom_ - kTop, height_of)) {
    const double y = y_pixel(tick.position);
    svg += concat("<path class='grid' d='M", point(left_ - 4, y), 'H', x_pixel(1), "'/>",
                  text_at(left_ - 8, y + 4, "end", label_of(tick)));
  }
  return concat("<g class='y'>", svg, title_at(14, y_pixel(0.5), y_.title, "rotate(-90)"),
                "</g>\n");
}

std::string Chart::svg() const {
  return concat(x_axis(), y_axis(), marks_, "<path class='frame' d='M", point(left_, kTop), 'V',
                bottom_, 'H', x_pixel(1), "'/>");
}

std::string Chart::heading(const std::string& text) const {
  return title_at(x_pixel(0.5), 2, text);
}

Key Chart::legend(std::span<const Series> lines) const {
  Key key{"", 0};
  double y = kTop + 8;
  for (const Series& line : lines) {
    key.markup += concat("<path class='solid' stroke='", line.colour, "' d='M", point(0, y),
                         "h22'/>", text_at(28, y + 4, "start", escape(line.label)), '\n');
    key.width = std::max(key.width, 28 + kCharacterWidth * characters_in(line.label));
    y += 20;
  }
  return key;
}

Key Chart::colour_bar(const Axis& axis, std::span<const std::string> colours) const {
  constexpr double kThickness = 16;
  std::string svg = "<g class='bar'>";
  for (size_t i = 0; i < colours.size(); ++i) {
    svg += concat("<path fill='", colours[i], "' d='M", point(0, y_pixel(1.0 * i / colours.size())),
                  'h', kThickness, 'V', rounded(y_pixel((i + 1.0) / colours.size())), "H0z'/>");
  }
  svg += "</g>\n<g class='y'>";
  double labels = 0;
  for (const Tick& tick : spaced(axis.ticks, bottom_ - kTop, height_of)) {
    const double y = y_pixel(tick.position);
    svg += concat("<path class='frame' d='M", point(kThickness, y), "h4'/>",
                  text_at(kThickness + 7, y + 4, "start", label_of(tick)));
    labels = std::max(labels, width_of(tick));
  }
  const double title = kThickness + 7 + labels + 18;
  return {concat(svg, title_at(title, y_pixel(0.5), axis.title, "rotate(-90)"), "</g>\n"),
          title + 6};
}

std::string Chart::figure(const std::string& name, const std::string& title,
                          const std::string& note) const {
  return concat("<figure id='", name, width_ == kFull.width ? "' class='full'>" : "'>",
                element("h3", title), "\n<svg role='img' aria-label='", escape(title),
                "' viewBox='0 0 ", point(width_, height_), "'>\n", svg(),
                "</svg>\n<ul class='legend'>", legend_, "</ul>", element("figcaption", note),
                "</figure>\n");
}

}  // namespace riffle::plot
