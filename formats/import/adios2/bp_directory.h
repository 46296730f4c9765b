// What the files of a BP4 or BP5 directory tell without ADIOS2.
#pragma once

#include <cstdint>
#include <string>

namespace riffle::importing {

// Also true of one whose writer did not get as far as making all its files.
bool is_bp_directory(const std::string& path);

struct BpDirectory {
  // Fails if the metadata is missing or cut short, for which ADIOS2 would wait, or crash.
  explicit BpDirectory(std::string directory);

  uint64_t metadata_size() const;
  // Whether any variable may be compressed, which ADIOS2's C API does not tell. It is a guess from
  // names in the metadata, so only speed may depend on it.
  bool seems_compressed() const;

  std::string path;
  int version = 0;
  bool is_closed = false;  // by its writer
};

}  // namespace riffle::importing
