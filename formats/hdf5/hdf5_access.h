// How Riffle opens HDF5 files, for reading and for writing.
#pragma once

#include <hdf5.h>

#include <cstdlib>

namespace riffle {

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
