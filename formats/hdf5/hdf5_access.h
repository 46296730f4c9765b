// What reading and writing HDF5 files share: handles, number types and file access.
#pragma once

#include <hdf5.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "riffle/riffle.h"

namespace riffle {

// One reference to an HDF5 object of any kind.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(const Hdf5Id& other) : id_(other.id_) {
    if (id_ >= 0) H5Iinc_ref(id_);
  }
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

inline hid_t hdf5_number_type(riffle_type numeric) {
  const std::array types{H5T_STD_I8LE,   H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE,
                         H5T_STD_U8LE,   H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE,
                         H5T_IEEE_F32LE, H5T_IEEE_F64LE};
  return types.at(numeric - RIFFLE_I8);
}

// A new file access property list that takes no locks. Parallel file systems often refuse them,
// and a lock on a simulation's file would keep the simulation from writing it.
inline hid_t create_lockless_access() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
  H5Pset_file_locking(access, false, true);
#else
  ::setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);  // older versions have no other switch
#endif
  return access;
}

}  // namespace riffle
