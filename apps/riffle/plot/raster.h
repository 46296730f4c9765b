// A histogram's bins as the equal cells that a picture has room for.
#pragma once

#include <string>
#include <vector>

#include "apps/riffle/plot/axis.h"

namespace riffle::plot {

// Cell [i][j] is at the i-th place along x and the j-th along y.
using Cells = std::vector<std::vector<double>>;

// An axis that spans some bins.
struct BinnedAxis {
  // It is logarithmic if that is asked for, or if the edges span decades and are more even so.
  BinnedAxis(std::string title, std::vector<double> edges, bool log);

  size_t bins() const { return positions.size() - 1; }
  // A cell for each bin if they are even and at most `most`, and otherwise `most`.
  size_t cells_within(size_t most) const;

  Axis axis;
  std::vector<double> positions;  // of the edges
};

// A bin fills the cells that it covers, and a cell that holds several bins shows their mean. So a
// cell's value is always an amount in a bin, and memory does not grow with their product.
class Raster {
 public:
  Raster(const BinnedAxis& x, size_t columns);
  Raster(const BinnedAxis& x, size_t columns, const BinnedAxis& y, size_t rows);

  // Bins are numbered with x outermost.
  void add(size_t bin, double amount);
  // Gives the cells, and starts again with empty ones.
  Cells take();

  // The most bins that a cell shows the mean of.
  uint64_t most_in_cell() const;
  // A sentence if some cell holds several bins, and otherwise nothing.
  std::string note() const;

 private:
  struct Side {
    Side(std::span<const double> positions, size_t cells);

    std::vector<std::pair<uint32_t, uint32_t>> cells_of_bin;  // the first, and the end
    std::vector<double> bins_in_cell;
  };

  Cells empty_cells() const;

  Side x_;
  Side y_;
  Cells cells_ = empty_cells();
};

}  // namespace riffle::plot
