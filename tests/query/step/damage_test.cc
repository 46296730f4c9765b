// What a query does about files that are damaged, replaced or gone.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "formats/log/log_reader.h"
#include "tests/model/thinning.h"
#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

riffle_status status_of(const std::function<void()>& work) {
  return catch_all(work, [](riffle_status, const char*) {});
}

class DamageTest : public testing::Test {
 protected:
  DamageTest() {
    manifest_ = dataset_.write(1, particles(dataset_.schema(), 6000, KeyShape::uniform, 1),
                               {.run_rows = 500, .pointer_run_rows = 1100});
    dataset_.write(2, particles(dataset_.schema(), 100, KeyShape::uniform, 2));
    const TestQuery query = ask();
    whole_ = query.rows();
  }

  // Through a new handle, which has nothing cached.
  TestQuery ask() const {
    TestQuery query(open_dataset(dataset_.path()));
    check(riffle_query_range(query, "-8e5:7e5"));
    return query;
  }

  std::string log_path(uint32_t log) const {
    return dataset_.directory().log_path(manifest_.id, log);
  }

  riffle::Run first_run(uint32_t log, RunKind kind) const {
    const auto file = dataset_.directory().files().open(log_path(log));
    const auto runs =
        LogReader(dataset_.directory().log_address(manifest_.id, log, manifest_.logs[log].place),
                  manifest_.logs[log], *file)
            .read_runs(dataset_.schema());
    return *std::find_if(runs.begin(), runs.end(), [=](auto& run) { return run.kind == kind; });
  }

  // Checks all that holds whatever the damage, and returns the number of rows that were lost.
  size_t check_salvage() const {
    const TestQuery query = ask();
    Rows rows;
    const riffle_status status = status_of([&] { rows = query.rows(); });
    EXPECT_TRUE(status == RIFFLE_OK ? rows == whole_ : status == RIFFLE_DAMAGED);

    check(riffle_query_skip_damaged(query, 1));
    rows = query.rows();
    EXPECT_EQ(query.stat("damaged_parts") > 0, status != RIFFLE_OK);
    EXPECT_GE(rows.size() + query.stat("lost_records"), whole_.size());
    size_t found = 0;
    for (const Row& row : whole_) found += found < rows.size() && rows[found] == row;
    EXPECT_EQ(found, rows.size());
    EXPECT_EQ(query.count(), rows.size());

    Rows joined;
    for (uint64_t shard = 0; shard < 4; ++shard) {
      check(riffle_query_shard(query, shard, 4));
      for (Row& row : query.rows()) joined.push_back(std::move(row));
    }
    EXPECT_TRUE(same_set(joined, rows));
    return whole_.size() - rows.size();
  }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  Manifest manifest_;
  Rows whole_;
};

TEST_F(DamageTest, NoFlippedBitGivesAWrongAnswer) {
  std::mt19937_64 random(1);
  size_t harmful = 0;
  for (int trial = 0; trial < 150 / model::kThinning; ++trial) {
    const uint32_t log = random() % 3;
    // Indexes and footers are a small part of a log, and mostly at its end.
    const uint64_t size = manifest_.logs[log].size;
    const uint64_t offset = size - 1 - random() % (trial % 2 == 0 ? size : size / 10);
    SCOPED_TRACE(concat("log ", log, " offset ", offset));
    TestDataset::flip_bit(log_path(log), offset);
    harmful += check_salvage() > 0;
    TestDataset::flip_bit(log_path(log), offset);
  }
  EXPECT_GT(harmful, 20 / model::kThinning);
}

TEST_F(DamageTest, ABadBlockCostsOnlyItsOwnRecords) {
  const riffle::Run run = first_run(0, RunKind::source);
  TestDataset::flip_bit(log_path(0), run.offset + run.blocks_size / 2);
  EXPECT_EQ(check_salvage(), run.block_rows);

  const TestQuery query = ask();
  check(riffle_query_skip_damaged(query, 1));
  query.rows();
  EXPECT_EQ(query.stat("lost_records"), run.block_rows);
  EXPECT_EQ(query.stat("damaged_parts"), 1);
  EXPECT_NE(query.text("damage").find(log_path(0) + " is damaged at offset"), std::string::npos);
}

TEST_F(DamageTest, BadPointersCostNoRecord) {
  TestDataset::flip_bit(log_path(1), first_run(1, RunKind::pointer).index().offset);
  EXPECT_EQ(status_of([&] { ask().rows(); }), RIFFLE_DAMAGED);
  EXPECT_EQ(check_salvage(), 0);
}

TEST_F(DamageTest, LostFilesLeaveTheRestReadable) {
  std::filesystem::resize_file(log_path(2), manifest_.logs[2].size - 1);
  const size_t one_log = check_salvage();
  EXPECT_GT(one_log, 0);
  std::filesystem::remove(log_path(0));
  EXPECT_GT(check_salvage(), one_log);
  std::filesystem::remove(dataset_.directory().manifest_path(manifest_.id));
  check_salvage();

  const TestQuery query(open_dataset(dataset_.path()));
  check(riffle_query_step(query, 2));
  EXPECT_EQ(query.rows().size(), 100);
}

TEST_F(DamageTest, ACursorsFailureIsFinal) {
  TestDataset::flip_bit(log_path(0), 100);
  riffle_cursor* cursor = nullptr;
  check(riffle_query_rows(TestQuery(open_dataset(dataset_.path())), &cursor));
  size_t rows = 1;
  EXPECT_EQ(riffle_cursor_next(cursor, &rows), RIFFLE_DAMAGED);
  TestDataset::flip_bit(log_path(0), 100);
  EXPECT_EQ(riffle_cursor_next(cursor, &rows), RIFFLE_DAMAGED);
  EXPECT_EQ(rows, 0);
  riffle_cursor_close(cursor);
}

TEST_F(DamageTest, AReplacedStepIsStaleUntilARefresh) {
  const DatasetHandle handle = open_dataset(dataset_.path());
  const TestQuery unread = ask();
  const TestQuery counted(handle);
  EXPECT_EQ(counted.count(), 6100);
  dataset_.write(1, particles(dataset_.schema(), 10, KeyShape::uniform, 3));

  EXPECT_EQ(status_of([&] { unread.rows(); }), RIFFLE_STALE);
  check(riffle_query_skip_damaged(counted, 1));
  EXPECT_EQ(status_of([&] { counted.rows(); }), RIFFLE_STALE);
  check(riffle_dataset_refresh(handle.get()));
  EXPECT_EQ(status_of([&] { counted.rows(); }), RIFFLE_STALE);
  EXPECT_TRUE(same_set(TestQuery(handle).rows(), model_rows(dataset_)));
}

}  // namespace
}  // namespace riffle::test
