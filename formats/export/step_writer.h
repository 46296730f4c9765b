// What H5Part and openPMD share: the rows of each step go into one group of HDF5 datasets.
#pragma once

#include <optional>

#include "formats/export/hdf5_output.h"
#include "formats/export/table_writer.h"

namespace riffle::exporting {

// The rows' steps must ascend. A step that fits the buffer gets contiguous datasets, and a larger
// one gets datasets that grow.
class StepWriter : public TableWriter {
 public:
  void write(std::span<const void* const> arrays, size_t rows) final;

 protected:
  struct Step {
    int64_t number = 0;
    std::optional<double> time;
    uint64_t rows = 0;  // so far
  };

  explicit StepWriter(std::vector<Column> columns);

  const std::vector<Column>& columns() const { return columns_; }
  // Adds a dataset to every step. Its type is the column's, or an integer of 64 bits: that
  // takes a narrower integer's value, or 8 bytes from `offset` on, padded with NULs.
  void add_dataset(size_t column, riffle_type type, size_t offset = 0);
  // Writes what is held of the last step.
  void finish_step();

  virtual const Hdf5Output& output() const = 0;
  // Creates each added dataset with `step.rows` rows.
  virtual std::vector<Hdf5Id> begin_step(const Step& step, bool grows) = 0;
  virtual void end_step(const Step& /*step*/) {}

 private:
  struct Dataset {
    size_t column = 0;
    riffle_type type = 0;
    size_t offset = 0;
    std::string held;
  };

  void hold(std::span<const void* const> arrays, size_t first, size_t count);
  void store(bool is_last);

  std::vector<Column> columns_;
  size_t step_column_;
  size_t time_column_;  // columns_.size() if there is none
  std::vector<Dataset> datasets_;
  std::vector<Hdf5Id> open_;  // of the step, once it has begun
  size_t row_bytes_ = 0;
  std::optional<Step> step_;
  uint64_t held_rows_ = 0;
};

}  // namespace riffle::exporting
