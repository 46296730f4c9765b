// One chart as SVG: two labelled axes, a legend, and lines or a grid of colours.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/riffle/plot/axis.h"
#include "apps/riffle/plot/colour_scale.h"

namespace riffle::plot {

constexpr double kCharacterWidth = 7;  // in pixels, of all but the widest text

enum class Stroke { kSolid, kDashed };

struct Series {
  std::string label;  // for the legend; empty for none
  std::string colour;
  Stroke stroke = Stroke::kSolid;
};

// A legend or a colour bar, to stand on a chart's right.
struct Key {
  std::string markup;
  double width;
};

class Chart {
 public:
  struct Size {
    double width;
    double height;
  };
  // Of a page's width.
  static constexpr Size kHalf = {480, 320};
  static constexpr Size kFull = {984, 320};

  Chart(Size size, Axis x, Axis y);

  // Joins value i at x = i. A NaN leaves a gap.
  void line(const Series& series, std::span<const double> values);

  // A line across the whole chart.
  void level(const Series& series, double value);

  // Bars of equal width that fill the x axis, or just their outline, in which a NaN has no bar.
  void bars(const Series& series, std::span<const double> values);
  void outline(const Series& series, std::span<const double> values);

  // Fills the chart with colours. A cell that is 0 stays blank.
  void cells(const Cells& cells, const ColourScale& scale);
  // The same for counts, by their logarithm, with the scale in the figure's legend.
  void heat(const std::string& label, const Cells& counts);

  // The axes and what was drawn, for an SVG element that has kChartStyle.
  std::string svg() const;
  // What can stand around that. The colours of a bar divide its axis equally.
  std::string heading(const std::string& text) const;
  Key legend(std::span<const Series> lines) const;
  Key colour_bar(const Axis& axis, std::span<const std::string> colours) const;

  // As HTML: the chart under its title, with its legend and a note below it.
  std::string figure(const std::string& name, const std::string& title,
                     const std::string& note) const;

 private:
  double x_pixel(double position) const;
  double y_pixel(double position) const;
  void draw(const Series& series, const std::string& path);
  void add_to_legend(const Series& series, const std::string& border);
  std::string x_axis() const;
  std::string y_axis() const;

  double width_;
  double height_;
  double bottom_;
  Axis x_;
  Axis y_;
  double left_;
  std::string marks_;
  std::string legend_;
};

}  // namespace riffle::plot
