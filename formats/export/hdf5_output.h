// An HDF5 file that is being written. Failures become Errors that name it.
#pragma once

#include <string>
#include <string_view>

#include "formats/export/staged_file.h"
#include "formats/hdf5/hdf5_access.h"
#include "formats/schema/field_type.h"

namespace riffle::exporting {

class Hdf5Output {
 public:
  // The format of HDF5 1.8 has smaller groups than the oldest, and attributes of any size.
  enum class Version { kOldest, k18 };

  Hdf5Output(const StagedFile& file, Version version);

  hid_t root() const { return file_; }
  Hdf5Id create_group(hid_t parent, const std::string& name) const;
  // Only a dataset that `grows` can get more `rows`.
  Hdf5Id create_dataset(hid_t parent, const std::string& name, riffle_type type, hsize_t rows,
                        bool grows) const;
  // The values have the dataset's type. They are those it was created for, or follow its last row.
  void write(hid_t dataset, hsize_t first_row, hsize_t rows, const void* values) const;

  void attach_array(hid_t object, const std::string& name, riffle_type type, const void* values,
                    hsize_t count) const;
  void attach_scalar(hid_t object, const std::string& name, riffle_type type,
                     const void* value) const;
  template <typename T>
  void attach_number(hid_t object, const std::string& name, T number) const {
    attach_scalar(object, name, type_of<T>(), &number);
  }
  void attach_text(hid_t object, const std::string& name, std::string_view text) const;
  // As one string of variable length, which can be long in any version.
  void attach_long_text(hid_t object, const std::string& name, const std::string& text) const;

  // These write what HDF5 has cached, so they can fail. The file is closed after all that is in it.
  void close_dataset(Hdf5Id& dataset) const;
  void close();

 private:
  template <typename Result>
  Result checked(Result result) const;
  Hdf5Id text_type(size_t size) const;
  Hdf5Id type_for(riffle_type type) const;
  void attach(hid_t object, const std::string& name, hid_t type, const hsize_t* count,
              const void* values) const;

  std::string path_;
  Hdf5Id file_;
};

}  // namespace riffle::exporting
