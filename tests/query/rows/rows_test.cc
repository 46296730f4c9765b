// Rows, counts, top and shards against a brute-force model, for each type and shape of key.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

class RowsTest : public testing::TestWithParam<std::tuple<riffle_type, KeyShape>> {
 protected:
  RowsTest() : dataset_(particle_schema(std::get<0>(GetParam()))) {
    const KeyShape keys = std::get<1>(GetParam());
    const size_t way = std::get<0>(GetParam()) + static_cast<size_t>(keys);
    StepShape sorted{.logs = 1, .kinds = {RunKind::owned}, .sorted = true};
    dataset_.write(-3, particles(schema(), 2500, keys, 1), stored_in_way(way + 1, sorted));
    dataset_.write(0, {});
    dataset_.write(5, particles(schema(), 1, keys, 2));
    dataset_.write(
        9, particles(schema(), 7000, keys, 3),
        stored_in_way(way, {.run_rows = way % 3 == 0 ? 1500U : 600U, .pointer_run_rows = 1100}));
    handle_ = open_dataset(dataset_.path());
    all_ = model_rows(dataset_);
  }

  const KeyedSchema& schema() const { return dataset_.schema(); }
  long double key_of_row(const Row& row) const { return RowView(schema(), row).key(); }

  // Gives the query a range between two of the keys, and returns the rows that are in it.
  Rows narrow(const TestQuery& query, std::mt19937_64& random) const {
    const auto draw = [&] {
      const Row* row = nullptr;
      while (row = &all_[random() % all_.size()], std::isnan(key_of_row(*row))) continue;
      return row;
    };
    const Row* low = draw();
    const Row* high = random() % 3 == 0 ? low : draw();
    if (key_of_row(*low) > key_of_row(*high)) std::swap(low, high);
    const Field& key = schema().key_field();
    check(riffle_query_bounds(query, key.type, &(*low)[8 + key.offset], &(*high)[8 + key.offset]));
    Rows rows;
    std::copy_if(all_.begin(), all_.end(), std::back_inserter(rows), [&](const Row& row) {
      return key_of_row(row) >= key_of_row(*low) && key_of_row(row) <= key_of_row(*high);
    });
    return rows;
  }

  // The first k of each step's `rows`, from either end, without NaN.
  Rows model_top(const Rows& rows, size_t k, bool lowest) const {
    std::map<int64_t, Rows> steps;
    for (const Row& row : rows) {
      if (!std::isnan(key_of_row(row))) steps[RowView(schema(), row).step()].push_back(row);
    }
    Rows top;
    for (auto& [step, part] : steps) {
      if (!lowest) std::reverse(part.begin(), part.end());
      std::copy_n(part.begin(), std::min(k, part.size()), std::back_inserter(top));
    }
    return top;
  }

  TestDataset dataset_;
  DatasetHandle handle_;
  Rows all_;
};

TEST_P(RowsTest, RangesGiveTheModelsRowsAndCounts) {
  const TestQuery query(handle_);
  std::mt19937_64 random(7);
  Rows expected = all_;
  for (int trial = 0; trial < 5; ++trial, expected = narrow(query, random)) {
    const Rows rows = query.rows();
    EXPECT_TRUE(same_in_key_order(schema(), rows, expected));
    EXPECT_EQ(query.stat("rows"), expected.size());
    EXPECT_EQ(query.count(), expected.size());

    const size_t limit = random() % (trial % 2 == 0 ? 50 : 2 * rows.size());
    check(riffle_query_limit(query, limit));
    EXPECT_TRUE(query.rows() == Rows(rows.begin(), rows.begin() + std::min(limit, rows.size())));
    EXPECT_EQ(query.count(), std::min(limit, rows.size()));
    check(riffle_query_limit(query, UINT64_MAX));

    check(riffle_query_unordered(query, 1));
    EXPECT_TRUE(same_set(query.rows(), expected));
    check(riffle_query_unordered(query, 0));
  }
}

TEST_P(RowsTest, TopGivesTheExtremesOfEachStep) {
  const TestQuery query(handle_);
  const Rows rare = model_rows(dataset_, [](const RowView& row) { return row["x"] > 2; });
  for (const auto& [where, matches] :
       {std::pair<const char*, Rows>{nullptr, all_}, {"x>2", rare}}) {
    check(riffle_query_where(query, where));
    Rows pool = matches;
    std::sort(pool.begin(), pool.end());
    for (const size_t k : {0, 1, 30, 2600}) {
      for (const bool lowest : {false, true}) {
        Rows top = query.top(k, lowest);
        EXPECT_TRUE(same_keys(schema(), top, model_top(matches, k, lowest))) << k << " " << lowest;
        std::sort(top.begin(), top.end());
        EXPECT_TRUE(std::includes(pool.begin(), pool.end(), top.begin(), top.end()));
      }
    }
  }
}

TEST_P(RowsTest, ShardsAreEqualStretchesOfTheOrder) {
  const TestQuery query(handle_);
  std::mt19937_64 random(11);
  for (const int64_t step : {-3, 5, 9, 9}) {
    check(riffle_query_step(query, step));
    check(riffle_query_shard(query, 0, 1));
    const Rows whole = query.rows();
    const uint64_t shards = 2 + random() % 9;
    Rows joined;
    for (uint64_t shard = 0; shard < shards; ++shard) {
      check(riffle_query_shard(query, shard, shards));
      const Rows rows = query.rows();
      EXPECT_GE(rows.size(), whole.size() / shards);
      EXPECT_LE(rows.size(), divide_up(whole.size(), shards));
      EXPECT_EQ(query.count(), rows.size());
      joined.insert(joined.end(), rows.begin(), rows.end());
    }
    EXPECT_TRUE(joined == whole) << step;
    if (step == 9) narrow(query, random);
  }
}

TEST_P(RowsTest, StoredShardsAreEqualAndReadEachBlockAboutOnce) {
  const TestQuery query(handle_);
  check(riffle_query_unordered(query, 1));
  std::mt19937_64 random(13);
  Rows expected = all_;
  for (const uint64_t shards : {7, 2, 5}) {
    check(riffle_query_shard(query, 0, 1));
    query.rows();
    const uint64_t most_blocks = query.stat("data_blocks_read") + 4 * shards;
    Rows joined;
    uint64_t blocks = 0;
    for (uint64_t shard = 0; shard < shards; ++shard) {
      check(riffle_query_stored_shard(query, shard, shards));
      const Rows rows = query.rows();
      blocks += query.stat("data_blocks_read");
      EXPECT_LE(rows.size(), all_.size() / shards + 3);
      EXPECT_EQ(query.count(), rows.size());
      joined.insert(joined.end(), rows.begin(), rows.end());
    }
    EXPECT_TRUE(same_set(joined, expected));
    EXPECT_LE(blocks, most_blocks);
    expected = narrow(query, random);
    check(riffle_query_unordered(query, 0));
  }
}

TEST_P(RowsTest, ShardsDivideFilteredRowsAndTopRows) {
  const TestQuery query(handle_);
  check(riffle_query_where(query, "cell < 0"));
  const Rows top = query.top(100, false);
  check(riffle_query_unordered(query, 1));
  Rows joined;
  Rows joined_top;
  for (uint64_t shard = 0; shard < 3; ++shard) {
    check(riffle_query_shard(query, shard, 3));
    for (Row& row : query.rows()) joined.push_back(std::move(row));
    for (Row& row : query.top(100, false)) joined_top.push_back(std::move(row));
  }
  EXPECT_TRUE(
      same_set(joined, model_rows(dataset_, [](const RowView& row) { return row["cell"] < 0; })));
  EXPECT_TRUE(same_set(joined_top, top));
}

INSTANTIATE_TEST_SUITE_P(Types, RowsTest,
                         testing::Combine(testing::ValuesIn(kKeyTypes),
                                          testing::Values(KeyShape::extremes,
                                                          KeyShape::few_values)));
INSTANTIATE_TEST_SUITE_P(Shapes, RowsTest,
                         testing::Combine(testing::Values(RIFFLE_F32),
                                          testing::Values(KeyShape::uniform, KeyShape::skewed,
                                                          KeyShape::mostly_zero,
                                                          KeyShape::all_equal)));

// At 4 MiB a window holds about 2,000 of these records, and a block 8.
class WindowsTest : public testing::TestWithParam<std::tuple<KeyShape, size_t>> {};

TEST_P(WindowsTest, OrderDoesNotDependOnMemoryOrThreads) {
  const auto [keys, run_rows] = GetParam();
  TestDataset dataset(particle_schema(run_rows == 20 ? RIFFLE_I64 : RIFFLE_F32, 950));
  dataset.write(1, particles(dataset.schema(), 12000, keys, 5), {.run_rows = run_rows});
  const TestQuery ample(open_dataset(dataset.path(), {{"threads", "1"}}));
  const TestQuery tight(open_dataset(dataset.path(), {{"memory", "4MiB"}, {"open_files", "1"}}));

  const Rows rows = tight.rows();
  EXPECT_TRUE(same_in_key_order(dataset.schema(), rows, model_rows(dataset)));
  EXPECT_TRUE(rows == ample.rows());
  EXPECT_TRUE(tight.top(7000, false) == ample.top(7000, false));
  for (riffle_query* query : std::array<riffle_query*, 2>{ample, tight}) {
    check(riffle_query_shard(query, 1, 3));
    check(riffle_query_where(query, "x < 1"));
  }
  EXPECT_TRUE(tight.rows() == ample.rows());
}

// With runs of 20 rows, one block from each is more than a window.
INSTANTIATE_TEST_SUITE_P(Runs, WindowsTest,
                         testing::Combine(testing::ValuesIn(kKeyShapes),
                                          testing::Values(20, 3000)));

// The first windows have no match, so ever more are read as one, until their matches overflow.
TEST(Windows, NeedNoTemporaryFileWhenMatchesTurnDense) {
  TestDataset dataset(particle_schema(RIFFLE_F32, 950));
  dataset.write(1, particles(dataset.schema(), 12000, KeyShape::uniform, 5), {.run_rows = 6000});
  const TestQuery query(open_dataset(dataset.path(), {{"memory", "4MiB"}}));
  check(riffle_query_where(query, "key > -300000 or sin(y) > 0.9999"));
  const Rows expected = model_rows(dataset, [](const RowView& row) {
    return row.key() > -300000 || std::sin(static_cast<double>(row["y"])) > 0.9999;
  });
  EXPECT_TRUE(same_in_key_order(dataset.schema(), query.rows(), expected));
  EXPECT_EQ(query.stat("temporary_bytes"), 0U);
}

// The middle run is named by the pointer run, but lies below the range. It must not make the runs
// on either side of it pass for following one another.
TEST(Windows, MergeRunsThatAColdRunLiesBetween) {
  constexpr size_t kRunRows = 10000;
  TestDataset dataset(particle_schema(RIFFLE_F32));
  const KeyedSchema& schema = dataset.schema();
  Buffer records = particles(schema, 3 * kRunRows, KeyShape::uniform, 1);
  for (size_t row = 0; row < 3 * kRunRows; ++row) {
    const float key = row / kRunRows == 1 ? 0.0F : static_cast<float>(row % kRunRows);
    store(&records[row * schema.record_size() + schema.key_field().offset], key);
  }
  dataset.write(1, records,
                {.logs = 1,
                 .run_rows = kRunRows,
                 .pointer_run_rows = 3 * kRunRows,
                 .kinds = {RunKind::source}});
  const TestQuery query(open_dataset(dataset.path()));
  check(riffle_query_range(query, "500:"));
  const Rows expected = model_rows(dataset, [](const RowView& row) { return row.key() >= 500; });
  EXPECT_TRUE(same_in_key_order(schema, query.rows(), expected));
}

TEST(Windows, HoldTheLargestRecords) {
  TestDataset dataset(particle_schema(RIFFLE_F64, RIFFLE_MAX_RECORD_SIZE - 45));
  ASSERT_EQ(dataset.schema().record_size(), RIFFLE_MAX_RECORD_SIZE);
  dataset.write(1, particles(dataset.schema(), 300, KeyShape::extremes, 1), {.run_rows = 40});
  const TestQuery query(open_dataset(dataset.path(), {{"memory", "4MiB"}}));
  EXPECT_TRUE(same_in_key_order(dataset.schema(), query.rows(), model_rows(dataset)));
}

}  // namespace
}  // namespace riffle::test
