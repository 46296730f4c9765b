#include <gtest/gtest.h>

#include <set>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

template <typename T>
Rows track(const TestQuery& query, const std::vector<T>& ids) {
  riffle_cursor* cursor = nullptr;
  check(riffle_query_track(query, type_of<T>(), ids.data(), ids.size(), &cursor));
  return drain(cursor);
}

using Keep = std::function<bool(const RowView&)>;

template <typename T>
void expect_tracked(const TestDataset& data, const TestQuery& query, const std::vector<T>& ids,
                    const Keep& keep = {}) {
  const std::set<long double> wanted(ids.begin(), ids.end());
  std::set<long double> missing = wanted;
  const Rows expected = model_rows(data, [&](const RowView& row) {
    const bool matches = wanted.contains(row["id"]) && (!keep || keep(row));
    if (matches) missing.erase(row["id"]);
    return matches;
  });
  const Rows rows = track(query, ids);
  EXPECT_TRUE(same_set(rows, expected)) << rows.size() << " rows for " << expected.size();
  EXPECT_TRUE(std::ranges::is_sorted(rows, {}, [&](const Row& row) {
    const RowView view(data.schema(), row);
    return std::pair(view["id"], view.step());
  }));
  EXPECT_EQ(query.stat("ids_not_found"), missing.size());

  std::set<std::pair<long double, int64_t>> seen;
  std::set<long double> repeated;
  for (const Row& row : expected) {
    const RowView view(data.schema(), row);
    if (!seen.emplace(view["id"], view.step()).second) repeated.insert(view["id"]);
  }
  EXPECT_EQ(query.stat("ids_repeated"), repeated.size());
}

// Particles whose id is id_of(row).
Buffer with_ids(const KeyedSchema& schema, size_t count, uint64_t seed,
                const std::function<uint64_t(size_t)>& id_of) {
  Buffer records = particles(schema, count, KeyShape::uniform, seed);
  for (size_t row = 0; row < count; ++row) {
    store(&records[row * schema.record_size() + schema.id_field()->offset], id_of(row));
  }
  return records;
}

std::vector<uint64_t> every(uint64_t stride, uint64_t end) {
  std::vector<uint64_t> ids;
  for (uint64_t id = 0; id < end; id += stride) ids.push_back(id);
  return ids;
}

class TrackTest : public testing::Test {
 protected:
  TrackTest() {
    for (int step = 0; step < 3; ++step) {
      data.write(10 * step, particles(data.schema(), 6000, KeyShape::uniform, step, 1000 * step),
                 stored_in_way(step));
    }
    data.write(40, {});
  }

  TestDataset data{particle_schema(RIFFLE_F32)};
};

TEST_F(TrackTest, FindsFewManyAndAllIds) {
  const TestQuery query(open_dataset(data.path()));
  expect_tracked<uint64_t>(data, query, {});
  expect_tracked<uint64_t>(data, query, {7999, 3, 2500, 3, 8000, UINT64_MAX});
  expect_tracked<int64_t>(data, query, {-1, 5, INT64_MIN});
  expect_tracked(data, query, every(37, 9000));
  expect_tracked(data, query, every(1, 8000));
}

TEST_F(TrackTest, ReadsEachBlockOnceAndFewForOneId) {
  const TestQuery query(open_dataset(data.path()));
  check(riffle_query_step(query, 0));
  track(query, every(1, 6000));
  EXPECT_EQ(query.stat("data_blocks_read"),
            6 * divide_up(1000, 8192 / data.schema().record_size()));
  uint64_t blocks = 0;
  for (const uint64_t id : every(60, 6000)) {
    EXPECT_EQ(track<uint64_t>(query, {id}).size(), 1U);
    blocks += query.stat("data_blocks_read");
  }
  EXPECT_LE(blocks, 120U);
}

TEST_F(TrackTest, AppliesRangeWhereAndSteps) {
  const TestQuery query(open_dataset(data.path()));
  check(riffle_query_range(query, "-500000:200000"));
  check(riffle_query_where(query, "x > 0"));
  check(riffle_query_steps(query, "10:"));
  expect_tracked(data, query, every(3, 8000), [](const RowView& row) {
    return row.key() >= -500000 && row.key() <= 200000 && row["x"] > 0 && row.step() >= 10;
  });
}

TEST_F(TrackTest, TellsFilteredIdsFromAbsentOnes) {
  // The steps hold the IDs 0 to 7,999, and this memory takes them in several batches.
  const TestQuery query(open_dataset(data.path(), {{"memory", "4MiB"}}));
  const std::vector<uint64_t> ids = every(1, 9000);
  const auto expect_absent = [&](uint64_t count) {
    track(query, ids);
    EXPECT_GT(query.stat("ids_filtered_out"), 0U);
    EXPECT_EQ(query.stat("ids_not_found") - query.stat("ids_filtered_out"), count);
  };
  for (const char* where : {"x > 0", "key > 1e30", "step == 20"}) {
    check(riffle_query_where(query, where));
    expect_absent(1000);
  }
  check(riffle_query_where(query, nullptr));
  check(riffle_query_range(query, "0:1000"));
  expect_absent(1000);
  check(riffle_query_step(query, 0));
  expect_absent(3000);
}

TEST_F(TrackTest, ShardsAndLimitsCutTheSameRows) {
  const TestQuery query(open_dataset(data.path()));
  const Rows all = track(query, every(5, 8000));
  Rows joined;
  for (uint64_t shard = 0; shard < 3; ++shard) {
    check(riffle_query_shard(query, shard, 3));
    const Rows rows = track(query, every(5, 8000));
    EXPECT_GT(rows.size(), all.size() / 5);
    joined.insert(joined.end(), rows.begin(), rows.end());
  }
  EXPECT_TRUE(joined == all);
  check(riffle_query_shard(query, 0, 1));
  check(riffle_query_limit(query, 1001));
  EXPECT_TRUE(track(query, every(5, 8000)) == Rows(all.begin(), all.begin() + 1001));
}

TEST_F(TrackTest, WorksOnACompactedCopy) {
  const std::string copy = data.path() + ".sorted";
  check(riffle_compact(data.path().c_str(), nullptr, copy.c_str(), nullptr, nullptr, nullptr));
  expect_tracked(data, TestQuery(open_dataset(copy)), every(11, 9000));
}

TEST_F(TrackTest, FailsOnDamageOrSaysWhatItLost) {
  const Rows all = track(TestQuery(open_dataset(data.path())), every(1, 8000));
  const Manifest manifest = data.write(0, data.steps().at(0));
  const std::string log = data.directory().log_path(manifest.id, 1);
  int failures = 0;
  for (uint64_t offset = 5; offset < manifest.logs[1].size; offset += 4001) {
    TestDataset::flip_bit(log, offset);
    const TestQuery query(open_dataset(data.path()));
    try {
      EXPECT_TRUE(track(query, every(1, 8000)) == all) << offset;
    } catch (const Error& error) {
      ++failures;
      EXPECT_EQ(error.status(), RIFFLE_DAMAGED);
      check(riffle_query_skip_damaged(query, 1));
      const size_t left = track(query, every(1, 8000)).size();
      EXPECT_GT(query.stat("damaged_parts"), 0U);
      EXPECT_GE(left + query.stat("lost_records"), all.size());
    }
    TestDataset::flip_bit(log, offset);
  }
  EXPECT_GT(failures, 10);
}

TEST(Track, KeepsItsOrderWhenRowsAndIdsOutgrowTheMemory) {
  TestDataset data(particle_schema(RIFFLE_U64));
  for (int step = 0; step < 2; ++step) {
    // One ID in the middle holds half of each step, and the others have the top bit or repeat.
    data.write(step, with_ids(data.schema(), 40000, step, [](size_t row) -> uint64_t {
                 return row % 2 == 0 ? 5000 : row % 3 == 0 ? ~uint64_t{row} : row / 4;
               }));
  }
  std::vector<uint64_t> ids = every(1, 20000);
  for (const uint64_t row : every(3, 40000)) ids.push_back(~row);
  expect_tracked(data, TestQuery(open_dataset(data.path(), {{"memory", "4MiB"}})), ids);
}

TEST(Track, OrdersIdsAsTheirTypeDoes) {
  for (const riffle_type type : {RIFFLE_I32, RIFFLE_U32, RIFFLE_I64, RIFFLE_U64}) {
    Schema schema;
    schema.add("id", type, "");
    TestDataset data(KeyedSchema::choose(schema, "id", "id"));
    Buffer records(5000 * type_size(type));
    for (int64_t row = 0; row < 5000; ++row) {
      const int64_t id = row / 2 - 1000;
      std::memcpy(&records[row * type_size(type)], &id, type_size(type));
    }
    data.write(1, records, {.run_rows = 4000});
    const TestQuery query(open_dataset(data.path()));
    expect_tracked<int64_t>(data, query, {3, -1, -1000, -1001, 0, 1LL << 32, UINT32_MAX});
    expect_tracked<uint64_t>(data, query, {3, UINT64_MAX, UINT32_MAX, (1ULL << 32) + 3});
  }
}

TEST(Track, NeedsAnIdFieldAndIntegerIds) {
  TestDataset data(KeyedSchema::choose(particle_schema(RIFFLE_F32), "key", ""));
  const uint64_t id = 1;
  riffle_cursor* cursor = nullptr;
  EXPECT_EQ(riffle_query_track(TestQuery(open_dataset(data.path())), RIFFLE_U64, &id, 1, &cursor),
            RIFFLE_INVALID_ARGUMENT);
  EXPECT_NE(std::string(riffle_last_error()).find("no id field"), std::string::npos);

  TestDataset with_id(particle_schema(RIFFLE_F32));
  const TestQuery query(open_dataset(with_id.path()));
  EXPECT_EQ(riffle_query_track(query, RIFFLE_F64, &id, 1, &cursor), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(riffle_query_track(query, RIFFLE_U64, nullptr, 1, &cursor), RIFFLE_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace riffle::test
