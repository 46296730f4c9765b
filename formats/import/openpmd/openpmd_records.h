// The records of one openPMD species that have a value for each particle.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/import/tree/tree_particles.h"

namespace riffle::importing {

// One component of a record: a dataset, a column of one, or a group that gives one value for all.
struct OpenPmdComponent {
  std::string column_name() const;

  // In SI units, for one physical particle. `weights` is empty if the species has none.
  std::vector<double> read(Interval rows, const std::vector<double>& weights) const;
  // Packed values of `type`, bit for bit.
  std::vector<std::byte> read_stored(Interval rows) const;

  std::string record;
  std::string axis;  // empty for a scalar record
  TreeNode node;
  size_t index = 0;  // in an N x k dataset
  riffle_type type = 0;
  std::string unit = {};
  bool dimensionless = false;  // declared so, rather than without a dimension
  double unit_si = 1;
  double weighting_power = 0;  // of the weight that the stored values include
  std::optional<double> constant = std::nullopt;
};

class OpenPmdRecords {
 public:
  explicit OpenPmdRecords(const TreeNode& species);

  uint64_t count() const { return count_; }
  // Position, momentum and id lead, as they do in the other formats.
  const std::vector<OpenPmdComponent>& components() const { return components_; }
  const std::vector<LeftOut>& left_out() const { return left_out_; }

  const OpenPmdComponent* find(const std::string& record, const std::string& axis = "") const;
  // The component of the record NAMEOffset that belongs to one of NAME, or null.
  const OpenPmdComponent* offset_of(const OpenPmdComponent& component) const;

  // One for each row, or none if the species has no weighting.
  std::vector<double> read_weights(Interval rows) const;
  // The component plus its offset.
  std::vector<double> read_total(const OpenPmdComponent& component, Interval rows,
                                 const std::vector<double>& weights) const;

 private:
  void add(const std::string& name, const TreeNode& record, const std::string& axis);

  std::vector<OpenPmdComponent> components_;
  std::vector<LeftOut> left_out_;
  CommonLength length_;
  uint64_t count_ = 0;
};

}  // namespace riffle::importing
