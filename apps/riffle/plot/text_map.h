// A histogram of two axes as a map of shaded characters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/riffle/plot/raster.h"

namespace riffle::plot {

class TextMap {
 public:
  // No line is wider than `columns`, unless that leaves no room for a map. The titles must be safe
  // to print. `amount` says what a bin holds, starting in lower case.
  TextMap(const BinnedAxis& x, const BinnedAxis& y, std::string amount, size_t columns);

  Raster& raster() { return raster_; }

  // Each map has its own scale. The notes, which are sentences or empty, follow its legend.
  std::string draw(int64_t step, const Cells& cells, std::vector<std::string> notes) const;

 private:
  std::string x_axis() const;

  Axis x_;
  std::string y_title_;
  std::string amount_;
  std::vector<std::string> row_labels_;  // of one width, from the bottom up
  size_t indent_;                        // up to the first cell
  size_t columns_;
  size_t width_;  // in cells
  Raster raster_;
};

}  // namespace riffle::plot
