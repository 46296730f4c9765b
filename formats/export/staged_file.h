// A file that appears at its path whole or not at all.
#pragma once

#include <atomic>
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

  // Makes the content durable and closes the descriptor, so that any number of files can wait for
  // their commit.
  void seal();
  void commit();

  // Makes SIGINT, SIGTERM and SIGHUP remove all staged files before they end the process.
  static void remove_on_signals();

 private:
  static void remove_and_end(int signal);

  std::string path_;
  std::string target_;  // path_, past any symbolic links
  std::string staging_path_;
  int descriptor_ = -1;
  bool committed_ = false;
  std::atomic<StagedFile*> older_{nullptr};  // destroying the newest first is the fastest
};

}  // namespace riffle::exporting
