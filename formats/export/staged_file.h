// A file that appears at its path whole or not at all.
#pragma once

#include <string>

namespace riffle::exporting {

// It is written under a hidden name beside its path. Until commit(), whatever is at the path stays
// as it was, and destroying this removes the hidden file.
class StagedFile {
 public:
  explicit StagedFile(std::string path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::string& path() const { return path_; }
  const std::string& staging_path() const { return staging_path_; }
  int descriptor() const { return descriptor_; }

  void commit();

  // Makes SIGINT, SIGTERM and SIGHUP remove the newest staged file before they end the process.
  static void remove_on_signals();

 private:
  std::string path_;
  std::string target_;  // path_, past any symbolic links
  std::string staging_path_;
  int descriptor_ = -1;
  bool committed_ = false;
};

}  // namespace riffle::exporting
