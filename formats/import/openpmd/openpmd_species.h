// The particles of one species in one openPMD iteration, as columns in SI units for one physical
// particle.
#pragma once

#include <optional>
#include <vector>

#include "formats/import/openpmd/openpmd_energy.h"
#include "formats/import/openpmd/openpmd_records.h"

namespace riffle::importing {

class OpenPmdSpecies : public TreeParticles {
 public:
  OpenPmdSpecies(const TreeNode& iteration, const TreeNode& group, int64_t number,
                 const InputOptions& options);

  // Includes the mass and charge, where all particles have the same.
  std::vector<Attribute> dataset_attributes() const override;
  void read(Interval rows, const Consumer& consume) const override;

 private:
  struct Column {
    Field field;
    const OpenPmdComponent* component;
    bool adds_offset;
  };

  void describe_step(const TreeNode& iteration, const TreeNode& group, int64_t number);
  void list_columns(const InputOptions& options);
  riffle_type type_of_column(const OpenPmdComponent& component) const;

  TreeNode root_;
  OpenPmdRecords records_;
  std::optional<OpenPmdEnergy> energy_;
  std::vector<Column> columns_;
};

}  // namespace riffle::importing
