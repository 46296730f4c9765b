// A histogram as an SVG file: spectra with a line for each step, or maps with a panel for each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "apps/riffle/plot/colour_scale.h"
#include "apps/riffle/plot/raster.h"

namespace riffle::plot {

class Picture {
 public:
  static size_t most_steps(size_t axes) { return axes == 1 ? 64 : 12; }

  // One axis makes spectra, and two make maps. They outlive this. `amount` says what a bin holds,
  // and `steps` is how many will be added.
  Picture(std::span<const BinnedAxis> axes, std::string amount, size_t steps);

  Raster& raster() { return raster_; }
  void add_step(int64_t step, Cells cells);

  // The notes, which are sentences or empty, start the caption.
  std::string svg(std::vector<std::string> notes) const;

 private:
  struct Drawing {
    std::string markup;
    double width;
    double height;
  };

  Drawing spectra(std::vector<std::string>& notes) const;
  Drawing maps(std::vector<std::string>& notes) const;

  std::span<const BinnedAxis> axes_;
  std::string amount_;
  Raster raster_;
  std::vector<int64_t> steps_;
  std::vector<Cells> cells_;
  Extent extent_;
};

}  // namespace riffle::plot
