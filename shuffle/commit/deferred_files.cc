#include "shuffle/commit/deferred_files.h"

namespace riffle {
namespace {

constexpr uint64_t kWorthCopying = 4 * kMiB;

}  // namespace

class DeferredFiles::File final : public WritableFile {
 public:
  // `direct` is null with a stage.
  File(DeferredFiles& files, StepFile which, WritableFile* direct)
      : files_(files), which_(which), direct_(direct) {}
  // The memory of queued writes is about to be used again.
  ~File() override {
    while (queued_ > 0) ignore_failure([this] { File::finish_write(); });
  }

  size_t write(uint64_t offset, Bytes bytes) override {
    return direct_ != nullptr ? direct_->write(offset, bytes) : files_.write(which_, offset, bytes);
  }
  void sync() override {
    if (direct_ != nullptr) direct_->stop_queueing();
  }

  bool queues() const override { return direct_ != nullptr && direct_->queues(); }
  void start_write(uint64_t offset, Bytes bytes) override {
    direct_->start_write(offset, bytes);
    ++queued_;
  }
  size_t finish_write() override {
    --queued_;
    return direct_->finish_write();
  }

 private:
  DeferredFiles& files_;
  StepFile which_;
  WritableFile* direct_;
  size_t queued_ = 0;
};

// No failure of the stage fails a step. It is not tried again before the next commit.
template <typename Work>
bool DeferredFiles::on_stage(Work work) noexcept {
  if (use_ > StageUse::full) return false;
  const riffle_status status = catch_all(work, [](riffle_status, const char*) {});
  if (status != RIFFLE_OK) use_ = status == RIFFLE_NOT_FOUND ? StageUse::missing : StageUse::failed;
  return status == RIFFLE_OK;
}

DeferredFiles::DeferredFiles(FileSystem& files, JournalHeader header, Stage* stage,
                             std::function<void()> wake)
    : ForwardingFileSystem(files),
      real_(files),
      header_(std::move(header)),
      stage_(stage),
      wake_(std::move(wake)) {
  if (stage_ == nullptr) return;
  on_stage([this] {
    journal_path_ = stage_->prepare(header_);
    journal_.emplace(real_, journal_path_, header_);
    // An open file outlives a cleaner that wipes the stage.
    reader_.emplace(real_, journal_path_);
  });
}

DeferredFiles::~DeferredFiles() {
  if (!journal_path_.empty()) ignore_failure([this] { real_.remove(journal_path_); });
  if (stage_ != nullptr) stage_->give_back(copyable_);
}

WritableFile& DeferredFiles::direct(StepFile file, WriteMode mode) {
  std::unique_ptr<WritableFile>& open = direct_[static_cast<size_t>(file)];
  if (!open) open = real_.create(header_.path_of(file, real_), mode);
  return *open;
}

std::unique_ptr<WritableFile> DeferredFiles::create(const std::string& path, WriteMode mode) {
  const StepFile file =
      path == header_.path_of(StepFile::log, real_) ? StepFile::log : StepFile::bounds;
  // A bundle's logs begin anywhere, and queued writes must be aligned.
  if (header_.first.is_bundled && mode != WriteMode::shared) mode = WriteMode::buffered;
  return std::make_unique<File>(*this, file, stage_ != nullptr ? nullptr : &direct(file, mode));
}

size_t DeferredFiles::write(StepFile file, uint64_t offset, Bytes bytes) {
  bytes = bytes.first(std::min(bytes.size(), JournalWriter::kLargestPiece));
  const auto add = [&](bool is_written_through) {
    journal_->add(file, offset, bytes, is_written_through);
    const uint64_t before = copyable_.exchange(journal_->size());
    stage_->take(journal_->size() - before);
    if (before / kWorthCopying != journal_->size() / kWorthCopying && is_pressing()) wake_();
  };
  if (!stage_->has_room(bytes.size())) {
    use_ = std::max(use_, StageUse::full);
  } else if (on_stage([&] { add(false); })) {
    staged_bytes_ += bytes.size();
    return bytes.size();
  }
  // Whoever drains writes the rest of the file.
  bytes = bytes.first(direct(file, WriteMode::shared).write(offset, bytes));
  on_stage([&] { add(true); });
  return bytes.size();
}

bool DeferredFiles::seal(Bytes manifests) noexcept {
  return stage_ == nullptr || on_stage([&] { journal_->end(manifests); });
}

bool DeferredFiles::copy_next(MutableBytes buffer) {
  return reader_ && reader_->position() < copyable_ && reader_->copy_next(buffer, false);
}

void DeferredFiles::sync() {
  if (reader_) reader_->sync();
  for (const std::unique_ptr<WritableFile>& file : direct_) {
    if (file) file->sync();
  }
}

void DeferredFiles::close() noexcept {
  reader_.reset();
  direct_ = {};
}

}  // namespace riffle
