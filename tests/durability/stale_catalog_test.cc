// Whole steps that the catalog does not list, and steps behind links, are never deleted unasked.
#include "tests/durability/stored_steps.h"

namespace riffle::test {
namespace {

class StaleCatalog : public StoredSteps {
 protected:
  StaleCatalog() {
    for (const int step : {0, 1, 2}) ids.push_back(write(step));
  }

  // As in a copy that gets new files, but keeps those that it has.
  void keeping_the_catalog(const std::function<void()>& change) {
    fs::copy(directory.catalog_path(), outside);
    change();
    fs::rename(outside, directory.catalog_path());
  }

  void write_unlisted(const Steps& steps) {
    keeping_the_catalog([&] {
      for (const int64_t step : steps) ids.push_back(write(step));
    });
  }

  TestValues verify(riffle_status expected) {
    TestValues report;
    EXPECT_EQ(riffle_verify(path, nullptr, nullptr, nullptr, report.out()), expected);
    return report;
  }

  void rebuild() { check(riffle_rebuild_catalog(path, nullptr)); }

  std::vector<StepId> ids;
};

TEST_F(StaleCatalog, IsAProblemUntilItIsRebuilt) {
  write_unlisted({3, 4, 5});
  const TestValues report = verify(RIFFLE_DAMAGED);
  EXPECT_EQ(report.u64("problem_count"), 3U);
  for (const int i : {3, 4, 5})
    EXPECT_MENTIONS(report.text("problems"), directory.step_path(ids[i]));
  rebuild();
  expect_rows({0, 1, 2, 3, 4, 5});
}

TEST_F(StaleCatalog, CostsNoStepHoweverManyJobsFollow) {
  write_unlisted({3, 4});
  for (const int step : {6, 7, 8}) write(step);
  check(riffle_drop(path, "0", nullptr));
  open(IfExists::append);
  EXPECT_MENTIONS(verify(RIFFLE_OK).text("notes"), directory.step_path(ids[4]));
  rebuild();
  expect_rows({1, 2, 3, 4, 6, 7, 8});
  EXPECT_EQ(verify(RIFFLE_OK).text("notes"), "");
}

TEST_F(StaleCatalog, ACommitThatWasCutShortIsNoDamage) {
  DatasetWriter writer = open(IfExists::append);
  keeping_the_catalog([&] { commit_empty(writer, 3); });
  EXPECT_MENTIONS(verify(RIFFLE_OK).text("notes"), "step 3: ");
  write(3);
  EXPECT_EQ(entries(), 5U);
  expect_rows({0, 1, 2, 3});
}

TEST_F(StaleCatalog, UnlistedStepsGoWhenAsked) {
  write_unlisted({3, 4, 5});
  DatasetWriter resumed = open(IfExists::append, 3);
  EXPECT_EQ(entries(), 7U);
  commit_empty(resumed, 9);
  rebuild();
  expect_rows({0, 1, 2, 3});
  write_unlisted({10});
  open(IfExists::overwrite);
  EXPECT_EQ(entries(), 1U);
}

TEST_F(StaleCatalog, ALaterAttemptReplacesAListedOneOnlyIfItHasAllItsFiles) {
  const std::string old = outside + "-step";
  fs::copy(directory.step_path(ids[1]), old);
  write_unlisted({1});
  fs::rename(old, directory.step_path(ids[1]));
  for (const std::string& file : {directory.log_path(ids[3], 0), directory.bounds_path(ids[3])}) {
    fs::rename(file, old);
    rebuild();
    EXPECT_TRUE(directory.read_catalog().lists(ids[1])) << "without " << file;
    fs::rename(old, file);
  }
  rebuild();
  expect_rows({0, 1, 2});
  check(riffle_drop(path, "1", nullptr));
  rebuild();
  expect_rows({0, 2});
}

TEST_F(StaleCatalog, AStepRestoredFromAnArchiveIsKept) {
  fs::copy(directory.step_path(ids[0]), outside);
  check(riffle_drop(path, "0", nullptr));
  fs::rename(outside, directory.step_path(ids[0]));
  write(3);
  rebuild();
  expect_rows({0, 1, 2, 3});

  fs::copy(directory.step_path(ids[0]), outside);
  open(IfExists::overwrite).close();
  fs::rename(outside, directory.step_path(ids[0]));
  write(4);
  rebuild();
  expect_rows({0, 4});
}

TEST_F(StaleCatalog, AStepOfAnUnrelatedRunIsKeptThoughItsSequenceIsLower) {
  fs::rename(path, outside);
  const StepId other = write(2);
  fs::rename(directory.step_path(other),
             concat(outside, "/", fs::path(directory.step_path(other)).filename().string()));
  fs::remove_all(path);
  fs::rename(outside, path);
  open(IfExists::append);
  rebuild();
  EXPECT_MENTIONS(verify(RIFFLE_OK).text("notes"), directory.step_path(other));
  EXPECT_TRUE(directory.read_catalog().lists(ids[2]));
  fs::rename(directory.step_path(ids[2]), outside);
  rebuild();
  expect_rows({0, 1, 2});
}

TEST_F(StaleCatalog, SeveralStepsOfOneJobStayAProblemButNotOfOtherSteps) {
  keeping_the_catalog([&] {
    DatasetWriter writer = open(IfExists::append);
    for (const int step : {3, 4}) commit_empty(writer, step);
  });
  write(5);
  EXPECT_EQ(verify(RIFFLE_DAMAGED).u64("problem_count"), 2U);
  EXPECT_EQ(riffle_verify(path, "0", nullptr, nullptr, nullptr), RIFFLE_OK);
}

TEST_F(StaleCatalog, NothingBehindALinkIsRemoved) {
  fs::create_directory(outside);
  for (const StepId& id : ids) {
    const std::string archived = concat(outside, "/", id.step);
    fs::rename(directory.step_path(id), archived);
    fs::create_directory_symlink(archived, directory.step_path(id));
  }
  fs::copy(directory.catalog_path(), outside + "/catalog");
  fs::create_directory_symlink(outside, directory.staging_path(1));
  const auto archived = [&] {
    return std::distance(fs::recursive_directory_iterator(outside), {});
  };
  const auto before = archived();

  TestValues report;
  check(riffle_drop(path, "0", report.out()));
  EXPECT_EQ(report.u64("bytes"), 0U);
  write(1);
  expect_rows({1, 2});
  open(IfExists::overwrite);
  EXPECT_EQ(entries(), 1U);
  EXPECT_EQ(archived(), before);
}

}  // namespace
}  // namespace riffle::test
