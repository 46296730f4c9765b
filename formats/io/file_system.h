// The one seam through which all I/O on a dataset passes. Tests put a faulty file system here.
//
// Failures are thrown as Errors that name the path: RIFFLE_NOT_FOUND, RIFFLE_NO_SPACE or
// RIFFLE_IO_ERROR. Data is durable once its file is synced, and a name once its directory is.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/base/bytes.h"

namespace riffle {

// Safe to share between threads.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  virtual uint64_t size() const = 0;
  // Returns the bytes read, which are fewer only where the file ends.
  virtual size_t read(uint64_t offset, MutableBytes into) const = 0;
  // A hint, so that the device can work on many reads at once.
  virtual void will_read(uint64_t /*offset*/, uint64_t /*size*/) const {}
};

// Destroying one waits for its queued writes, and closes it.
class WritableFile {
 public:
  static constexpr size_t kAlignment = 4096;
  static constexpr size_t kMostQueued = 64;

  virtual ~WritableFile() = default;
  // Returns the bytes written, which may be fewer.
  virtual size_t write(uint64_t offset, Bytes bytes) = 0;
  // Makes all finished writes durable. Nothing is written afterwards.
  virtual void sync() = 0;

  // A file that queues also takes writes that go on in the background, up to kMostQueued of them.
  // Their offset, address and size are multiples of kAlignment.
  virtual bool queues() const { return false; }
  virtual void start_write(uint64_t offset, Bytes bytes);
  // Waits for the oldest, and returns the bytes it wrote.
  virtual size_t finish_write();
  // Once all have finished. It then queues no more, and another thread may sync and destroy it.
  virtual void stop_queueing() {}

  void write_all(uint64_t offset, Bytes bytes, const std::string& path);
};

enum class WriteMode {
  automatic,  // direct where that is known to be faster
  buffered,
  direct,  // queued writes bypass the page cache, if the file system allows it
  shared,  // buffered; other processes write other parts, and may have made the file
};

enum class PathKind { missing, file, directory };

// Who may use a new directory.
enum class Access {
  by_umask,
  like_parent,  // also whoever may use the directory that it is in
  owner_only,   // and it fails if the name is taken by anything but such a directory
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual std::unique_ptr<ReadableFile> open(const std::string& path) = 0;
  // Whoever may read the directory may read the new file, whatever the umask.
  virtual std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) = 0;

  // Of what a symbolic link leads to.
  virtual PathKind kind(const std::string& path) = 0;
  virtual bool is_link(const std::string& path) = 0;
  // False if this user is known to lack the permission to remove what the directory holds.
  virtual bool may_empty(const std::string& directory) = 0;
  virtual std::vector<std::string> list(const std::string& directory) = 0;
  // False if the name is taken.
  virtual bool make_directory(const std::string& path, Access access) = 0;
  // Replaces a file at `to`. On BeeGFS that is atomic only within one directory.
  virtual void rename(const std::string& from, const std::string& to) = 0;
  // Removes a file, a link or an empty directory. A missing one is no failure.
  virtual void remove(const std::string& path) = 0;
  virtual void sync_directory(const std::string& path) = 0;

  // Creates a file with these bytes, and syncs it.
  void write_file(const std::string& path, Bytes bytes);
};

// Passes every call on to another file system, which outlives it. Override those to change.
class ForwardingFileSystem : public FileSystem {
 public:
  explicit ForwardingFileSystem(FileSystem& files) : files_(files) {}

  std::unique_ptr<ReadableFile> open(const std::string& path) override { return files_.open(path); }
  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
    return files_.create(path, mode);
  }
  PathKind kind(const std::string& path) override { return files_.kind(path); }
  bool is_link(const std::string& path) override { return files_.is_link(path); }
  bool may_empty(const std::string& path) override { return files_.may_empty(path); }
  std::vector<std::string> list(const std::string& path) override { return files_.list(path); }
  bool make_directory(const std::string& path, Access access) override {
    return files_.make_directory(path, access);
  }
  void rename(const std::string& from, const std::string& to) override { files_.rename(from, to); }
  void remove(const std::string& path) override { files_.remove(path); }
  void sync_directory(const std::string& path) override { files_.sync_directory(path); }

 private:
  FileSystem& files_;
};

// The real one. It outlives the files it creates, and has one that queues open at a time.
std::unique_ptr<FileSystem> posix_file_system();

// The directory that holds `path`.
std::string parent_path(const std::string& path);

// Names the same file even if the process later changes its directory.
std::string absolute_path(const std::string& path);

}  // namespace riffle
