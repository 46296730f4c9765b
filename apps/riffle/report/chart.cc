#include "apps/riffle/report/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "apps/riffle/report/markup.h"
#include "apps/terminal/quantities.h"
#include "formats/base/error.h"

namespace riffle::report {
namespace {

constexpr double kHeight = 320;
constexpr double kTop = 10;
constexpr double kBottom = kHeight - 46;
constexpr double kRightMargin = 20;
constexpr double kCharacterWidth = 7;
constexpr size_t kMostMarkedPoints = 40;
constexpr int kHeatLevels = 48;

double rounded(double pixels) { return std::round(pixels * 10) / 10; }

std::string point(double x, double y) { return concat(rounded(x), ' ', rounded(y)); }

std::string text_at(double x, double y, const char* anchor, const std::string& markup,
                    const char* turn = "") {
  return concat("<text text-anchor='", anchor, "' transform='translate(", point(x, y), ')', turn,
                "'>", markup, "</text>");
}

std::string label_of(const Tick& tick) {
  if (tick.exponent.empty()) return escape(tick.label);
  return concat(escape(tick.label), "<tspan dy='-5'>", escape(tick.exponent), "</tspan>");
}

double width_of(const Tick& tick) {
  return kCharacterWidth * std::ranges::count_if(tick.label + tick.exponent, [](unsigned char c) {
           return (c & 0xc0) != 0x80;
         });
}

// The ticks that have room along an axis of `length` pixels.
template <typename Extent>
std::vector<Tick> spaced(const std::vector<Tick>& ticks, double length, Extent extent) {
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

std::string ramp(double fraction) {
  // Nine samples of viridis, by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0).
  constexpr std::array<int, 9> kSamples = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                           0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  const double at = std::clamp(fraction, 0.0, 1.0) * 8;
  const int below = std::min(static_cast<int>(at), 7);
  std::string colour = "#";
  for (const int shift : {16, 8, 0}) {
    const auto sample = [&](int index) { return (kSamples[index] >> shift) & 0xff; };
    const long level = std::lround(std::lerp(sample(below), sample(below + 1), at - below));
    for (const long digit : {level / 16, level % 16}) colour += "0123456789abcdef"[digit];
  }
  return colour;
}

Chart::Chart(Width width, Axis x, Axis y)
    : width_(static_cast<int>(width)), x_(std::move(x)), y_(std::move(y)), left_(66) {
  for (const Tick& tick : y_.ticks) left_ = std::max(left_, 35 + width_of(tick));
}

double Chart::x_pixel(double position) const {
  return std::lerp(left_, width_ - kRightMargin, std::clamp(position, 0.0, 1.0));
}

double Chart::y_pixel(double position) const {
  return std::lerp(kBottom, kTop, std::clamp(position, 0.0, 1.0));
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
    path += concat('M', point(left_ + i * width + gap, kBottom), 'V',
                   rounded(y_pixel(y_.place(values[i]))), 'H',
                   rounded(left_ + (i + 1) * width - gap), 'V', kBottom);
  }
  // The stroke keeps a bar visible when it is narrower than a pixel.
  marks_ += concat("<path fill='", series.colour, "' stroke='", series.colour, "' d='", path, "'>",
                   element("title", series.label), "</path>\n");
  add_to_legend(series, "10px solid");
}

void Chart::outline(const Series& series, std::span<const double> values) {
  std::string path;
  bool raised = false;
  for (size_t i = 0; i <= values.size(); ++i) {
    const double x = x_pixel(static_cast<double>(i) / values.size());
    const bool present = i < values.size() && !std::isnan(values[i]);
    if (!present && !raised) continue;
    path += raised ? concat('H', rounded(x)) : concat('M', point(x, kBottom));
    path += concat('V', rounded(y_pixel(present ? y_.place(values[i]) : 0)));
    raised = present;
  }
  draw(series, path);
}

void Chart::heat(const std::string& label, const std::vector<std::vector<double>>& cells) {
  double least = 1;
  double most = 10;
  for (const auto& column : cells) {
    for (const double value : column) {
      if (value > 0) least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  // One path for each colour, in units of cells, keeps the page small.
  std::array<std::string, kHeatLevels> paths;
  const auto level_of = [&](double value) {
    const double fraction = std::log(value / least) / std::log(most / least);
    return value > 0 ? std::lround(fraction * (kHeatLevels - 1)) : -1;
  };
  for (size_t i = 0; i < cells.size(); ++i) {
    for (size_t j = 0, end = 0; j < cells[i].size(); j = end) {
      const long level = level_of(cells[i][j]);
      while (end < cells[i].size() && level_of(cells[i][end]) == level) ++end;
      if (level >= 0) paths[level] += concat('M', i, ' ', j, "h1v", end - j, "h-1z");
    }
  }
  marks_ +=
      concat("<g class='cells' transform='translate(", point(left_, kBottom), ")scale(",
             (x_pixel(1) - left_) / cells.size(), ' ', (kTop - kBottom) / cells[0].size(), ")'>\n");
  std::string gradient;
  for (int level = 0; level < kHeatLevels; ++level) {
    const std::string colour = ramp(level / (kHeatLevels - 1.0));
    gradient += concat(',', colour);
    if (!paths[level].empty())
      marks_ += concat("<path fill='", colour, "' d='", paths[level], "'/>");
  }
  marks_ += "</g>\n";
  legend_ += concat("<li>", terminal::format_significant(least, 2),
                    "<i class='ramp' style='background:linear-gradient(90deg", gradient, ")'></i>",
                    terminal::format_count(std::llround(most)), ' ', escape(label), "</li>");
}

std::string Chart::x_axis() const {
  std::string svg;
  for (const Tick& tick : spaced(x_.ticks, x_pixel(1) - left_, width_of)) {
    const double x = x_pixel(tick.position);
    const double half = width_of(tick) / 2;
    svg += concat("<path class='grid' d='M", point(x, kTop), 'V', kBottom + 4, "'/>",
                  text_at(std::min(x, width_ - half), kBottom + 19, "middle", label_of(tick)));
  }
  return concat("<g class='x'>", svg,
                text_at(x_pixel(0.5), kHeight - 6, "middle", escape(x_.title)), "</g>\n");
}

std::string Chart::y_axis() const {
  std::string svg;
  for (const Tick& tick : spaced(y_.ticks, kBottom - kTop, [](const Tick&) { return 10; })) {
    const double y = y_pixel(tick.position);
    svg += concat("<path class='grid' d='M", point(left_ - 4, y), 'H', x_pixel(1), "'/>",
                  text_at(left_ - 8, y + 4, "end", label_of(tick)));
  }
  return concat("<g class='y'>", svg,
                text_at(14, y_pixel(0.5), "middle", escape(y_.title), "rotate(-90)"), "</g>\n");
}

std::string Chart::figure(const std::string& name, const std::string& title,
                          const std::string& note) const {
  const bool full = width_ == static_cast<int>(Width::kFull);
  return concat("<figure id='", name, full ? "' class='full'>" : "'>", element("h3", title),
                "\n<svg role='img' aria-label='", escape(title), "' viewBox='0 0 ",
                point(width_, kHeight), "'>\n", x_axis(), y_axis(), marks_,
                "<path class='frame' d='M", point(left_, kTop), 'V', kBottom, 'H', x_pixel(1),
                "'/></svg>\n<ul class='legend'>", legend_, "</ul>", element("figcaption", note),
                "</figure>\n");
}

}  // namespace riffle::report
