#include "query/dataset/io_counters.h"

namespace riffle {
namespace {

class CountingFile final : public ReadableFile {
 public:
  CountingFile(std::unique_ptr<ReadableFile> file, IoCounters& counters)
      : file_(std::move(file)), counters_(counters) {}

  uint64_t size() const override { return file_->size(); }
  size_t read(uint64_t offset, MutableBytes into) const override {
    const size_t size = file_->read(offset, into);
    counters_.count_read(size);
    return size;
  }

 private:
  std::unique_ptr<ReadableFile> file_;
  IoCounters& counters_;
};

class CountingFileSystem final : public ForwardingFileSystem {
 public:
  CountingFileSystem(FileSystem& files, IoCounters& counters)
      : ForwardingFileSystem(files), counters_(counters) {}

  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    auto file = std::make_unique<CountingFile>(ForwardingFileSystem::open(path), counters_);
    counters_.count_open(false);
    return file;
  }

 private:
  IoCounters& counters_;
};

}  // namespace

void IoCounters::count_read(uint64_t bytes) {
  bytes_read_ += bytes;
  ++reads_;
  if (total_ != nullptr) total_->count_read(bytes);
}

void IoCounters::count_open(bool is_log) {
  ++files_opened_;
  if (is_log) ++logs_opened_;
  if (total_ != nullptr) total_->count_open(is_log);
}

void IoCounters::report(Values& values) const {
  values.set_number("bytes_read", bytes_read_.load());
  values.set_number("reads", reads_.load());
  values.set_number("files_opened", files_opened_.load());
  values.set_number("logs_opened", logs_opened_.load());
}

std::unique_ptr<FileSystem> counting_file_system(FileSystem& files, IoCounters& counters) {
  return std::make_unique<CountingFileSystem>(files, counters);
}

}  // namespace riffle
