#include "bench/scale/modelled_disk.h"

#include <simgrid/actor.h>
#include <simgrid/engine.h>

#include <algorithm>
#include <array>

#include "bench/scale/meters.h"

namespace riffle::scale {
namespace {

class ModelledLog final : public WritableFile {
 public:
  explicit ModelledLog(double bytes_per_second) : bytes_per_second_(bytes_per_second) {}

  size_t write(uint64_t /*offset*/, Bytes bytes) override {
    wait_until(enqueue(bytes.size()));
    return bytes.size();
  }
  void sync() override { wait_until(idle_at_); }

  bool queues() const override { return true; }
  void start_write(uint64_t /*offset*/, Bytes bytes) override {
    queue_[started_++ % kMostQueued] = {bytes.size(), enqueue(bytes.size())};
  }
  size_t finish_write() override {
    const Write& oldest = queue_[finished_++ % kMostQueued];
    wait_until(oldest.done_at);
    return oldest.size;
  }

 private:
  struct Write {
    size_t size;
    double done_at;
  };

  // Returns when the bytes will have been written.
  double enqueue(size_t size) {
    const OffTheClock pause;  // also brings the simulated clock up to date
    idle_at_ = std::max(idle_at_, simgrid_get_clock());
    return idle_at_ += static_cast<double>(size) / bytes_per_second_;
  }

  static void wait_until(double time) {
    const OffTheClock pause;
    sg_actor_sleep_until(time);
  }

  double bytes_per_second_;
  double idle_at_ = 0;
  std::array<Write, kMostQueued> queue_{};
  size_t started_ = 0;
  size_t finished_ = 0;
};

class ModelledDisk final : public ForwardingFileSystem {
 public:
  ModelledDisk(std::unique_ptr<FileSystem> real, double bytes_per_second)
      : ForwardingFileSystem(*real), real_(std::move(real)), bytes_per_second_(bytes_per_second) {}

  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
    const bool is_log = std::string_view(path).substr(path.rfind('/')).starts_with("/log-");
    return is_log ? std::make_unique<ModelledLog>(bytes_per_second_) : real_->create(path, mode);
  }

  // A simulation's files need not be durable.
  void sync_directory(const std::string& /*path*/) override {}

 private:
  std::unique_ptr<FileSystem> real_;
  double bytes_per_second_;
};

}  // namespace

std::unique_ptr<FileSystem> modelled_disk(double bytes_per_second) {
  return std::make_unique<ModelledDisk>(posix_file_system(), bytes_per_second);
}

}  // namespace riffle::scale
