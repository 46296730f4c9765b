// The datasets of one H5Part group, as columns that keep their names and types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/import/common/kinetic_energy.h"
#include "formats/import/tree/tree_particles.h"

namespace riffle::importing {

class H5PartParticles : public TreeParticles {
 public:
  // `group` is the step's, or that of a species in it.
  H5PartParticles(const TreeNode& step, const TreeNode& group, int64_t number,
                  const InputOptions& options);

  std::vector<Attribute> dataset_attributes() const override;
  void read(Interval rows, const Consumer& consume) const override;

 private:
  struct Column {
    Field field;
    TreeNode dataset;
    size_t index;  // in an N x k dataset
  };

  void list_columns(const TreeNode& group);
  const Column* find(const std::string& name) const;
  std::string unit_of(const Column& column) const;
  void find_energy();

  TreeNode root_;
  std::optional<double> mass_;
  std::vector<Column> columns_;

  std::optional<EnergySource> energy_;
  std::vector<const Column*> momentum_;
  double momentum_unit_ = 1;  // in kg m/s, unless the momentum is beta gamma
};

}  // namespace riffle::importing
