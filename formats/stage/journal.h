// A journal: what one rank has put on the stage for one commit, and all that it takes to finish the
// job's work from there. It is only ever appended to, and is never synced.
#pragma once

#include "formats/dataset/dataset_directory.h"

namespace riffle {

// The files of a step that a rank writes.
enum class StepFile : uint32_t { log, bounds };
constexpr size_t kStepFiles = 2;

struct JournalHeader {
  std::string dataset;
  StepId first;  // of the commit's steps
  uint64_t writer = 0;
  uint32_t rank = 0;
  uint32_t log_file = 0;

  std::string path_of(StepFile file, FileSystem& files) const;
  // Within journal_directory. It begins with job_prefix.
  std::string name() const;
  std::string job_prefix() const;
  // Whether a name is that of a journal of an earlier job on the same dataset.
  bool supersedes(std::string_view other) const;
};

// Each user has a directory in the stage, which others cannot enter.
std::string journal_directory(const std::string& stage);
bool is_journal_name(std::string_view name);

// Tells a journal that a process is using from one that was left. A file system without locks makes
// all look left.
class JournalLock {
 public:
  // With `waits`, for as long as another process holds it.
  explicit JournalLock(const std::string& path, bool waits = false);
  JournalLock(const JournalLock&) = delete;
  JournalLock& operator=(const JournalLock&) = delete;
  ~JournalLock();

  bool is_refused() const { return is_refused_; }
  // Whether the file was removed before the lock was taken, or since.
  bool is_removed() const;

 private:
  int descriptor_;
  bool is_refused_;
};

// After a failure, the first size() bytes are sound, and nothing more may be added.
class JournalWriter {
 public:
  static constexpr size_t kLargestPiece = 256 * kKiB;

  JournalWriter(FileSystem& files, std::string path, const JournalHeader& header);

  uint64_t size() const { return size_; }
  // A piece of a file. Of one that went straight to the dataset, only the checksum is kept.
  void add(StepFile file, uint64_t offset, Bytes piece, bool is_written_through);
  // Rank 0 gives the file of manifests.
  void end(Bytes manifests);

 private:
  void append(uint32_t kind, StepFile file, uint64_t offset, Bytes bytes);

  std::string path_;
  std::unique_ptr<WritableFile> file_;
  JournalLock lock_;
  uint64_t size_ = 0;
};

// Copies a journal's pieces to the dataset. Whatever is wrong with it is RIFFLE_DAMAGED.
// Mapping it would save a third of the time, but a failing device would then kill the process.
class JournalReader {
 public:
  JournalReader(FileSystem& files, std::string path);
  // Whether its writer died before the header was there.
  static bool lacks_header(const ReadableFile& file);

  const JournalHeader& header() const { return header_; }
  uint64_t position() const { return position_; }

  // For one who is not its writer: what it ends with, or nothing if it was cut short.
  std::optional<Buffer> find_end() const;
  // Returns false at the end. `buffer` has kLargestPiece bytes. With `checks_all`, pieces that were
  // written through are read back.
  bool copy_next(MutableBytes buffer, bool checks_all);
  // Makes the pieces durable.
  void sync();

 private:
  struct Entry;

  Entry entry_at(uint64_t position) const;
  void read_checked(const ReadableFile& file, uint64_t offset, const Entry& entry,
                    MutableBytes into) const;
  Buffer payload_at(uint64_t position, const Entry& entry) const;

  FileSystem& files_;
  std::string path_;
  std::unique_ptr<ReadableFile> file_;
  JournalHeader header_;
  uint64_t position_ = 0;
  std::array<std::unique_ptr<WritableFile>, kStepFiles> targets_;
};

}  // namespace riffle
