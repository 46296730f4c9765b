// The real file system, with a say before every operation and a journal of those that took effect.
//
// With io=direct its files queue writes. It reads a queued write's memory as late as it may, so a
// buffer that is reused too early shows as damage.
#pragma once

#include <functional>

#include "formats/base/function_ref.h"
#include "formats/io/file_system.h"
#include "tests/durability/journal.h"
#include "tests/model/job.h"

namespace riffle::model {

enum class Fault {
  none,
  no_space,
  io_error,
  lost_reply,   // the operation takes effect and yet fails, as over a network
  sent_twice,   // the same, failing as a repeated rename does: its source is gone
  short_write,  // half of the bytes are written
  no_progress,  // none are
};

class FaultyFileSystem : public FileSystem {
 public:
  // Without a journal, nothing is recorded.
  explicit FaultyFileSystem(std::string journal = "") : journal_(std::move(journal)) {}

  std::function<Fault(Operation)> before = [](Operation) { return Fault::none; };
  // For a test that needs the path too. If it is set, it has the say instead.
  std::function<Fault(const Change&)> before_change;

  // Collective. As Job's constructor, with all I/O passing through here.
  std::unique_ptr<Job> open_job(const std::string& path, const RecordType& type,
                                const std::string& settings, MPI_Comm comm);
  // As riffle_drop.
  void drop(const std::string& path, int64_t step);
  void record(const Change& change) const;

  std::unique_ptr<ReadableFile> open(const std::string& path) override;
  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override;
  PathKind kind(const std::string& path) override;
  bool is_link(const std::string& path) override;
  bool may_empty(const std::string& directory) override;
  std::vector<std::string> list(const std::string& directory) override;
  bool make_directory(const std::string& path, Access access) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void sync_directory(const std::string& path) override;

 private:
  class Readable;
  class Writable;

  // `effect` may fill the change in.
  void perform(Change change, FunctionRef<void(Change&, Fault)> effect) const;
  void examine(const std::string& path) const;

  std::unique_ptr<FileSystem> real_ = posix_file_system();
  std::string journal_;
};

}  // namespace riffle::model
