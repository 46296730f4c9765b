// Rows that are put in order through a temporary file.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <filesystem>

#include "query/rows/sorted_rows.h"
#include "query/rows/window_cuts.h"
#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

namespace fs = std::filesystem;

// The least window holds about 500 of these records, and merges about 24 runs at once.
TEST(SortedRows, MergeInLevelsAndKeepTiesInTheirOrder) {
  const TestDataset data(particle_schema(RIFFLE_I64, 950));
  const KeyedSchema& schema = data.schema();
  const size_t size = schema.record_size();
  const Query query(std::make_shared<Dataset>(data.path(), ReadOptions()));
  const CatalogEntry step;
  for (const auto& [count, keys, descending, passes] :
       std::initializer_list<std::tuple<size_t, KeyShape, bool, size_t>>{
           {400, KeyShape::uniform, false, 0},
           {5000, KeyShape::extremes, true, 1},
           {5000, KeyShape::all_equal, false, 1},
           {20000, KeyShape::few_values, true, 2},
           {20000, KeyShape::skewed, false, 2}}) {
    const Buffer records = particles(schema, count, keys, count);
    std::vector<StridedValues> fields;
    for (const Field& field : schema.fields()) fields.push_back(field.in(records.data(), size));
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    const auto key_of = [&](size_t row) { return load<int64_t>(fields[schema.key][row]); };
    descending ? std::ranges::stable_sort(order, std::greater(), key_of)
               : std::ranges::stable_sort(order, std::less(), key_of);

    Execution execution(query);
    SortedRows sorted(execution, 768 * kKiB, {schema.all_fields(), schema.key, descending, &step});
    sorted.add(RowBatch{fields, nullptr, 0, count, {}});
    size_t given = 0;
    for (RowBatch rows; (rows = sorted.next()).size() > 0;) {
      ASSERT_LE(given + rows.size(), count);
      for (size_t row = 0; row < rows.size(); ++row, ++given) {
        for (size_t field = 0; field < fields.size(); ++field) {
          ASSERT_EQ(
              std::memcmp(rows.value(field, row), fields[field][order[given]], fields[field].size),
              0)
              << "row " << given << " of " << count;
        }
      }
    }
    EXPECT_EQ(given, count);
    EXPECT_EQ(divide_up(execution.temporary_bytes * 10 / 11, records.size()), passes) << count;
  }
}

// Two windows take 512 samples, which is one for each run.
TEST(WindowCuts, AreEvenWhenRunsAreAsLongAsTheStride) {
  constexpr size_t kRunRows = 101;
  constexpr size_t kCount = 512 * kRunRows;
  TestDataset data(particle_schema(RIFFLE_I32));
  data.write(0, particles(data.schema(), kCount, KeyShape::uniform, 1), {.run_rows = kRunRows});
  const Query query(std::make_shared<Dataset>(data.path(), ReadOptions()));
  Execution execution(query);
  const auto step = StepReader::open(execution, query.steps[0]);
  ScanPlanner planner(*step, {}, {});
  ASSERT_TRUE(planner.has_last_runs());
  const std::vector<KeyWindow> windows = cut_by_indexes(*step, planner.runs(), {}, kCount / 2);
  ASSERT_EQ(windows.size(), 2U);
  EXPECT_NEAR(count_keys(*step, windows[0].keys), kCount / 2.0, kCount / 10.0);
}

// One block from each run is more than a window.
class MergeTest : public testing::Test {
 protected:
  MergeTest() {
    const Manifest manifest =
        data_.write(0, particles(data_.schema(), 12000, KeyShape::uniform, 1), {.run_rows = 32});
    for (const LogEntry& log : manifest.logs) stored_ += log.size;
  }

  TestDataset data_{particle_schema(RIFFLE_F32, 950)};
  uint64_t stored_ = 0;
};

TEST_F(MergeTest, ReadsEachRecordAboutTwice) {
  const TestQuery query(open_dataset(data_.path(), {{"memory", "4MiB"}}));
  EXPECT_TRUE(same_in_key_order(data_.schema(), query.rows(), model_rows(data_)));
  EXPECT_GT(query.stat("temporary_bytes"), 0U);
  EXPECT_LE(query.stat("bytes_read"), 5 * stored_ / 2);
}

TEST_F(MergeTest, DoesWithoutADirectory) {
  const TestQuery query(open_dataset(data_.path(), {{"memory", "4MiB"}}));
  const Rows rows = query.rows();
  const TemporaryDirectory absent(data_.path() + "/absent");
  EXPECT_TRUE(query.rows() == rows);
}

TEST_F(MergeTest, AFullDirectoryIsNamedAndNoEndingLeavesAFile) {
  const TestQuery query(open_dataset(data_.path(), {{"memory", "4MiB"}}));
  check(riffle_query_skip_damaged(query, 1));
  const Rows all = query.rows();
  const size_t descriptors = open_descriptors();

  riffle_cursor* cursor = nullptr;
  size_t rows = 0;
  check(riffle_query_rows(query, &cursor));
  check(riffle_cursor_next(cursor, &rows));
  ASSERT_EQ(open_descriptors(), descriptors + 1);
  size_t nameless = 0;
  for (const auto& link : fs::directory_iterator("/proc/self/fd")) {
    nameless += fs::is_regular_file(link) && fs::hard_link_count(link) == 0 &&
                fs::file_size(link) > 8 * kMiB;
  }
  EXPECT_EQ(nameless, 1U);
  riffle_cursor_close(cursor);
  EXPECT_EQ(open_descriptors(), descriptors);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit little{4 * kMiB, usual.rlim_max};
  check(riffle_query_rows(query, &cursor));
  setrlimit(RLIMIT_FSIZE, &little);
  const riffle_status status = riffle_cursor_next(cursor, &rows);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(status, RIFFLE_NO_SPACE);
  EXPECT_MENTIONS(riffle_last_error(), "set TMPDIR to a directory with room");
  riffle_cursor_close(cursor);
  EXPECT_EQ(open_descriptors(), descriptors);
  EXPECT_TRUE(query.rows() == all);
}

}  // namespace
}  // namespace riffle::test
