#include "formats/export/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "formats/base/error.h"

namespace riffle::exporting {
namespace {

std::atomic<StagedFile*> newest{nullptr};
uint64_t names_tried = 0;

}  // namespace

StagedFile::StagedFile(std::string path) : path_(std::move(path)), target_(path_) {
  struct stat existing {};
  const bool replaces = stat(path_.c_str(), &existing) == 0;
  if (replaces) {
    if (!S_ISREG(existing.st_mode)) {
      fail(RIFFLE_EXISTS, "cannot replace ", path_, ": it is not a regular file");
    }
    std::array<char, PATH_MAX> resolved;
    if (access(path_.c_str(), W_OK) != 0 || realpath(path_.c_str(), resolved.data()) == nullptr) {
      fail_with_errno(errno, "replace", path_);
    }
    target_ = resolved.data();
  }

  // Processes on other hosts, or killed ones, may have used the same process number.
  const std::string directory = target_.substr(0, target_.rfind('/') + 1);
  while (descriptor_ < 0) {
    staging_path_ = concat(directory, ".riffle-export.", getpid(), '.', names_tried++);
    descriptor_ = open(staging_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail_with_errno(errno, "create", path_);
  }
  older_ = newest.load();
  newest = this;
  if (replaces) fchmod(descriptor_, existing.st_mode & 0777);
}

StagedFile::~StagedFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!committed_) unlink(staging_path_.c_str());
  std::atomic<StagedFile*>* link = &newest;
  while (*link != this) link = &link->load()->older_;
  *link = older_.load();
}

void StagedFile::seal() {
  // A full disk or quota may show only now.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_with_errno(errno, "write", path_);
  close(std::exchange(descriptor_, -1));
}

void StagedFile::commit() {
  if (descriptor_ >= 0) seal();
  if (std::rename(staging_path_.c_str(), target_.c_str()) != 0)
    fail_with_errno(errno, "create", path_);
  committed_ = true;
}

void StagedFile::remove_and_end(int signal) {
  for (const StagedFile* file = newest; file != nullptr; file = file->older_) {
    unlink(file->staging_path_.c_str());
  }
  raise(signal);  // SA_RESETHAND has restored the default action
}

void StagedFile::remove_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup
    action.sa_handler = remove_and_end;
    action.sa_flags = SA_RESETHAND;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace riffle::exporting
