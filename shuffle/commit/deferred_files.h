// The files that one rank writes for one commit. To those who write them it is a file system, whose
// files stay open from step to step, go by way of the stage if there is one, and are synced later.
#pragma once

#include <functional>
#include <utility>

#include "shuffle/commit/stage.h"

namespace riffle {

class DeferredFiles final : public ForwardingFileSystem {
 public:
  // `stage` may be null. `wake` is called when enough has been staged to be worth copying.
  DeferredFiles(FileSystem& files, JournalHeader header, Stage* stage, std::function<void()> wake);
  // Removes the journal, unless it is kept.
  ~DeferredFiles() override;
  void keep_journal() { journal_path_.clear(); }

  // ---- For the writer's thread, up to seal ----

  // Of the log or the bounds.
  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override;
  // Since the last call.
  StageUse take_use() {
    return std::exchange(use_, use_ == StageUse::full ? StageUse::used : use_);
  }
  uint64_t take_staged_bytes() { return std::exchange(staged_bytes_, 0); }
  // Returns false if there is a stage, and yet 'riffle drain' could not finish these files.
  bool seal(Bytes manifests) noexcept;

  // ---- For whoever drains ----

  // Whether to copy before the seal. That takes processor time from a simulation that is waiting.
  bool is_pressing() const { return stage_ != nullptr && stage_->is_half_full(); }
  // Copies a piece from the stage, and returns false if there was none.
  bool copy_next(MutableBytes buffer);
  // Once all is sealed and copied.
  void sync();
  // Nothing more reaches the dataset after this.
  void close() noexcept;

 private:
  class File;

  WritableFile& direct(StepFile file, WriteMode mode);
  size_t write(StepFile file, uint64_t offset, Bytes bytes);
  template <typename Work>
  bool on_stage(Work work) noexcept;

  FileSystem& real_;
  JournalHeader header_;
  Stage* stage_;
  std::function<void()> wake_;
  std::array<std::unique_ptr<WritableFile>, kStepFiles> direct_;
  std::string journal_path_;
  std::optional<JournalWriter> journal_;
  StageUse use_ = StageUse::used;
  uint64_t staged_bytes_ = 0;
  // Of the journal, up to the end of its last piece; 0 before the first.
  std::atomic<uint64_t> copyable_ = 0;
  std::optional<JournalReader> reader_;
};

}  // namespace riffle
