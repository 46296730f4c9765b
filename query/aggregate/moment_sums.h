// Sums from which weighted means and covariances follow.
//
// They are taken about a pivot near the mean, so that nothing large cancels. The pivot goes by the
// sizes of the weights, and so stays among the values even if weights of both signs add up to 0.
#pragma once

#include <array>
#include <vector>

#include "formats/log/zone_map.h"

namespace riffle {

class MomentSums {
 public:
  struct Variable {
    double pivot = 0;
    double first = 0;  // the sum of weight times distance from the pivot
    double overflow =
        0;  // the sum of weight times value, over the batches where that is not finite
    KeyRange keys = KeyRange::none();  // of the values that are not NaN, in the column's type
    uint64_t nans = 0;
  };

  explicit MomentSums(size_t variables)
      : variables(variables), seconds(variables * (variables + 1) / 2) {}

  // The result depends on the order of the additions, but only by rounding.
  void add(const MomentSums& other);
  void clear();

  double mean(size_t i) const;
  // Divided by the weight.
  double covariance(size_t i, size_t j) const;

  uint64_t count = 0;
  double weight = 0;
  double size_of_weights = 0;
  std::vector<Variable> variables;
  // For each i and each j up to i, the sum of weight times both distances.
  std::vector<double> seconds;
};

// Gathers rows until they are enough for the vector kernels.
class MomentBatch {
 public:
  static constexpr size_t kRows = 512;

  // For each variable, the type whose keys its extremes are. Those of a 64-bit integer, which a
  // double would round, are left to the caller.
  explicit MomentBatch(std::vector<riffle_type> types);

  size_t room() const { return kRows - rows_; }
  // Where the next rows go. Weights are 1 unless they are set for every row.
  double* values(size_t variable) { return &arrays_[2 + variable].values[rows_]; }
  double* weights() { return &arrays_[0].values[rows_]; }
  void advance(size_t rows) { rows_ += rows; }

  // Adds its rows, and starts anew.
  void flush(bool is_weighted, MomentSums& total);

 private:
  // Arrays that are not a power of two apart do not compete for the same sets of the cache.
  struct alignas(64) Array {
    std::array<double, kRows + 8> values;
  };

  void sum_variable(size_t variable, size_t rows, size_t padded);

  std::vector<riffle_type> types_;
  std::vector<Array> arrays_;  // weights, products, and then each variable
  size_t rows_ = 0;
  MomentSums sums_;
};

}  // namespace riffle
