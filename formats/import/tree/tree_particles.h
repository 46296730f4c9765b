// What openPMD and H5Part share: the particles of a step are one group of equally long
// columns.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "formats/import/common/input.h"
#include "formats/import/tree/tree_node.h"

namespace riffle::importing {

// A record or dataset of the group that cannot be a column.
struct LeftOut {
  std::string column;  // the name it would have had
  std::string reason;  // which names the dataset

  auto members() { return std::tie(column, reason); }
};

// All that is known of a group without reading its values.
struct TreeOutline {
  double time = 0;
  uint64_t records = 0;
  std::vector<Field> columns;
  std::vector<Attribute> attributes;  // of the step
  std::vector<LeftOut> left_out;
  std::vector<std::string> notes;  // worded alike for all steps, so that each is shown once
  std::string why_no_energy;

  auto members() {
    return std::tie(time, records, columns, attributes, left_out, notes, why_no_energy);
  }

  // A name that is taken gets a trailing '_'.
  void add_column(Field column);
};

class TreeParticles {
 public:
  // Receives the packed values of one of the outline's columns.
  using Consumer = std::function<void(const Field& column, const void* values)>;

  virtual ~TreeParticles() = default;

  const TreeOutline& outline() const { return outline_; }
  virtual std::vector<Attribute> dataset_attributes() const = 0;
  virtual void read(Interval rows, const Consumer& consume) const = 0;

 protected:
  TreeOutline outline_;
};

// The names of the columns of an N x k dataset: "" for one, x, y and z for three, and otherwise
// their numbers.
std::vector<std::string> axes_of(const std::vector<uint64_t>& shape);

// Why a dataset cannot hold columns, or "" if it can.
std::string objection_to(const TreeNode& dataset);

// The length that all columns of a step must have.
class CommonLength {
 public:
  // Returns "" if the length is that of the first column, and otherwise how the two differ.
  std::string add(uint64_t length, const TreeNode& column);
  bool empty() const { return first_.empty(); }
  uint64_t value() const { return length_; }

 private:
  std::string first_;
  uint64_t length_ = 0;
};

// False if the steps are appended to a dataset that was made without an energy.
bool wants_energy(const InputOptions& options);

}  // namespace riffle::importing
