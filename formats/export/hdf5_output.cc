#include "formats/export/hdf5_output.h"

#include <algorithm>
#include <cerrno>

namespace riffle::exporting {
namespace {

constexpr hsize_t kChunkBytes = hsize_t{256} << 10;

// Nothing is read back, and in memory HDF5's metadata takes many times the size that it counts.
void limit_cache(hid_t access) {
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  if (H5Pget_mdc_config(access, &cache) < 0) return;
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = size_t{512} << 10;
  H5Pset_mdc_config(access, &cache);
}

hid_t create_file(const std::string& path, Hdf5Output::Version version) {
  // HDF5's exit handler crashes on a file whose closing failed, as it does on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Hdf5Id access(create_lockless_access());
  limit_cache(access);
  if (version == Hdf5Output::Version::k18) {
#if H5_VERSION_GE(1, 10, 2)
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST);
#else
    H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
#endif
  }
  errno = 0;
  return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

}  // namespace

template <typename Result>
Result Hdf5Output::checked(Result result) const {
  const int code = std::exchange(errno, 0);
  if (result >= 0) return result;
  if (code != 0) fail_with_errno(code, "write", path_);
  fail(RIFFLE_IO_ERROR, "cannot write ", path_, ": HDF5 reported a failure");
}

Hdf5Output::Hdf5Output(const StagedFile& file, Version version)
    : path_(file.path()), file_(checked(create_file(file.staging_path(), version))) {}

Hdf5Id Hdf5Output::text_type(size_t size) const {
  Hdf5Id text(checked(H5Tcopy(H5T_C_S1)));
  checked(H5Tset_size(text, size));
  if (size != H5T_VARIABLE) checked(H5Tset_strpad(text, H5T_STR_NULLPAD));
  return text;
}

Hdf5Id Hdf5Output::type_for(riffle_type type) const {
  return is_numeric(type) ? Hdf5Id(checked(H5Tcopy(hdf5_number_type(type))))
                          : text_type(type_size(type));
}

Hdf5Id Hdf5Output::create_group(hid_t parent, const std::string& name) const {
  return Hdf5Id(checked(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

Hdf5Id Hdf5Output::create_dataset(hid_t parent, const std::string& name, riffle_type type,
                                  hsize_t rows, bool grows) const {
  const hsize_t most_rows = grows ? H5S_UNLIMITED : rows;
  const Hdf5Id space(checked(H5Screate_simple(1, &rows, &most_rows)));
  const Hdf5Id properties(checked(H5Pcreate(H5P_DATASET_CREATE)));
  const hsize_t chunk_rows = std::min(rows, kChunkBytes / type_size(type));
  if (grows) checked(H5Pset_chunk(properties, 1, &chunk_rows));
  // A chunk cache would take a MiB or more for each of up to 1,024 open datasets.
  const Hdf5Id access(checked(H5Pcreate(H5P_DATASET_ACCESS)));
  checked(H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
  return Hdf5Id(checked(
      H5Dcreate2(parent, name.c_str(), type_for(type), space, H5P_DEFAULT, properties, access)));
}

void Hdf5Output::write(hid_t dataset, hsize_t first_row, hsize_t rows, const void* values) const {
  if (rows == 0) return;
  const hsize_t total = first_row + rows;
  if (first_row > 0) checked(H5Dset_extent(dataset, &total));
  const Hdf5Id source(checked(H5Screate_simple(1, &rows, nullptr)));
  const Hdf5Id target(checked(H5Dget_space(dataset)));
  checked(H5Sselect_hyperslab(target, H5S_SELECT_SET, &first_row, nullptr, &rows, nullptr));
  const Hdf5Id type(checked(H5Dget_type(dataset)));
  checked(H5Dwrite(dataset, type, source, target, H5P_DEFAULT, values));
}

void Hdf5Output::attach(hid_t object, const std::string& name, hid_t type, const hsize_t* count,
                        const void* values) const {
  const Hdf5Id space(
      checked(count == nullptr ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, count, nullptr)));
  const Hdf5Id attribute(
      checked(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, type, values));
}

void Hdf5Output::attach_array(hid_t object, const std::string& name, riffle_type type,
                              const void* values, hsize_t count) const {
  attach(object, name, type_for(type), &count, values);
}

void Hdf5Output::attach_scalar(hid_t object, const std::string& name, riffle_type type,
                               const void* value) const {
  attach(object, name, hdf5_number_type(type), nullptr, value);
}

void Hdf5Output::attach_text(hid_t object, const std::string& name, std::string_view text) const {
  if (text.empty()) text = {"\0", 1};  // HDF5 has no type of size 0
  attach(object, name, text_type(text.size()), nullptr, text.data());
}

void Hdf5Output::attach_long_text(hid_t object, const std::string& name,
                                  const std::string& text) const {
  const Hdf5Id type = text_type(H5T_VARIABLE);
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  const hsize_t one = 1;
  const char* value = text.c_str();
  attach(object, name, type, &one, static_cast<const void*>(&value));
}

void Hdf5Output::close_dataset(Hdf5Id& dataset) const { checked(H5Dclose(dataset.release())); }

void Hdf5Output::close() { checked(H5Fclose(file_.release())); }

}  // namespace riffle::exporting
