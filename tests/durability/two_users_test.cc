// Two real users of one group, with any umask, share a dataset.
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "query/maintenance/drop.h"
#include "tests/durability/stored_steps.h"

namespace riffle::test {
namespace {

constexpr uid_t kOwner = 60001;
constexpr uid_t kColleague = 60002;
constexpr uid_t kRoot = 0;
constexpr gid_t kGroup = 60000;

// Each user's own group has the user's number.
void become(uid_t user, mode_t mask) {
  ASSERT_TRUE(seteuid(kRoot) == 0 && setegid(user) == 0 && seteuid(user) == 0);
  umask(mask);
}

class TwoUsers : public StoredSteps {
 protected:
  void SetUp() override {
    const std::string shared = parent_path(path);
    if (geteuid() != kRoot || setgroups(1, &kGroup) != 0 ||
        chown(shared.c_str(), kRoot, kGroup) != 0) {
      GTEST_SKIP() << "acting as other users needs root";
    }
    privileged = true;
    chmod(shared.c_str(), 02775);
    fs::remove_all(path);
    become(kOwner, 002);
    if (!fs::exists(shared)) GTEST_SKIP() << "other users cannot reach " << shared;
  }
  void TearDown() override {
    if (privileged) become(kRoot, 022);
  }

  bool privileged = false;
};

TEST_F(TwoUsers, NobodysUmaskLocksTheOwnerOut) {
  for (const mode_t mode : {02770, 0770}) {
    for (const uid_t other : {kColleague, kRoot}) {
      for (const mode_t mask : {022, 077}) {
        SCOPED_TRACE(concat("mode ", mode, ", user ", other, ", umask ", mask));
        become(kOwner, mask);
        open(IfExists::overwrite);
        chmod(path, mode);
        for (const int step : {0, 1}) write(step);
        DatasetWriter running = open(IfExists::append);
        commit_empty(running, 8);

        become(other, mask);
        check(riffle_drop(path, "0", nullptr));
        become(kOwner, mask);
        commit_empty(running, 9);

        become(other, mask);
        for (const int step : {1, 2}) write(step);
        become(kOwner, mask);
        expect_rows({1, 2});
        check(riffle_drop(path, "2:", nullptr));
        EXPECT_EQ(entries(), 2U);
      }
    }
  }
}

TEST_F(TwoUsers, NorDoesAColleagueWhoCannotGiveTheDirectorysGroup) {
  for (const int step : {0, 1}) write(step);
  become(kRoot, 022);
  ASSERT_EQ(chown(path, kOwner, kGroup + 9), 0);
  chmod(path, 0777);
  become(kColleague, 077);
  ASSERT_TRUE(seteuid(kRoot) == 0 && setegid(kGroup) == 0 && seteuid(kColleague) == 0);
  check(riffle_drop(path, "0", nullptr));
  write(2);
  become(kOwner, 022);
  expect_rows({1, 2});
}

TEST_F(TwoUsers, APrivateDatasetStaysPrivate) {
  become(kOwner, 077);
  const StepId id = write(0);
  for (const std::string& file : {directory.catalog_path(), directory.log_path(id, 0)}) {
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST_F(TwoUsers, AColleaguesLeftoverStagingDirectoryStopsNoCommit) {
  write(0);
  become(kColleague, 077);
  fs::create_directory(directory.staging_path(7));
  std::ofstream(directory.staging_path(7) + "/catalog") << "staged";
  become(kOwner, 002);
  for (const int step : {1, 2}) write(step);
  expect_rows({0, 1, 2});
}

TEST_F(TwoUsers, ADropThatMayNotDeleteFailsAndChangesNothing) {
  write(0);
  chmod(directory.step_path(write(1)).c_str(), 0755);
  become(kColleague, 022);
  EXPECT_EQ(riffle_drop(path, "all", nullptr), RIFFLE_IO_ERROR);
  EXPECT_MENTIONS(riffle_last_error(), "Permission denied");
  expect_rows({0, 1});
}

// In a sticky directory the refusal shows only when a file is removed.
TEST_F(TwoUsers, ADropThatLeavesFilesFailsAndTheOwnersNextJobClearsThem) {
  write(0);
  chmod(directory.step_path(write(1)).c_str(), 03775);
  become(kColleague, 022);
  EXPECT_EQ(riffle_drop(path, "1", nullptr), RIFFLE_IO_ERROR);
  EXPECT_MENTIONS(riffle_last_error(), "files remain");
  become(kOwner, 022);
  open(IfExists::append);
  EXPECT_EQ(entries(), 2U);
  expect_rows({0});
}

}  // namespace
}  // namespace riffle::test
