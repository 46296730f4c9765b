#include "formats/export/h5part_writer.h"

#include <utility>

#include "formats/export/step_writer.h"
#include "formats/hdf5/h5part_fields.h"

namespace riffle::exporting {
namespace {

class H5PartWriter : public StepWriter {
 public:
  H5PartWriter(const StagedFile& file, std::vector<Column> all)
      : StepWriter(std::move(all)), output_(file, Hdf5Output::Version::kOldest) {
    for (size_t i = 0; i < columns().size(); ++i) {
      const Column& column = columns()[i];
      if (column.name == "step" || column.name == "time") continue;
      if (column.name == "." || column.name.find('/') != std::string::npos) {
        fail(RIFFLE_INVALID_ARGUMENT, "HDF5 cannot name a dataset '", column.name,
             "'; leave it out with --fields, rename it with --define, or write .npy or .csv");
      }
      fields_.push_back(column);
      add_dataset(i, column.type);
    }
    if (fields_.empty()) {
      fail(RIFFLE_INVALID_ARGUMENT, "H5Part needs a field besides step and time");
    }
    add_signed_id();
  }

  void finish() override {
    finish_step();
    if (groups_ == 0) list_fields();
    output_.close();
  }

 private:
  // ParaView passes over unsigned datasets.
  void add_signed_id() {
    for (size_t i = 0; i < columns().size(); ++i) {
      if (!columns()[i].is_id || !is_unsigned(columns()[i].type)) continue;
      id_ = columns()[i].name;
      signed_id_ = id_ + "_signed";
      while (find_column(columns(), signed_id_) < columns().size()) signed_id_ += '_';
      add_dataset(i, RIFFLE_I64);
    }
  }

  void list_fields() const {
    std::string list;
    for (const Column& field : fields_) {
      list += concat(field.name, '\t', type_name(field.type), '\t', field.unit, '\n');
    }
    output_.attach_long_text(output_.root(), kH5PartFieldsAttribute, list);
  }

  const Hdf5Output& output() const override { return output_; }

  std::vector<Hdf5Id> begin_step(const Step& step, bool grows) override {
    const Hdf5Id group = output_.create_group(output_.root(), concat("Step#", groups_++));
    output_.attach_array(group, "step", RIFFLE_I64, &step.number, 1);
    if (step.time) output_.attach_array(group, "TimeValue", RIFFLE_F64, &*step.time, 1);
    std::vector<Hdf5Id> datasets;
    for (const Column& field : fields_) {
      datasets.push_back(output_.create_dataset(group, field.name, field.type, step.rows, grows));
      if (field.unit.empty()) continue;
      output_.attach_array(datasets.back(), "unit", RIFFLE_BYTES(field.unit.size()),
                           field.unit.data(), 1);
    }
    if (!id_.empty()) {
      datasets.push_back(output_.create_dataset(group, signed_id_, RIFFLE_I64, step.rows, grows));
      output_.attach_text(datasets.back(), kH5PartCopyAttribute, id_);
    }
    return datasets;
  }

  Hdf5Output output_;
  std::vector<Column> fields_;
  std::string id_;  // empty unless it is unsigned
  std::string signed_id_;
  size_t groups_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_h5part_writer(const StagedFile& file,
                                                std::vector<Column> columns) {
  return std::make_unique<H5PartWriter>(file, std::move(columns));
}

}  // namespace riffle::exporting
