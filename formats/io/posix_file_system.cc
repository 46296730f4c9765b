// The file system of the operating system.
#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "formats/io/file_system.h"
#include "formats/io/write_queue.h"

namespace riffle {
namespace {

// Repeats a system call that a signal interrupted, and throws if it fails.
template <typename Call>
auto checked(std::string_view action, const std::string& path, Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) fail_with_errno(errno, action, path);
  }
}

// An NFS client remembers for up to a minute that a name was missing, or which file it stood for,
// although another node has made or replaced it since. Opening the directory makes the client
// check. A log lies three directories deep, counting the one that holds the dataset.
void refresh_parents(const std::string& path, int levels = 3) {
  const std::string directory = parent_path(path);
  if (levels > 1) refresh_parents(directory, levels - 1);
  const int opened = ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened >= 0) ::close(opened);
}

// Makes a system call on `path`, and once more if the failure may have come from such a cache.
template <typename Call>
int look_up(const std::string& path, Call call) {
  const int result = call();
  if (result >= 0 || (errno != ENOENT && errno != ESTALE)) return result;
  refresh_parents(path);
  return call();
}

int open_path(const std::string& path, int flags, std::string_view action) {
  return checked(action, path, [&] {
    return look_up(path, [&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); });
  });
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const std::string& path, int flags, std::string_view action)
      : number_(open_path(path, flags, action)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }
  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }
  int get() const { return number_; }

 private:
  int number_;
};

// Gives a new file or directory its parent's group, and those of its parent's permissions that are
// in `wanted`, so that one user's umask cannot lock out the others. Root also gives it to the
// parent's owner. Some file systems refuse all this, so a failure is no error.
void inherit_access(const Descriptor& file, const std::string& path, mode_t wanted) {
  struct stat own;
  struct stat parent;
  if (fstat(file.get(), &own) != 0 || stat(parent_path(path).c_str(), &parent) != 0) return;
  const uid_t owner = geteuid() == 0 ? parent.st_uid : own.st_uid;
  if ((own.st_uid != owner || own.st_gid != parent.st_gid) &&
      fchown(file.get(), owner, parent.st_gid) != 0 && own.st_gid != parent.st_gid) {
    // The file keeps our group, which gets only what "others" have in the parent. If an access list
    // let us in, the parent's owner is among the file's "others", and must be able to read it.
    if (own.st_uid != parent.st_uid) parent.st_mode |= S_IROTH | S_IXOTH;
    parent.st_mode = (parent.st_mode & ~S_IRWXG) | (parent.st_mode & S_IRWXO) << 3;
  }
  const mode_t mode = own.st_mode | (parent.st_mode & wanted);
  if (mode != own.st_mode) fchmod(file.get(), mode & ALLPERMS);
}

class PosixReadableFile : public ReadableFile {
 public:
  // Without O_NONBLOCK, a FIFO in a log's place would hang the reader.
  explicit PosixReadableFile(const std::string& path)
      : path_(path), file_(path, O_RDONLY | O_NONBLOCK, "open") {}

  uint64_t size() const override {
    struct stat status;
    checked("examine", path_, [&] { return fstat(file_.get(), &status); });
    return static_cast<uint64_t>(status.st_size);
  }

  size_t read(uint64_t offset, MutableBytes into) const override {
    size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = checked("read", path_, [&] {
        return pread(file_.get(), &into[done], into.size() - done,
                     static_cast<off_t>(offset + done));
      });
      if (count == 0) break;
      done += static_cast<size_t>(count);
    }
    return done;
  }

  void will_read(uint64_t offset, uint64_t size) const override {
    posix_fadvise(file_.get(), static_cast<off_t>(offset), static_cast<off_t>(size),
                  POSIX_FADV_WILLNEED);
  }

 private:
  std::string path_;
  Descriptor file_;
};

class PosixWritableFile : public WritableFile {
 public:
  PosixWritableFile(const std::string& path, WriteMode mode, WriteQueue& queue)
      : path_(path),
        file_(path, O_WRONLY | O_CREAT | (mode == WriteMode::shared ? 0 : O_TRUNC), "create"),
        direct_(wants_direct(mode) ? ::open(path.c_str(), O_WRONLY | O_DIRECT | O_CLOEXEC) : -1),
        queue_(queue) {
    inherit_access(file_, path, S_IRUSR | S_IRGRP | S_IROTH);
  }

  ~PosixWritableFile() override {
    while (queues() && !queue_.empty()) queue_.finish();
    if (queues()) queue_.finish_flushes();
  }

  size_t write(uint64_t offset, Bytes bytes) override {
    const auto at = static_cast<off_t>(offset);
    const ssize_t count = checked(
        "write", path_, [&] { return pwrite(file_.get(), bytes.data(), bytes.size(), at); });
    end_ = std::max(end_, offset + static_cast<uint64_t>(count));
    // Early write-back lets the disk work while we sort. It is a hint; sync reports any failure.
    unflushed_ += static_cast<size_t>(count);
    if (unflushed_ >= kWriteBackSize) {
      sync_file_range(file_.get(), flushed_, at + count - flushed_, SYNC_FILE_RANGE_WRITE);
      flushed_ = at + count;
      unflushed_ = 0;
    }
    return static_cast<size_t>(count);
  }

  void sync() override {
    PosixWritableFile::stop_queueing();
    checked("sync", path_, [&] { return fsync(file_.get()); });
  }

  void stop_queueing() override {
    if (!queues()) return;
    if (reserved_ > end_) resize(end_);
    // A device reports a failed flush only once, so the background flush may have got the error.
    const int error = queue_.finish_flushes();
    direct_.close();
    if (error != 0) fail_with_errno(error, "sync", path_);
  }

  bool queues() const override { return direct_.get() >= 0; }

  void start_write(uint64_t offset, Bytes bytes) override {
    end_ = std::max(end_, offset + bytes.size());
    // The kernel does not queue a write that extends its file, so the file grows ahead, sparsely.
    if (end_ > reserved_) {
      rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
      getrlimit(RLIMIT_FSIZE, &limit);
      resize(std::max<uint64_t>(end_, std::min<uint64_t>(end_ + kGrowth, limit.rlim_cur)));
    }
    queue_.start(direct_.get(), offset, bytes);
    // A virtual disk may cache gigabytes, and start on them only when it is told to flush.
    if (offset / kFlushSize != (offset + bytes.size()) / kFlushSize) {
      queue_.start_flush(direct_.get());
    }
  }

  size_t finish_write() override {
    const int64_t result = queue_.finish();
    // A device that needs coarser alignment says EINVAL; the caller then writes the usual way.
    if (result == -EINVAL) return 0;
    if (result < 0) fail_with_errno(static_cast<int>(-result), "write", path_);
    return static_cast<size_t>(result);
  }

 private:
  static constexpr size_t kWriteBackSize = 2 * kMiB;
  static constexpr size_t kFlushSize = 16 * kMiB;
  static constexpr size_t kGrowth = 256 * kMiB;

  // Network and parallel file systems are tuned for their own client caches.
  bool wants_direct(WriteMode mode) const {
    if (mode != WriteMode::automatic) return mode == WriteMode::direct;
    struct statfs system;
    return fstatfs(file_.get(), &system) == 0 &&
           (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC);
  }

  void resize(uint64_t size) {
    checked("write", path_, [&] { return ftruncate(file_.get(), static_cast<off_t>(size)); });
    reserved_ = size;
  }

  std::string path_;
  Descriptor file_;
  Descriptor direct_;
  WriteQueue& queue_;
  uint64_t end_ = 0;
  uint64_t reserved_ = 0;
  off_t flushed_ = 0;
  size_t unflushed_ = 0;
};

class PosixFileSystem : public FileSystem {
 public:
  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    return std::make_unique<PosixReadableFile>(path);
  }

  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
    return std::make_unique<PosixWritableFile>(path, mode, queue_);
  }

  PathKind kind(const std::string& path) override {
    struct stat status;
    if (look_up(path, [&] { return stat(path.c_str(), &status); }) == 0) {
      return S_ISDIR(status.st_mode) ? PathKind::directory : PathKind::file;
    }
    if (errno != ENOENT && errno != ENOTDIR) fail_with_errno(errno, "examine", path);
    return PathKind::missing;
  }

  bool is_link(const std::string& path) override {
    struct stat status;
    if (lstat(path.c_str(), &status) == 0) return S_ISLNK(status.st_mode);
    if (errno != ENOENT) fail_with_errno(errno, "examine", path);
    return false;
  }

  bool may_empty(const std::string& directory) override {
    return faccessat(AT_FDCWD, directory.c_str(), R_OK | W_OK | X_OK, AT_EACCESS) == 0 ||
           errno != EACCES;
  }

  std::vector<std::string> list(const std::string& directory) override {
    const auto close = [](DIR* stream) { closedir(stream); };
    const std::unique_ptr<DIR, decltype(close)> stream(opendir(directory.c_str()), close);
    if (!stream) fail_with_errno(errno, "list", directory);
    std::vector<std::string> names;
    for (;;) {
      errno = 0;
      const dirent* entry = readdir(stream.get());
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    if (errno != 0) fail_with_errno(errno, "list", directory);
    return names;
  }

  bool make_directory(const std::string& path, Access access) override {
    if (mkdir(path.c_str(), access == Access::owner_only ? 0700 : 0777) != 0) {
      if (errno != EEXIST) fail_with_errno(errno, "create the directory", path);
      if (access != Access::owner_only) return false;
      struct stat status;
      checked("examine", path, [&] { return lstat(path.c_str(), &status); });
      if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
          (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        fail(RIFFLE_IO_ERROR, path, " is not a directory of this user's alone");
      }
      return false;
    }
    if (access == Access::like_parent) {
      inherit_access(Descriptor(path, O_RDONLY | O_DIRECTORY, "open"), path, ACCESSPERMS | S_ISVTX);
    }
    return true;
  }

  void rename(const std::string& from, const std::string& to) override {
    checked("rename", from, [&] { return ::rename(from.c_str(), to.c_str()); });
  }

  void remove(const std::string& path) override {
    if (::remove(path.c_str()) != 0 && errno != ENOENT) fail_with_errno(errno, "remove", path);
  }

  void sync_directory(const std::string& path) override {
    // A dataset's parent may be a directory that we can pass through but not read.
    if (access(path.c_str(), R_OK) != 0 && errno == EACCES) return;
    const Descriptor directory(path, O_RDONLY | O_DIRECTORY, "open");
    // File systems whose names are durable at once refuse with EINVAL.
    checked("sync", path, [&] { return fsync(directory.get()) == 0 || errno == EINVAL ? 0 : -1; });
  }

 private:
  WriteQueue queue_;
};

}  // namespace

std::unique_ptr<FileSystem> posix_file_system() { return std::make_unique<PosixFileSystem>(); }

std::string absolute_path(const std::string& path) {
  if (path.empty()) fail(RIFFLE_INVALID_ARGUMENT, "the dataset's path is empty");
  std::string full = path;
  if (!path.starts_with('/')) {
    std::array<char, PATH_MAX> here;
    if (getcwd(here.data(), here.size()) == nullptr) fail_with_errno(errno, "locate", path);
    full = concat(here.data(), "/", path);
  }
  while (full.size() > 1 && full.ends_with('/')) full.pop_back();
  return full;
}

}  // namespace riffle
