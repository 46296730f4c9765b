#include "formats/export/h5part_writer.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>
#include <utility>

#include "formats/hdf5/h5part_fields.h"
#include "formats/hdf5/hdf5_access.h"
#include "formats/schema/field_type.h"

namespace riffle::exporting {
namespace {

hid_t create_type(riffle_type type) {
  if (is_numeric(type)) return H5Tcopy(hdf5_number_type(type));
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, type_size(type));
  H5Tset_strpad(text, H5T_STR_NULLPAD);
  return text;
}

hid_t create_file(const std::string& path) {
  // HDF5's exit handler crashes on a file whose closing failed, as it does on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Hdf5Id access(create_lockless_access());
  errno = 0;
  return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

class H5PartWriter : public TableWriter {
 public:
  H5PartWriter(const StagedFile& file, std::vector<Column> columns)
      : path_(file.path()),
        columns_(std::move(columns)),
        file_(checked(create_file(file.staging_path()))) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string& name = columns_[i].name;
      if (name == "step") {
        step_column_ = i;
      } else if (name == "time") {
        time_column_ = i;
      } else if (name == "." || name.find('/') != std::string::npos) {
        fail(RIFFLE_INVALID_ARGUMENT, "HDF5 cannot name a dataset '", name,
             "'; leave it out with --fields, rename it with --define, or write .npy or .csv");
      } else {
        field_columns_.push_back(i);
      }
    }
    if (!step_column_) fail(RIFFLE_INVALID_ARGUMENT, "H5Part needs rows that have a step");
    if (field_columns_.empty()) {
      fail(RIFFLE_INVALID_ARGUMENT, "H5Part needs a field besides step and time");
    }
  }

  void write(std::span<const void* const> arrays, size_t rows) override {
    const auto* numbers = static_cast<const int64_t*>(arrays[*step_column_]);
    for (size_t first = 0, end = 0; first < rows; first = end) {
      while (end < rows && numbers[end] == numbers[first]) ++end;
      Step& step = steps_[numbers[first]];
      if (time_column_) step.time = static_cast<const double*>(arrays[*time_column_])[first];
      step.held.resize(columns_.size());
      step.held_rows += end - first;
      for (const size_t i : field_columns_) {
        const size_t size = type_size(columns_[i].type);
        step.held[i].append(static_cast<const char*>(arrays[i]) + first * size,
                            (end - first) * size);
        held_bytes_ += (end - first) * size;
      }
      if (held_bytes_ >= kMostHeldBytes) store_all(/*last=*/false);
    }
  }

  void finish() override {
    store_all(/*last=*/true);
    if (steps_.empty()) list_fields();
    size_t index = 0;
    for (const auto& [number, step] : steps_) {
      checked(H5Lmove(file_, temporary_name(number).c_str(), file_,
                      concat("Step#", index++).c_str(), H5P_DEFAULT, H5P_DEFAULT));
    }
    checked(H5Fclose(file_.release()));
  }

 private:
  static constexpr size_t kMostHeldBytes = size_t{16} << 20;
  static constexpr hsize_t kChunkBytes = hsize_t{256} << 10;

  struct Step {
    double time = 0;
    hsize_t stored_rows = 0;
    hsize_t held_rows = 0;
    std::vector<std::string> held;  // by column
  };

  // The N of a group's name Step#N is known only when all rows are in.
  static std::string temporary_name(int64_t number) { return concat("step ", number); }

  template <typename Result>
  Result checked(Result result) const {
    if (result >= 0) return result;
    if (errno != 0) fail_with_errno(errno, "write", path_);
    fail(RIFFLE_IO_ERROR, "cannot write ", path_, ": HDF5 reported a failure");
  }

  void attach(hid_t object, const char* name, const Hdf5Id& stored, const void* value) const {
    const hsize_t one = 1;
    const Hdf5Id space(checked(H5Screate_simple(1, &one, nullptr)));
    const Hdf5Id attribute(
        checked(H5Acreate2(object, name, stored, space, H5P_DEFAULT, H5P_DEFAULT)));
    checked(H5Awrite(attribute, stored, value));
  }

  void attach(hid_t object, const char* name, riffle_type type, const void* value) const {
    attach(object, name, Hdf5Id(checked(create_type(type))), value);
  }

  void list_fields() const {
    std::string list;
    for (const size_t i : field_columns_) {
      list +=
          concat(columns_[i].name, '\t', type_name(columns_[i].type), '\t', columns_[i].unit, '\n');
    }
    const Hdf5Id text(checked(H5Tcopy(H5T_C_S1)));
    checked(H5Tset_size(text, H5T_VARIABLE));
    checked(H5Tset_cset(text, H5T_CSET_UTF8));
    const char* value = list.c_str();
    attach(file_, kH5PartFieldsAttribute, text, static_cast<const void*>(&value));
  }

  void create_group(int64_t number, const Step& step, bool is_whole) const {
    const Hdf5Id group(checked(
        H5Gcreate2(file_, temporary_name(number).c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
    attach(group, "step", RIFFLE_I64, &number);
    if (time_column_) attach(group, "TimeValue", RIFFLE_F64, &step.time);

    const hsize_t most_rows = is_whole ? step.held_rows : H5S_UNLIMITED;
    const Hdf5Id space(checked(H5Screate_simple(1, &step.held_rows, &most_rows)));
    for (const size_t i : field_columns_) {
      const auto& [name, type, unit] = columns_[i];
      const Hdf5Id properties(checked(H5Pcreate(H5P_DATASET_CREATE)));
      const hsize_t chunk_rows =
          std::min(std::max<hsize_t>(step.held_rows, 256), kChunkBytes / type_size(type));
      if (!is_whole) checked(H5Pset_chunk(properties, 1, &chunk_rows));
      const Hdf5Id stored(checked(create_type(type)));
      const Hdf5Id dataset(checked(
          H5Dcreate2(group, name.c_str(), stored, space, H5P_DEFAULT, properties, H5P_DEFAULT)));
      if (!unit.empty()) attach(dataset, "unit", RIFFLE_BYTES(unit.size()), unit.data());
    }
  }

  void store(int64_t number, Step& step, bool last) const {
    const bool is_new = step.stored_rows == 0;
    if (is_new) create_group(number, step, last);
    const hsize_t total = step.stored_rows + step.held_rows;
    const Hdf5Id source(checked(H5Screate_simple(1, &step.held_rows, nullptr)));
    for (const size_t i : field_columns_) {
      const std::string name = concat(temporary_name(number), '/', columns_[i].name);
      Hdf5Id dataset(checked(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)));
      if (!is_new) checked(H5Dset_extent(dataset, &total));
      const Hdf5Id target(checked(H5Dget_space(dataset)));
      checked(H5Sselect_hyperslab(target, H5S_SELECT_SET, &step.stored_rows, nullptr,
                                  &step.held_rows, nullptr));
      const Hdf5Id type(checked(H5Dget_type(dataset)));
      checked(H5Dwrite(dataset, type, source, target, H5P_DEFAULT, step.held[i].data()));
      checked(H5Dclose(dataset.release()));  // writes the cached chunks, so it can fail
    }
    step = {step.time, total, 0, {}};
  }

  void store_all(bool last) {
    errno = 0;
    for (auto& [number, step] : steps_) {
      if (step.held_rows > 0) store(number, step, last);
    }
    held_bytes_ = 0;
  }

  std::string path_;
  std::vector<Column> columns_;
  Hdf5Id file_;
  std::optional<size_t> step_column_;
  std::optional<size_t> time_column_;
  std::vector<size_t> field_columns_;
  std::map<int64_t, Step> steps_;
  size_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_h5part_writer(const StagedFile& file,
                                                std::vector<Column> columns) {
  return std::make_unique<H5PartWriter>(file, std::move(columns));
}

}  // namespace riffle::exporting
