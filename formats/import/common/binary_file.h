// An input file that is read at known offsets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace riffle::importing {

class BinaryFile {
 public:
  explicit BinaryFile(std::string path);
  BinaryFile(const BinaryFile&) = delete;
  BinaryFile& operator=(const BinaryFile&) = delete;
  ~BinaryFile();

  const std::string& path() const { return path_; }
  uint64_t size() const;

  // Reads all `size` bytes, or fails.
  void read(uint64_t offset, void* to, size_t size) const;

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace riffle::importing
