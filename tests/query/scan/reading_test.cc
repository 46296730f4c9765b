// A question reads the fields, logs and indexes that it needs, and no others.
#include <gtest/gtest.h>

#include <numeric>

#include "tests/query/test_query.h"
#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

constexpr size_t kRecords = 200000;

void choose_fields(const TestQuery& query, std::initializer_list<const char*> names) {
  check(riffle_query_fields(query, names.begin(), names.size()));
}

TestValues histogram(const TestQuery& query, Settings settings) {
  const riffle_options options = options_of(settings);
  TestValues result;
  check(riffle_query_histogram(query, &options, result.out()));
  return result;
}

TEST(Reading, AnyFieldsComeBackInAnyStorage) {
  for (size_t way = 0; way < 8; ++way) {
    TestDataset data(particle_schema(kKeyTypes[way % 6], way * 9));
    data.write(1, particles(data.schema(), 9000, KeyShape::skewed, way),
               stored_in_way(way, {.run_rows = 2500}));
    Rows expected;
    for (const Row& row :
         model_rows(data, [](const RowView& row) { return row["y"] > 1 || row["cell"] == 7; })) {
      const RowView view(data.schema(), row);
      expected.push_back(view.bytes("name") + view.bytes("id") + view.bytes("x") +
                         view.bytes("id"));
    }
    const TestQuery query(open_dataset(data.path()));
    choose_fields(query, {"name", "id", "x", "id"});
    check(riffle_query_where(query, "y > 1 or cell == 7"));
    EXPECT_TRUE(same_set(query.rows(), expected)) << way;
    check(riffle_query_unordered(query, 1));
    EXPECT_TRUE(same_set(query.rows(), expected)) << way;
    std::vector<uint64_t> ids(9000);
    std::iota(ids.begin(), ids.end(), 0);
    riffle_cursor* cursor = nullptr;
    check(riffle_query_track(query, RIFFLE_U64, ids.data(), ids.size(), &cursor));
    EXPECT_TRUE(same_set(drain(cursor), expected)) << way;
    choose_fields(query, {"step"});
    EXPECT_EQ(query.rows().size(), expected.size());
  }
}

TEST(Reading, ColumnsCostOnlyTheFieldsNamed) {
  TestDataset data(particle_schema(RIFFLE_F32));
  data.write(1, particles(data.schema(), kRecords, KeyShape::uniform, 1),
             {.run_rows = 50000, .kinds = {RunKind::source}, .layout = Layout::columns});
  const auto bytes_a_record = [&](const std::function<void(const TestQuery&)>& ask) {
    const TestQuery query(open_dataset(data.path()));
    ask(query);
    return static_cast<double>(query.stat("bytes_read")) / kRecords;
  };
  EXPECT_NEAR(bytes_a_record([](const TestQuery& query) {
                check(riffle_query_where(query, "y > 0"));
                query.count();
              }),
              4.1, 0.1);
  EXPECT_NEAR(bytes_a_record([](const TestQuery& query) {
                choose_fields(query, {"y", "z"});
                check(riffle_query_unordered(query, 1));
                query.rows();
              }),
              8.1, 0.1);
  EXPECT_NEAR(bytes_a_record([](const TestQuery& query) {
                histogram(query, {{"field", "z"}, {"weight", "mass"}});
              }),
              12.1, 0.1);
  // The other fields are read only where a record matches.
  EXPECT_LT(bytes_a_record([](const TestQuery& query) {
              check(riffle_query_where(query, "id == 77777"));
              EXPECT_EQ(query.rows().size(), 1U);
            }),
            2.5);
}

TEST(Reading, ABoxOpensOnlyTheLogsThatItMeets) {
  constexpr uint32_t kLogs = 20;
  TestDataset data(particle_schema(RIFFLE_F32));
  // IDs count up, so each log has a stretch of them.
  const Manifest manifest =
      data.write(1, particles(data.schema(), 1000 * kLogs, KeyShape::uniform, 1),
                 {.logs = kLogs, .kinds = {RunKind::source}});
  for (const char* more : {"", " and key > 0", " and key > 900000"}) {
    const TestQuery query(open_dataset(data.path()));
    check(riffle_query_where(query, concat("id >= 7100 and id < 7900", more).c_str()));
    EXPECT_GT(query.rows().size(), 0U);
    EXPECT_EQ(query.stat("logs_opened"), 1U) << more;
    EXPECT_GT(query.stat("blocks_skipped"), 100U) << more;
  }

  // Bounds only spare reading, so nothing is lost with them.
  data.directory().files().remove(data.directory().bounds_path(manifest.id));
  const TestQuery query(open_dataset(data.path()));
  EXPECT_EQ(query.count(), 1000 * kLogs);
  check(riffle_query_where(query, "id >= 7100 and id < 7900"));
  uint64_t count = 0;
  EXPECT_EQ(riffle_query_count(query, &count), RIFFLE_DAMAGED);
  check(riffle_query_skip_damaged(query, 1));
  EXPECT_EQ(query.count(), 800U);
  EXPECT_EQ(query.stat("lost_records"), 0U);
}

TEST(Reading, WeightedQuestionsOnTheKeyComeFromTheIndex) {
  TestDataset data(particle_schema(RIFFLE_F32));
  data.write(1, particles(data.schema(), kRecords, KeyShape::uniform, 1),
             {.run_rows = 50000,
              .pointer_run_rows = kRecords,
              .kinds = {RunKind::source},
              .weight = kMassField});
  const TestQuery query(open_dataset(data.path()));
  histogram(query, {{"weight", "mass"}});
  EXPECT_EQ(query.stat("data_blocks_read"), 0U);
  EXPECT_EQ(query.stat("rows"), kRecords);
  EXPECT_LT(query.stat("bytes_read"), kRecords / 2);
  const double half = 0.5;
  const riffle_options options = options_of({{"weight", "mass"}});
  riffle_cursor* cursor = nullptr;
  check(riffle_query_quantiles_with(query, &half, 1, &options, &cursor));
  EXPECT_EQ(drain(cursor).size(), 1U);
  EXPECT_EQ(query.stat("data_blocks_read"), 0U);
}

TEST(Reading, AHistogramWithoutOutsideReadsOnlyItsRange) {
  TestDataset data(particle_schema(RIFFLE_F32));
  data.write(1, particles(data.schema(), kRecords, KeyShape::uniform, 1), {.run_rows = 50000});
  for (const auto& [field, range] : {std::pair("key", "0:20000"), std::pair("id", "10:20")}) {
    const TestQuery query(open_dataset(data.path()));
    check(riffle_query_where(query, "y > -1"));
    const TestValues all =
        histogram(query, {{"field", field}, {"range", range}, {"weight", "mass"}});
    const uint64_t blocks = query.stat("data_blocks_read");
    const TestValues inside = histogram(
        query, {{"field", field}, {"range", range}, {"weight", "mass"}, {"outside", "false"}});
    EXPECT_LT(query.stat("data_blocks_read"), blocks / 20) << field;
    EXPECT_EQ(inside.array<double>("counts"), all.array<double>("counts"));
    EXPECT_GT(all.array<double>("above").at(0), 0);
    EXPECT_EQ(inside.array<double>("above").at(0), 0);
  }
}

}  // namespace
}  // namespace riffle::test
