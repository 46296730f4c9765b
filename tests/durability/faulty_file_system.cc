#include "tests/durability/faulty_file_system.h"

#include <deque>
#include <optional>

#include "formats/api/c_boundary.h"
#include "formats/stage/journal.h"
#include "query/maintenance/drop.h"
#include "shuffle/writer.h"

namespace riffle::model {

class FaultyFileSystem::Readable : public ReadableFile {
 public:
  Readable(const FaultyFileSystem& files, const std::string& path)
      : files_(files), path_(path), file_(files.real_->open(path)) {}

  uint64_t size() const override {
    files_.examine(path_);
    return file_->size();
  }

  size_t read(uint64_t offset, MutableBytes into) const override {
    files_.examine(path_);
    return file_->read(offset, into);
  }

 private:
  const FaultyFileSystem& files_;
  std::string path_;
  std::unique_ptr<ReadableFile> file_;
};

class FaultyFileSystem::Writable : public WritableFile {
 public:
  Writable(const FaultyFileSystem& files, const std::string& path, WriteMode mode)
      : files_(files),
        path_(path),
        queues_(mode == WriteMode::direct),
        file_(files.real_->create(path, queues_ ? WriteMode::buffered : mode)) {}

  ~Writable() override {
    while (!queue_.empty()) ignore_failure([this] { Writable::finish_write(); });
  }

  size_t write(uint64_t offset, Bytes bytes) override {
    files_.perform({Operation::write, path_, "", offset}, [&](Change& change, Fault fault) {
      if (fault == Fault::short_write) bytes = bytes.first((bytes.size() + 1) / 2);
      if (fault == Fault::no_progress) bytes = {};
      file_->write_all(offset, bytes, path_);
      change.data.assign(bytes.begin(), bytes.end());
    });
    return bytes.size();
  }

  void sync() override {
    files_.perform({Operation::sync, path_, ""}, [](Change&, Fault) {});
  }

  bool queues() const override { return queues_; }

  void start_write(uint64_t offset, Bytes bytes) override {
    const uint64_t bits = offset | bytes.size() | reinterpret_cast<uintptr_t>(bytes.data());
    if (bits % kAlignment != 0 || queue_.size() == kMostQueued) std::abort();
    files_.examine(path_);
    queue_.emplace_back(offset, bytes);
  }

  size_t finish_write() override {
    const auto [offset, bytes] = queue_.at(0);
    queue_.pop_front();
    return Writable::write(offset, bytes);
  }

 private:
  const FaultyFileSystem& files_;
  std::string path_;
  bool queues_;
  std::unique_ptr<WritableFile> file_;
  std::deque<std::pair<uint64_t, Bytes>> queue_;
};

std::unique_ptr<Job> FaultyFileSystem::open_job(const std::string& path, const RecordType& type,
                                                const std::string& settings, MPI_Comm comm) {
  const auto schema = make_schema(type);
  const auto options = writer_options(type, settings);
  const OpenRequest request{path.c_str(), &schema->schema, &options->options, this};
  Writer* writer = nullptr;
  must(guarded([&] { writer = Writer::open(comm, request).release(); }));
  // As in riffle_writer_open, so that all later calls go through the C API.
  return std::make_unique<Job>(reinterpret_cast<riffle_writer*>(writer), type, comm);
}

void FaultyFileSystem::drop(const std::string& path, int64_t step) {
  must(guarded([&] { drop_steps(*this, path, concat(step)); }));
}

void FaultyFileSystem::record(const Change& change) const {
  if (!journal_.empty()) append_to_journal(journal_, change);
}

void FaultyFileSystem::perform(Change change, FunctionRef<void(Change&, Fault)> effect) const {
  const Fault fault = before_change ? before_change(change) : before(change.operation);
  if (fault == Fault::no_space) fail(RIFFLE_NO_SPACE, "injected fault at ", change.path);
  if (fault != Fault::io_error) {
    const bool is_recorded = change.operation != Operation::examine && !journal_.empty();
    // Or another rank could see the effect, act on it, and be in the journal first.
    std::optional<JournalLock> turn;
    if (is_recorded) turn.emplace(parent_path(journal_), true);
    effect(change, fault);
    if (is_recorded) record(change);
  }
  if (fault == Fault::sent_twice) fail(RIFFLE_NOT_FOUND, "injected fault at ", change.path);
  if (fault == Fault::io_error || fault == Fault::lost_reply) {
    fail(RIFFLE_IO_ERROR, "injected fault at ", change.path);
  }
}

void FaultyFileSystem::examine(const std::string& path) const {
  perform({Operation::examine, path, ""}, [](Change&, Fault) {});
}

std::unique_ptr<ReadableFile> FaultyFileSystem::open(const std::string& path) {
  examine(path);
  return std::make_unique<Readable>(*this, path);
}

std::unique_ptr<WritableFile> FaultyFileSystem::create(const std::string& path, WriteMode mode) {
  std::unique_ptr<WritableFile> file;
  perform({Operation::create, path, "", mode == WriteMode::shared ? 0U : 1U},
          [&](Change&, Fault) { file = std::make_unique<Writable>(*this, path, mode); });
  return file;
}

PathKind FaultyFileSystem::kind(const std::string& path) {
  examine(path);
  return real_->kind(path);
}

bool FaultyFileSystem::is_link(const std::string& path) {
  examine(path);
  return real_->is_link(path);
}

bool FaultyFileSystem::may_empty(const std::string& directory) {
  examine(directory);
  return real_->may_empty(directory);
}

std::vector<std::string> FaultyFileSystem::list(const std::string& directory) {
  examine(directory);
  return real_->list(directory);
}

bool FaultyFileSystem::make_directory(const std::string& path, Access access) {
  bool created = false;
  perform({Operation::make_directory, path, ""},
          [&](Change&, Fault) { created = real_->make_directory(path, access); });
  return created;
}

void FaultyFileSystem::rename(const std::string& from, const std::string& to) {
  perform({Operation::rename, from, to}, [&](Change&, Fault) { real_->rename(from, to); });
}

void FaultyFileSystem::remove(const std::string& path) {
  perform({Operation::remove, path, ""}, [&](Change&, Fault) { real_->remove(path); });
}

void FaultyFileSystem::sync_directory(const std::string& path) {
  perform({Operation::sync_directory, path, ""},
          [&](Change&, Fault) { real_->sync_directory(path); });
}

}  // namespace riffle::model
