// The ways in which network file systems differ from local ones.
#undef _FORTIFY_SOURCE  // it would define open in the header
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

#include "query/maintenance/drop.h"
#include "tests/durability/stored_steps.h"

namespace {

// As an NFS client that remembers a name as missing until its directory is opened.
std::string remembered_as_missing;

}  // namespace

// Takes the place of the C library's, for the code that is linked into this program.
extern "C" int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (!remembered_as_missing.empty()) {
    if (path == riffle::parent_path(remembered_as_missing)) {
      remembered_as_missing.clear();
    } else if (std::string_view(path).starts_with(remembered_as_missing)) {
      errno = ENOENT;
      return -1;
    }
  }
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

namespace riffle::test {
namespace {

using NetworkFileSystem = StoredSteps;

TEST_F(NetworkFileSystem, ARememberedFailedLookUpIsCheckedAgain) {
  const StepId id = write(0);
  for (const std::string& name :
       {data.path(), directory.step_path(id), directory.manifest_path(id)}) {
    remembered_as_missing = name;
    EXPECT_EQ(directory.load_manifest(id).manifest.records, 2000U);
    EXPECT_EQ(remembered_as_missing, "");
  }
  remembered_as_missing = data.path();
  EXPECT_NO_THROW(directory.files().create(directory.log_path(id, 99), WriteMode::buffered));
  EXPECT_EQ(remembered_as_missing, "");
}

// NFS fails the reading of a file that another node has replaced since it was opened.
TEST_F(NetworkFileSystem, ACatalogThatGoesStaleIsOpenedAgain) {
  struct StaleFile : ReadableFile {
    uint64_t size() const override { return 100; }
    size_t read(uint64_t, MutableBytes) const override { fail_with_errno(ESTALE, "read", "it"); }
  };
  struct Nfs : ForwardingFileSystem {
    using ForwardingFileSystem::ForwardingFileSystem;
    std::unique_ptr<ReadableFile> open(const std::string& name) override {
      return ++opens % 3 != 0 ? std::make_unique<StaleFile>() : ForwardingFileSystem::open(name);
    }
    int opens = 0;
  } files(directory.files());
  for (const int step : {0, 1}) write(step);
  drop_steps(files, path, "0");
  expect_rows({1});
}

// BeeGFS unlinks the target first, which for a moment would leave the dataset without a catalog.
TEST_F(NetworkFileSystem, NoRenameCrossesDirectories) {
  struct BeeGfs : ForwardingFileSystem {
    using ForwardingFileSystem::ForwardingFileSystem;
    void rename(const std::string& from, const std::string& to) override {
      ++renames;
      EXPECT_EQ(parent_path(from), parent_path(to));
      ForwardingFileSystem::rename(from, to);
    }
    int renames = 0;
  } files(directory.files());
  DatasetWriter writer({files, path}, data.schema(), IfExists::append, {});
  commit_empty(writer, 0);
  drop_steps(files, path, "0");
  EXPECT_EQ(files.renames, 4);
}

}  // namespace
}  // namespace riffle::test
