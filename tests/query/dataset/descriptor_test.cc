// What a query does when descriptors are few, or go stale.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "query/maintenance/verify.h"
#include "query/scan/count.h"
#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

// Takes all of the process's descriptors but a few.
class Shortage {
 public:
  explicit Shortage(size_t left) {
    getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit low{128, before_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &low);
    for (int taken = 0; (taken = open("/dev/null", O_RDONLY)) >= 0;) taken_.push_back(taken);
    for (; left > 0; --left, taken_.pop_back()) close(taken_.back());
  }
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage() {
    for (const int taken : taken_) close(taken);
    setrlimit(RLIMIT_NOFILE, &before_);
  }

 private:
  rlimit before_{};
  std::vector<int> taken_;
};

// As on NFS, a descriptor is stale once its path names another file, or none.
class NetworkFileSystem : public ForwardingFileSystem {
 public:
  NetworkFileSystem() : NetworkFileSystem(posix_file_system()) {}

  std::function<void(const std::string& path)> after_open = [](const std::string&) {};

  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    auto file = std::make_unique<File>(path, real_->open(path));
    after_open(path);
    return file;
  }

 private:
  explicit NetworkFileSystem(std::unique_ptr<FileSystem> real)
      : ForwardingFileSystem(*real), real_(std::move(real)) {}

  class File : public ReadableFile {
   public:
    File(std::string path, std::unique_ptr<ReadableFile> real)
        : path_(std::move(path)), real_(std::move(real)), inode_(inode()) {}

    uint64_t size() const override { return real_->size(); }
    size_t read(uint64_t offset, MutableBytes into) const override {
      if (inode() != inode_) fail_with_errno(ESTALE, "read", path_);
      return real_->read(offset, into);
    }

   private:
    ino_t inode() const {
      struct stat status;
      return stat(path_.c_str(), &status) == 0 ? status.st_ino : 0;
    }

    std::string path_;
    std::unique_ptr<ReadableFile> real_;
    ino_t inode_;
  };

  std::unique_ptr<FileSystem> real_;
};

class DescriptorTest : public testing::Test {
 protected:
  static constexpr uint64_t kRecords = 12000;

  DescriptorTest() {
    for (int step = 0; step < 3; ++step) write(step);
  }

  void write(int step) {
    const Manifest manifest =
        data_.write(step, particles(data_.schema(), kRecords / 3, KeyShape::uniform, step),
                    {.logs = 12, .run_rows = 200});
    log_ = data_.directory().log_path(manifest.id, 0);
  }

  // It must read every log, and would pass over one that it took for damaged.
  static uint64_t count_skipping_damage(const std::shared_ptr<Dataset>& dataset) {
    Query query(dataset);
    query.skip_damaged = true;
    Execution execution(query);
    return count_query(execution);
  }

  static riffle_status status_of_count(const std::shared_ptr<Dataset>& dataset) {
    return catch_all([&] { count_skipping_damage(dataset); }, [](riffle_status, const char*) {});
  }

  std::shared_ptr<Dataset> open_data(FileSystem* files = nullptr) const {
    return std::make_shared<Dataset>(data_.path(), ReadOptions(), files);
  }

  // As rsync does it.
  static void replace_with_copy(const std::string& path) {
    std::filesystem::copy_file(path, path + ".new");
    std::filesystem::rename(path + ".new", path);
  }

  TestDataset data_{particle_schema(RIFFLE_F32)};
  std::string log_;  // of the step written last
};

// The undefined-behaviour sanitizer needs a pipe to check a virtual call, and finds fault without.
#ifdef __SANITIZE_ADDRESS__
#define SKIP_IF_SANITIZED() GTEST_SKIP() << "the sanitizers need descriptors of their own"
#else
#define SKIP_IF_SANITIZED()
#endif

TEST_F(DescriptorTest, OneIsEnoughForManyThreads) {
  SKIP_IF_SANITIZED();
  for (const size_t left : {1, 2, 7}) {
    const auto dataset = open_data();
    const Shortage shortage(left);
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int round = 0; round < 10; ++round) {
          EXPECT_EQ(count_skipping_damage(dataset), kRecords);
          dataset->refresh();
        }
      });
    }
  }
}

TEST_F(DescriptorTest, TheHostIsLeftSome) {
  SKIP_IF_SANITIZED();
  const auto opened_before = open_data();
  const Shortage shortage(12);
  for (const auto& dataset : {opened_before, open_data()}) {
    EXPECT_EQ(count_skipping_damage(dataset), kRecords);
  }
  EXPECT_NO_THROW(posix_file_system()->open(log_));
}

TEST_F(DescriptorTest, NoneIsAFailureAndNoDamage) {
  SKIP_IF_SANITIZED();
  const auto dataset = open_data();
  {
    const Shortage shortage(0);
    EXPECT_EQ(status_of_count(dataset), RIFFLE_IO_ERROR);
  }
  EXPECT_EQ(count_skipping_damage(dataset), kRecords);
}

TEST_F(DescriptorTest, AStaleLogIsLookedForAgain) {
  NetworkFileSystem files;
  const auto dataset = open_data(&files);
  EXPECT_EQ(count_skipping_damage(dataset), kRecords);
  replace_with_copy(log_);
  EXPECT_EQ(count_skipping_damage(dataset), kRecords);
  std::filesystem::remove(log_);
  EXPECT_LT(count_skipping_damage(dataset), kRecords);
  write(2);
  EXPECT_EQ(status_of_count(dataset), RIFFLE_STALE);
}

TEST_F(DescriptorTest, VerifyLooksForAStaleLogAgain) {
  for (const bool rewrites_step : {false, true}) {
    NetworkFileSystem files;
    bool struck = false;
    files.after_open = [&](const std::string& path) {
      if (path != log_ || std::exchange(struck, true)) return;
      rewrites_step ? write(2) : replace_with_copy(path);
    };
    const VerifyReport report = verify_dataset(files, data_.path(), "all", {});
    EXPECT_TRUE(struck);
    EXPECT_EQ(report.problems, std::vector<std::string>());
    EXPECT_EQ(report.records, kRecords);
  }
}

}  // namespace
}  // namespace riffle::test
