// Every way to an answer gives the same one, and the planner takes the way that reads little.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

using Keep = std::function<bool(const RowView&)>;

TestQuery query_of(const TestDataset& data, const char* plan, const char* where = nullptr,
                   const char* memory = "128MiB") {
  TestQuery query(open_dataset(data.path(), {{"plan", plan}, {"memory", memory}}));
  check(riffle_query_where(query, where));
  return query;
}

Rows track_every(const TestQuery& query, uint64_t stride, uint64_t end) {
  std::vector<uint64_t> ids;
  for (uint64_t id = 0; id < end; id += stride) ids.push_back(id);
  riffle_cursor* cursor = nullptr;
  check(riffle_query_track(query, RIFFLE_U64, ids.data(), ids.size(), &cursor));
  return drain(cursor);
}

class PlannerTest : public testing::Test {
 protected:
  static constexpr size_t kCount = 150000;

  static void SetUpTestSuite() {
    data = std::make_unique<TestDataset>(particle_schema(RIFFLE_F32));
    data->write(0, particles(data->schema(), kCount, KeyShape::uniform, 1),
                {.run_rows = 25000,
                 .pointer_run_rows = 50000,
                 .weight = kMassField,
                 .indexes = {kCellField, kXField}});
  }
  static void TearDownTestSuite() { data.reset(); }

  static void expect_way(const TestQuery& query, const std::string& way, double most_read) {
    EXPECT_MENTIONS(query.text("plan"), "step 0: " + way + ": ");
    EXPECT_LE(static_cast<double>(query.stat("bytes_read")),
              most_read * static_cast<double>(data->steps().at(0).size()))
        << query.text("plan");
  }

  static inline std::unique_ptr<TestDataset> data;
};

TEST_F(PlannerTest, AFetchGoesByTheNarrowestWay) {
  for (const auto& [where, way, most_read] :
       std::initializer_list<std::tuple<const char*, const char*, double>>{
           {"x > 0 and x < 0.0005", "index of x", 0.08},
           {"x > 0 and x < 0.0005 and cell > 0 and key > 0", "index of x", 0.08},
           {"x > 0 and key > 0 and key < 500", "key", 0.08},
           {"x > 0", "scan", 1.1},
           {"y > 0 and y < 0.0005", "scan", 1.1},
           {"x > 0 and x < 0.0005 or y > 4", "scan", 1.1}}) {
    SCOPED_TRACE(where);
    const TestQuery query = query_of(*data, "auto", where);
    const Rows rows = query.rows();
    expect_way(query, way, most_read);
    EXPECT_FALSE(rows.empty());
    for (const char* plan : {"index", "scan"}) {
      EXPECT_TRUE(query_of(*data, plan, where).rows() == rows) << plan;
    }
  }
}

// Nearly every block has a match, and a scan would read each of those twice.
TEST(Planner, FetchesANarrowBandOfColumnsByTheIndex) {
  TestDataset data(particle_schema(RIFFLE_F32));
  data.write(0, particles(data.schema(), 60000, KeyShape::uniform, 1),
             {.run_rows = 20000,
              .pointer_run_rows = 20000,
              .kinds = {RunKind::source},
              .layout = Layout::columns,
              .indexes = {kXField}});
  for (const auto& [least, way] : {std::pair{2.25, "index of x"}, {1.0, "scan"}}) {
    const TestQuery query = query_of(data, "auto", concat("x > ", least).c_str());
    const auto keep = [bound = least](const RowView& row) { return row["x"] > bound; };
    EXPECT_TRUE(same_set(query.rows(), model_rows(data, keep)));
    EXPECT_MENTIONS(query.text("plan"), concat("step 0: ", way, ": "));
  }
}

TEST_F(PlannerTest, ANegatedUpperBoundIsARangeWithTheNaNs) {
  for (const auto& [where, keep] : std::initializer_list<std::pair<const char*, Keep>>{
           {"not x <= 3", [](const RowView& row) { return !(row["x"] <= 3); }},
           {"x > 3 or not x >= -inf", [](const RowView& row) { return !(row["x"] <= 3); }},
           {"not x <= inf", [](const RowView& row) { return std::isnan(row["x"]); }}}) {
    const TestQuery query = query_of(*data, "index", where);
    EXPECT_TRUE(same_set(query.rows(), model_rows(*data, keep))) << where;
    EXPECT_MENTIONS(query.text("plan"), "index of x");
  }
}

TEST_F(PlannerTest, AnIndexAloneCountsAndRanks) {
  const std::vector<std::function<Rows(const TestQuery&)>> questions{
      [](const TestQuery& query) { return Rows{std::to_string(query.count())}; },
      [](const TestQuery& query) {
        const riffle_options options = options_of({{"field", "x"}, {"weight", "mass"}});
        const double half = 0.5;
        riffle_cursor* cursor = nullptr;
        check(riffle_query_quantiles_with(query, &half, 1, &options, &cursor));
        return drain(cursor);
      },
      [](const TestQuery& query) {
        const riffle_options options = options_of({{"field", "x"}, {"bins", "10"}});
        riffle_cursor* cursor = nullptr;
        check(riffle_query_histogram_rows(query, &options, nullptr, &cursor));
        return drain(cursor);
      }};
  for (const auto& ask : questions) {
    const TestQuery query = query_of(*data, "auto", "x > -1 and x <= 2");
    EXPECT_TRUE(ask(query) == ask(query_of(*data, "scan", "x > -1 and x <= 2")));
    expect_way(query, "index of x alone", 0.03);
    EXPECT_EQ(query.stat("data_blocks_read"), 0U);
  }
}

TEST_F(PlannerTest, FewIdsGoByTheIndexAndManyByAScan) {
  const TestQuery few = query_of(*data, "auto");
  EXPECT_EQ(track_every(few, kCount / 10, kCount).size(), 10U);
  expect_way(few, "ID index", 0.05);

  const TestQuery many = query_of(*data, "auto");
  const Rows rows = track_every(many, 3, kCount);
  expect_way(many, "scan", 1.1);
  const TestQuery forced = query_of(*data, "index");
  EXPECT_TRUE(track_every(forced, 3, kCount) == rows);
  EXPECT_MENTIONS(forced.text("plan"), "ID index: the option plan says so");
}

// They are too many for an exact set in this memory, so a filter lets through some that are not.
TEST_F(PlannerTest, IdsBeyondTheMemoryTakeOneScan) {
  const TestQuery query = query_of(*data, "auto", "cell < 50", "4MiB");
  Rows expected = model_rows(
      *data, [](const RowView& row) { return std::fmod(row["id"], 2) == 0 && row["cell"] < 50; });
  std::ranges::sort(expected, {},
                    [](const Row& row) { return RowView(data->schema(), row)["id"]; });
  EXPECT_TRUE(track_every(query, 2, kCount + 100) == expected);
  EXPECT_MENTIONS(query.text("plan"), "with so many IDs");
  EXPECT_EQ(query.stat("ids_filtered_out"), kCount / 2 - expected.size());
  EXPECT_EQ(query.stat("ids_not_found"), kCount / 2 - expected.size() + 50);
  // One scan for the rows, and one for the IDs that had none.
  EXPECT_LE(query.stat("bytes_read") - query.stat("temporary_bytes"),
            data->steps().at(0).size() * 22 / 10);
}

TEST_F(PlannerTest, ManyIdsNeedNoDirectoryAndKeepTheirCountersAtALimit) {
  const TestQuery query = query_of(*data, "auto", "id >= 1000", "4MiB");
  check(riffle_query_limit(query, 60000));
  const Rows rows = track_every(query, 1, kCount);
  EXPECT_GT(query.stat("temporary_bytes"), 0U);
  EXPECT_EQ(query.stat("ids_not_found"), 1000U);
  const TemporaryDirectory absent(data->path() + "/absent");
  EXPECT_TRUE(track_every(query, 1, kCount) == rows);
}

TEST(ManySteps, IdsWithoutRowsDoNotSwellTheNextBatch) {
  constexpr size_t kCount = 6000;
  TestDataset data(particle_schema(RIFFLE_F32));
  for (int step = 0; step < 30; ++step)
    data.write(step, particles(data.schema(), kCount, KeyShape::uniform, step),
               {.logs = 1, .run_rows = kCount});
  const TestQuery query = query_of(data, "auto", "id >= 600", "4MiB");
  EXPECT_EQ(track_every(query, 1, kCount).size(), 30 * (kCount - 600));
  EXPECT_LE(query.stat("temporary_bytes"), 8 * data.steps().at(0).size());
}

// In the least memory, neither the footers of all logs nor all blocks that an index names fit.
TEST(ManyLogs, AreReadInPortions) {
  constexpr size_t kCount = 24000;
  TestDataset data(particle_schema(RIFFLE_F32));
  data.write(0, particles(data.schema(), kCount, KeyShape::uniform, 2),
             {.logs = 150, .run_rows = 4, .pointer_run_rows = 400, .indexes = {kXField}});
  for (const auto& [where, keep] : std::initializer_list<std::pair<const char*, Keep>>{
           {"key > -900000", [](auto& row) { return row.key() > -900000; }},
           {"key > 990000", [](auto& row) { return row.key() > 990000; }},
           {"x < 1", [](auto& row) { return row["x"] < 1; }}}) {
    const Rows expected = model_rows(data, keep);
    const Rows ample = query_of(data, "scan", where).rows();
    EXPECT_TRUE(same_in_key_order(data.schema(), ample, expected)) << where;
    const TestQuery query = query_of(data, "index", where, "4MiB");
    EXPECT_TRUE(query.rows() == ample) << where;
    EXPECT_EQ(query.count(), expected.size()) << where;
    check(riffle_query_unordered(query, 1));
    EXPECT_TRUE(same_set(query.rows(), expected)) << where;
  }
  EXPECT_TRUE(
      same_set(track_every(query_of(data, "index", nullptr, "4MiB"), 1, kCount), model_rows(data)));
}

}  // namespace
}  // namespace riffle::test
