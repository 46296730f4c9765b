// A catalog that is long enough to have pages: what a commit costs, crashes, rivals and damage.
#include <filesystem>
#include <numeric>

#include "formats/api/c_boundary.h"
#include "query/maintenance/catalog_recovery.h"
#include "tests/durability/crash_model.h"
#include "tests/durability/empty_bundle.h"
#include "tests/durability/faulty_file_system.h"
#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

using Steps = std::vector<int64_t>;

Steps steps_from(int64_t first, int64_t end) {
  Steps steps(end - first);
  std::iota(steps.begin(), steps.end(), first);
  return steps;
}

Steps steps_of(const std::string& path) {
  Steps steps;
  for (const CatalogEntry& entry :
       DatasetDirectory(*posix_file_system(), path).read_catalog().steps)
    steps.push_back(entry.id.step);
  return steps;
}

class Pages : public testing::Test {
 protected:
  static DatasetWriter open(FileSystem& files, const std::string& path) {
    return {{files, path},
            KeyedSchema::choose(make_schema({})->schema, "key", ""),
            IfExists::append,
            std::nullopt};
  }

  Scratch scratch_;
  std::string root_ = scratch_.path() + "/disk";
  bool is_made_ = std::filesystem::create_directory(root_);
  std::string path_ = root_ + "/run.riffle";
  std::string journal_ = scratch_.path() + "/journal";
};

TEST_F(Pages, ACommitTouchesNoMoreOfALongDataset) {
  FaultyFileSystem files(journal_);
  DatasetWriter writer = open(files, path_);
  const auto bytes_to_commit = [&](int64_t step) {
    std::filesystem::remove(journal_);
    commit_empty_bundle(writer, step, step + 1);
    size_t bytes = 0;
    for (const Change& change : read_journal(journal_))
      bytes += change.operation == Operation::write ? change.data.size() : 0;
    return bytes;
  };
  commit_empty_bundle(writer, 0, 99);
  const size_t early = bytes_to_commit(99);
  for (int64_t step = 100; step < 10000; step += 66) commit_empty_bundle(writer, step, step + 66);
  files.before_change = [&](const Change& change) {
    EXPECT_FALSE(change.operation == Operation::examine &&
                 (change.path == path_ || change.path.find("/page-") != std::string::npos))
        << change.path;
    return Fault::none;
  };
  EXPECT_LE(bytes_to_commit(10000), 2 * early);
  EXPECT_EQ(steps_of(path_), steps_from(0, 10001));
  EXPECT_LE(names_in(path_ + "/pages").size(), 20U);
}

TEST_F(Pages, ACrashLeavesTheOldStepsOrTheNew) {
  FaultyFileSystem files(journal_);
  DatasetWriter writer = open(files, path_);
  std::vector<Steps> states{{}};
  const auto note = [&] {
    states.push_back(steps_of(path_));
    files.record({Operation::acknowledge, "", "", states.size() - 1});
  };
  files.record({Operation::acknowledge, "", "", 0});
  // The sixteenth page merges them all.
  for (int64_t step = 0; step < 16 * 128; step += 128, note())
    commit_empty_bundle(writer, step, step + 128);
  ASSERT_EQ(names_in(path_ + "/pages").size(), 1U);
  commit_empty_bundle(writer, 5, 7);
  note();
  files.drop(path_, 200);
  note();

  CrashModel disk(root_);
  const std::string image = scratch_.path() + "/image";
  std::optional<size_t> done;
  uint64_t seed = 0;
  for (const Change& change : read_journal(journal_)) {
    disk.apply(change);
    if (change.operation == Operation::acknowledge) done = change.number;
    if (!done || (*done > 1 && *done < 15)) continue;
    for (const Crash& crash :
         disk.crashes({Survival::nothing, Survival::only_names, Survival::by_chance}, ++seed)) {
      disk.crash(image, crash.survival, crash.seed);
      const Steps steps = steps_of(image + "/run.riffle");
      ASSERT_TRUE(steps == states[*done] || steps == states.at(*done + 1)) << change.path;
    }
  }
}

// A commit that has returned is never undone, also as the catalog gets its first page.
TEST_F(Pages, ARivalAtAnyMomentUndoesNothing) {
  for (const int64_t count : {127, 200}) {
    for (const bool drop_comes_between : {false, true}) {
      for (int moment = 1;; ++moment) {
        SCOPED_TRACE(concat(count, " steps, moment ", moment, ", ",
                            drop_comes_between ? "a drop" : "commits"));
        remove_tree(path_);
        FaultyFileSystem writing;
        FaultyFileSystem dropping;
        DatasetWriter writer = open(writing, path_);
        commit_empty_bundle(writer, 0, count);
        const std::function<void()> drop = [&] { dropping.drop(path_, 0); };
        const std::function<void()> commit_twice = [&] {
          commit_empty_bundle(writer, count, count + 2);
          commit_empty_bundle(writer, count + 2, count + 3);
        };
        int seen = 0;
        (drop_comes_between ? writing : dropping).before = [&](Operation) {
          if (++seen == moment) (drop_comes_between ? drop : commit_twice)();
          return Fault::none;
        };
        (drop_comes_between ? commit_twice : drop)();
        if (seen < moment) break;
        ASSERT_EQ(steps_of(path_), steps_from(1, count + 3));
      }
    }
  }
}

TEST_F(Pages, AReaderOutlivesAPageAndALostOneIsRebuilt) {
  FaultyFileSystem files;
  DatasetWriter writer = open(files, path_);
  commit_empty_bundle(writer, 0, 200);
  FaultyFileSystem reading;
  bool has_dropped = false;
  reading.before_change = [&](const Change& change) {
    if (change.path.find("/page-") != std::string::npos && !std::exchange(has_dropped, true))
      files.drop(path_, 0);
    return Fault::none;
  };
  EXPECT_EQ(DatasetDirectory(reading, path_).read_catalog().steps.size(), 199U);

  const std::string page = files_under(path_ + "/pages").at(0);
  write_file(page, read_file(page).substr(1));
  const Outcome outcome = outcome_of([&] { const Reader reader(path_); });
  EXPECT_TRUE(outcome.says(page) && outcome.says("rebuild-catalog")) << outcome.message;
  rebuild_catalog(files, path_);
  EXPECT_EQ(steps_of(path_), steps_from(0, 200));
  EXPECT_FALSE(std::filesystem::exists(page));
}

}  // namespace
}  // namespace riffle::model
