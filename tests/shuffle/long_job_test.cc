// What shows only with many rounds or steps.
#include <sys/resource.h>

#include <algorithm>

#include "formats/dataset/dataset_directory.h"
#include "formats/log/log_reader.h"
#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr RecordType kType;

TEST(Rounds, ASteadyDistributionKeepsItsTableAndBalance) {
  const SharedScratch scratch;
  for (const auto& [placement, each] :
       {std::pair{"placement=pointer", 1000000}, std::pair{"placement=inline", 300000}}) {
    const Job job(scratch.dataset(), kType, std::string(placement) + " if_exists=overwrite");
    for (const Keys keys : {Keys::uniform, Keys::mostly_zero}) {
      SCOPED_TRACE(testing::Message() << placement << ", shape " << static_cast<int>(keys));
      job.write(0, {keys, static_cast<uint64_t>(each) * size_of(), 1});
      on_root([&, each = each] {
        const Reader reader(scratch.dataset());
        EXPECT_GE(reader.fact(0, "rounds"), 16U);
        EXPECT_LE(reader.fact(0, "renegotiations"), 2U);
        const auto loads = array_in<uint64_t>(reader.step_info(0), "owner_records");
        EXPECT_LE(*std::max_element(loads.begin(), loads.end()), 1.05 * each);
      });
    }
  }
}

TEST(Rounds, EachIndexIsBalancedOnItsOwnValues) {
  const SharedScratch scratch;
  constexpr uint64_t kEach = 100000;
  for (const char* placement : {"pointer", "inline"}) {
    // Serials rise with the rank and the round, and flags are nearly all ties.
    Job(scratch.dataset(), kType,
        concat("if_exists=overwrite index=flag,serial placement=", placement))
        .write(0, {Keys::drifting, kEach * size_of(), 1});
    on_root([&] {
      const auto loads =
          array_in<uint64_t>(Reader(scratch.dataset()).step_info(0), "index_owner_records");
      ASSERT_EQ(std::ssize(loads), 2 * size_of());
      EXPECT_LE(*std::ranges::max_element(loads), 1.05 * kEach) << placement;
    });
  }
}

// Otherwise an owner has written a run within a round, while every other rank waited for it.
TEST(Rounds, InlineOwnersWriteTheirRunsTogether) {
  const SharedScratch scratch;
  const Recipe recipe{Keys::uniform, uint64_t{100000} * size_of(), 1};
  Job(scratch.dataset(), kType, "placement=inline").write(0, recipe);
  on_root([&] {
    const auto files = posix_file_system();
    const DatasetDirectory directory(*files, scratch.dataset());
    const Catalog catalog = directory.read_catalog();
    const Manifest manifest = directory.read_manifest(catalog, catalog.steps.at(0));
    const uint64_t rounds = Reader(scratch.dataset()).fact(0, "rounds");
    ASSERT_GE(rounds, 12U);
    for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
      const auto file = files->open(directory.log_path(manifest.id, log));
      const LogReader reader(directory.log_address(manifest.id, log, manifest.logs[log].place),
                             manifest.logs[log], *file);
      const uint64_t runs =
          std::ranges::count(reader.read_runs(manifest.schema), RunKind::owned, &riffle::Run::kind);
      // Three rounds leave too little room for a fourth, which would fill the inbox.
      EXPECT_EQ(runs, divide_up(rounds, 3)) << "log " << log;
    }
  });
}

uint64_t files_opened_for_one_step(const std::string& path, const Recipe& recipe) {
  const Reader reader(path);
  Random unused(0);
  ask_for_everything({reader, 7, Records(kType, recipe)}, unused);
  const auto stats = made(riffle_values_destroy, riffle_dataset_stats, reader.get());
  return array_in<uint64_t>(stats, "files_opened").at(0);
}

TEST(Steps, AThousandAreQueriedWithFewDescriptors) {
  constexpr int kSteps = 1000 / kThinning;
  const SharedScratch scratch;
  Contents contents;
  for (const auto& [name, steps] : {std::pair{"short", 10}, std::pair{"long", kSteps}}) {
    const Job job(scratch.file(name), kType, "");
    for (int64_t step = 0; step < steps; ++step) {
      contents[step] = {Keys::uniform, 200, static_cast<uint64_t>(step)};
      job.write(step, contents[step]);
    }
  }
  on_root([&] {
    rlimit usual{};
    getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit low{64, usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &low), 0);
    check_records(scratch.file("long"), kType, contents);
    const auto all =
        made(riffle_query_destroy, riffle_query_create, Reader(scratch.file("long"), "").get());
    EXPECT_EQ(count_rows(riffle_query_rows, all.get()), kSteps * 200U);
    const uint64_t opened = files_opened_for_one_step(scratch.file("short"), contents[7]);
    EXPECT_GE(opened, size_of());
    EXPECT_EQ(files_opened_for_one_step(scratch.file("long"), contents[7]),
              opened + names_in(scratch.file("long/pages")).size());
    setrlimit(RLIMIT_NOFILE, &usual);
  });
}

}  // namespace
}  // namespace riffle::model
