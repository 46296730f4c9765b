// The handles, their arguments, and what a query costs.
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

void expect_failure(riffle_status status, riffle_status expected, std::string_view message) {
  EXPECT_EQ(status, expected);
  EXPECT_NE(std::string_view(riffle_last_error()).find(message), std::string_view::npos)
      << riffle_last_error();
}

class DatasetTest : public testing::Test {
 protected:
  DatasetTest() {
    // Step N has N records.
    for (const int64_t step : {10, 20, 400}) {
      dataset_.write(step, particles(dataset_.schema(), step, KeyShape::uniform, step),
                     {.run_rows = 50});
    }
    handle_ = open_dataset(dataset_.path());
  }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  DatasetHandle handle_;
};

TEST_F(DatasetTest, ChoosesSteps) {
  const TestQuery query(handle_);
  for (const auto& [steps, records] : std::map<std::string, uint64_t>{
           {"20", 20}, {" Last ", 400}, {"all", 430}, {":20", 30}, {"11:", 420}, {"-5 : 10", 10}}) {
    check(riffle_query_steps(query, steps.c_str()));
    EXPECT_EQ(query.count(), records) << steps;
  }
  expect_failure(riffle_query_step(query, 15), RIFFLE_NOT_FOUND, "the nearest are 10 and 20");
  expect_failure(riffle_query_steps(query, "401:"), RIFFLE_NOT_FOUND, "the nearest is 400");
  expect_failure(riffle_query_steps(query, "20:10"), RIFFLE_INVALID_ARGUMENT, "write 10:20");
  expect_failure(riffle_query_steps(query, "1.5"), RIFFLE_INVALID_ARGUMENT, "A:B, last or all");
}

TEST_F(DatasetTest, GivesTheChosenColumns) {
  const TestQuery query(handle_);
  const std::array names = {"name", "time", "x", "y", "z", "c_stress[1]", "x", "cell"};
  Rows expected;
  for (const Row& row : query.rows()) {
    const RowView view(dataset_.schema(), row);
    const double time = TestDataset::time_of(view.step());
    Row& chosen = expected.emplace_back();
    for (const std::string_view name : names) {
      chosen += name == "time" ? Row(reinterpret_cast<const char*>(&time), 8) : view.bytes(name);
    }
  }
  check(riffle_query_fields(query, names.data(), names.size()));
  EXPECT_TRUE(query.rows() == expected);
  const char* wrong = "tme";
  expect_failure(riffle_query_fields(query, &wrong, 1), RIFFLE_INVALID_ARGUMENT, "'time'?");
}

TEST_F(DatasetTest, RefusesWrongArguments) {
  const TestQuery query(handle_);
  const double nan = std::nan("");
  expect_failure(riffle_query_bounds(query, RIFFLE_F64, &nan, nullptr), RIFFLE_INVALID_ARGUMENT,
                 "NaN");
  expect_failure(riffle_query_shard(query, 2, 2), RIFFLE_INVALID_ARGUMENT, "counted from 0");
  expect_failure(riffle_query_limit(nullptr, 1), RIFFLE_INVALID_ARGUMENT, "'query' is NULL");
  riffle_dataset* missing = handle_.get();
  expect_failure(riffle_dataset_open("nowhere", nullptr, &missing), RIFFLE_NOT_FOUND, "nowhere");
  EXPECT_EQ(missing, nullptr);
  EXPECT_THROW(open_dataset(dataset_.path(), {{"memory", "1MiB"}}), Error);
  EXPECT_THROW(open_dataset(dataset_.path(), {{"thread", "1"}}), Error);
}

TEST_F(DatasetTest, ACursorOutlivesItsQueryAndItsDataset) {
  riffle_cursor* cursor = nullptr;
  {
    const TestQuery query(std::exchange(handle_, nullptr));
    check(riffle_query_rows(query, &cursor));
    check(riffle_query_range(query, "0:0"));
  }
  EXPECT_TRUE(same_in_key_order(dataset_.schema(), drain(cursor), model_rows(dataset_)));
}

TEST_F(DatasetTest, RefreshShowsNewStepsToNewQueriesOnly) {
  const TestQuery old(handle_);
  dataset_.write(500, particles(dataset_.schema(), 500, KeyShape::uniform, 1));
  EXPECT_EQ(TestQuery(handle_).count(), 430);
  check(riffle_dataset_refresh(handle_.get()));
  EXPECT_EQ(TestQuery(handle_).count(), 930);
  EXPECT_EQ(old.count(), 430);

  DatasetWriter(dataset_.directory(), particle_schema(RIFFLE_U64), IfExists::overwrite, {}).close();
  expect_failure(riffle_dataset_refresh(handle_.get()), RIFFLE_MISMATCH, "open it again");
}

TEST_F(DatasetTest, ThreadsShareAHandleAndItsFewDescriptors) {
  const Rows expected = TestQuery(handle_).rows();
  const size_t before = open_descriptors();
  const DatasetHandle shared = open_dataset(dataset_.path(), {{"open_files", "2"}});
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 30; ++round) {
        check(riffle_dataset_refresh(shared.get()));
        EXPECT_TRUE(TestQuery(shared).rows() == expected);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(open_descriptors(), before + 2);
}

TEST(Bounds, AreExactForIntegerKeys) {
  TestDataset dataset(particle_schema(RIFFLE_U64));
  Buffer records = particles(dataset.schema(), 3, KeyShape::uniform, 1);
  // The shortest decimal form of this double is 18446744073709550000.
  const double bound = 18446744073709549568.0;
  for (size_t i = 0; i < 3; ++i) {
    store(&records[i * dataset.schema().record_size() + dataset.schema().key_field().offset],
          static_cast<uint64_t>(bound) - 1 + i);
  }
  dataset.write(1, records);
  const TestQuery query(open_dataset(dataset.path()));
  check(riffle_query_bounds(query, RIFFLE_F64, &bound, &bound));
  EXPECT_EQ(query.count(), 1);
}

// Each query is the first on its handle, so it pays for the indexes too.
class CostTest : public testing::Test {
 protected:
  static constexpr size_t kRecords = 320000;

  CostTest() {
    const Manifest manifest = dataset_.write(
        1, particles(dataset_.schema(), kRecords, KeyShape::uniform, 1),
        {.logs = 16, .run_rows = 20000, .pointer_run_rows = 20000, .kinds = {RunKind::source}});
    for (const LogEntry& log : manifest.logs) bytes_ += log.size;
  }

  TestQuery ask(const char* range) const {
    TestQuery query(open_dataset(dataset_.path()));
    check(riffle_query_range(query, range));
    return query;
  }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  uint64_t bytes_ = 0;
};

TEST_F(CostTest, QueriesReadLittleMoreThanTheirAnswer) {
  const TestQuery all = ask(nullptr);
  EXPECT_EQ(all.count(), kRecords);
  EXPECT_EQ(all.stat("logs_opened"), 0);

  const TestQuery count = ask("50000:60000");
  EXPECT_GT(count.count(), 1000);
  EXPECT_EQ(count.stat("logs_opened"), 1);
  EXPECT_EQ(count.stat("data_blocks_read"), 0);

  const TestQuery few = ask("50000:50050");
  const size_t rows = few.rows().size();
  EXPECT_GT(rows, 0);
  EXPECT_LT(rows, 12);
  EXPECT_LE(few.stat("data_blocks_read"), rows + 1);
  EXPECT_LE(few.stat("logs_opened"), rows + 1);

  const TestQuery top = ask(nullptr);
  EXPECT_EQ(top.top(3, false).size(), 3);
  EXPECT_LE(top.stat("data_blocks_read"), 3);

  const TestQuery shard = ask(nullptr);
  check(riffle_query_shard(shard, 7, 20));
  EXPECT_EQ(shard.rows().size(), kRecords / 20);
  EXPECT_LT(shard.stat("bytes_read"), bytes_ / 20 * 13 / 10);
}

}  // namespace
}  // namespace riffle::test
