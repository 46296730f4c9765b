// A real file system with no byte free: a small tmpfs, mounted where only this process sees it.
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mount.h>

#include <fstream>

#include "formats/dataset/unlisted_steps.h"
#include "query/maintenance/drop.h"
#include "tests/durability/empty_bundle.h"
#include "tests/durability/stored_steps.h"

namespace riffle::test {
namespace {

class FullDisk : public StoredSteps {
 protected:
  void SetUp() override {
    mounted = unshare(CLONE_NEWNS) == 0 &&
              mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
              mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=2m,nr_inodes=64") == 0;
    if (!mounted) GTEST_SKIP() << "mounting a small file system needs root";
    for (const int step : {0, 1, 2}) write(step);
  }
  void TearDown() override {
    if (mounted) umount2(disk.c_str(), MNT_DETACH);
  }

  void fill(const std::string& file) const {
    std::ofstream(file, std::ios::app) << std::string(2 * kMiB, 'x');
    ASSERT_EQ(fs::space(disk).available, 0U);
  }

  // As a job that aborts when its log cannot grow.
  void fill_with_debris() { fill(directory.log_path(open(IfExists::append).begin_step(3), 0)); }

  std::string disk = parent_path(data.path());
  bool mounted = false;
};

TEST_F(FullDisk, AppendClearsTheDebris) {
  fill_with_debris();
  write(3);
  expect_rows({0, 1, 2, 3});
  EXPECT_EQ(entries(), 5U);
}

TEST_F(FullDisk, AppendClearsDebrisThatHoldsEveryInode) {
  const StepId id = open(IfExists::append).begin_step(3);
  uint32_t logs = 0;
  while (logs < 64 && std::ofstream(directory.log_path(id, logs))) ++logs;
  ASSERT_LT(logs, 64U);
  write(3);
  expect_rows({0, 1, 2, 3});
  EXPECT_EQ(entries(), 5U);
}

TEST_F(FullDisk, AppendWithNothingToFreeFailsAndLosesNothing) {
  fill(outside);
  try {
    open(IfExists::append);
    ADD_FAILURE() << "it opened";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), RIFFLE_NO_SPACE);
  }
  expect_rows({0, 1, 2});
  EXPECT_EQ(entries(), 4U);
}

TEST_F(FullDisk, OverwriteAndDropWorkWhateverHoldsTheSpace) {
  for (const bool debris : {true, false}) {
    const auto fill_up = [&] { debris ? fill_with_debris() : fill(outside); };
    fill_up();
    TestValues report;
    check(riffle_drop(path, "1", report.out()));
    EXPECT_GT(report.u64("bytes"), 2000 * data.schema().record_size());
    expect_rows({0, 2});
    fill_up();
    open(IfExists::overwrite);
    EXPECT_EQ(entries(), 1U);
    fs::remove(outside);
    for (const int step : {0, 1, 2}) write(step);
  }
}

TEST_F(FullDisk, AJobThatLostItsLogsForRoomCannotCommit) {
  DatasetWriter writer = open(IfExists::append);
  Manifest manifest = begin_empty(writer, 3);
  fill(directory.log_path(manifest.id, 0));
  free_debris(directory);
  EXPECT_THROW(writer.commit(manifest), Error);
  writer.discard();
  commit_empty(writer, 4);
  EXPECT_EQ(directory.read_catalog().find(3), nullptr);
  EXPECT_EQ(entries(), 5U);
}

TEST_F(FullDisk, ADropWhoseSpaceIsTakenAgainSaysSoAndCanBeRepeated) {
  struct Refilling : ForwardingFileSystem {
    using ForwardingFileSystem::ForwardingFileSystem;
    void remove(const std::string& name) override {
      ForwardingFileSystem::remove(name);
      refill();
    }
    std::function<void()> refill;
  } files(directory.files());
  files.refill = [&] { fill(outside); };
  files.refill();
  try {
    drop_steps(files, path, "last");
    ADD_FAILURE() << "it dropped";
  } catch (const Error& error) {
    EXPECT_MENTIONS(error.what(), "drop them again");
  }
  fs::remove(outside);
  check(riffle_drop(path, "last", nullptr));
  expect_rows({0, 1});
}

TEST_F(FullDisk, ADropOfPartOfABundleFreesNothingAndClaimsNothing) {
  DatasetWriter writer = open(IfExists::append);
  commit_empty_bundle(writer, 3, 5);
  fill(outside);
  EXPECT_EQ(riffle_drop(path, "3", nullptr), RIFFLE_NO_SPACE);
  EXPECT_THAT(riffle_last_error(), testing::Not(testing::HasSubstr("were removed")));
  EXPECT_NE(directory.read_catalog().find(3), nullptr);
  expect_rows({0, 1, 2});
  check(riffle_drop(path, "3:4", nullptr));
  EXPECT_EQ(directory.read_catalog().steps.size(), 3U);
}

}  // namespace
}  // namespace riffle::test
