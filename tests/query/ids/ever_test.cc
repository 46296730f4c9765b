#include <gtest/gtest.h>
#include <sys/resource.h>

#include <set>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

using Keep = std::function<bool(const RowView&)>;

// Particles leave and enter between steps, and each step is stored in another way.
class EverTest : public testing::Test {
 protected:
  static constexpr size_t kCount = 40000;

  EverTest() {
    for (const int64_t step : {0, 1, 2}) {
      dataset_.write(step,
                     particles(dataset_.schema(), kCount, KeyShape::uniform, step, 3000 * step),
                     stored_in_way(2 + step, {.run_rows = 5000}));
    }
    all_ = model_rows(dataset_);
  }

  Rows rows_where(const Keep& keep) const {
    Rows rows;
    std::ranges::copy_if(all_, std::back_inserter(rows), [&](const Row& row) {
      return keep({dataset_.schema(), row});
    });
    return rows;
  }

  Keep ever(const std::set<int64_t>& steps, const Keep& test) const {
    auto ids = std::make_shared<std::set<long double>>();
    for (const Row& row :
         rows_where([&](auto& r) { return steps.contains(r.step()) && test(r); })) {
      ids->insert(RowView(dataset_.schema(), row)["id"]);
    }
    return [ids](const RowView& row) { return ids->contains(row["id"]); };
  }

  TestQuery query(const char* condition, const char* memory = "128MiB") const {
    TestQuery made(open_dataset(dataset_.path(), {{"memory", memory}}));
    check(riffle_query_where(made, condition));
    return made;
  }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  Rows all_;
};

// In the least memory, a side of more than a few thousand IDs goes through temporary files.
TEST_F(EverTest, AgreesWithTheModelWhicheverSideIsSmall) {
  const Keep cold = ever({0}, [](auto& r) { return r["key"] < 0; });
  const Keep rare = ever({2}, [](auto& r) { return r["key"] > 999000; });
  const Keep left = ever({0, 1, 2}, [](auto& r) { return !(r["y"] * r["y"] < 2); });
  const Keep nested = ever({0, 2}, [&](auto& r) { return r["cell"] > r.step() && !cold(r); });
  const Keep never = ever({1}, [](auto&) { return true; });
  for (const auto& [condition, keep] : std::vector<std::pair<const char*, Keep>>{
           {"key > 990000 and ever(0, key < 0)",
            [&](auto& r) { return r["key"] > 990000 && cold(r); }},
           {"ever(last, key > 999000)", rare},
           {"ever(0, key < 0)", cold},
           {"step > 0 and not ever(all, not y**2 < 2)",
            [&](auto& r) { return r.step() > 0 && !left(r); }},
           {"x > 2 or ever(2, key > 999000) and !EVER(0,key<0)",
            [&](auto& r) { return r["x"] > 2 || (rare(r) && !cold(r)); }},
           {"ever(0,2, cell > step and not ever('0', key < 0))", nested},
           {"cell == 7 and ever([0, 2], cell > step and not ever(0, key < 0))",
            [&](auto& r) { return r["cell"] == 7 && nested(r); }},
           {"not ever(1:1, id >= 0)", [&](auto& r) { return !never(r); }},
           {"ever(::2, key > 1e9)", [](auto&) { return false; }}}) {
    const Rows expected = rows_where(keep);
    for (const char* memory : {"4MiB", "128MiB"}) {
      SCOPED_TRACE(concat(condition, " in ", memory));
      const TestQuery asked = query(condition, memory);
      EXPECT_TRUE(same_in_key_order(dataset_.schema(), asked.rows(), expected));
      uint64_t count = 0;
      for (const uint64_t shard : {0, 1}) {
        check(riffle_query_shard(asked, shard, 2));
        count += asked.count();
      }
      EXPECT_EQ(count, expected.size());
    }
  }
}

TEST_F(EverTest, NarrowsATrack) {
  const Keep cold = ever({0}, [](auto& r) { return r["key"] < 0; });
  std::vector<uint64_t> ids;
  for (uint64_t id = 0; id < kCount; id += 3) ids.push_back(id);
  const TestQuery asked = query("ever(0, key < 0)", "4MiB");
  riffle_cursor* cursor = nullptr;
  check(riffle_query_track(asked, RIFFLE_U64, ids.data(), ids.size(), &cursor));
  EXPECT_TRUE(same_set(drain(cursor), rows_where([&](auto& r) {
                         return static_cast<uint64_t>(r["id"]) % 3 == 0 && cold(r);
                       })));
  EXPECT_NEAR(asked.stat("ids_filtered_out"), ids.size() / 2.0, 300);
}

TEST_F(EverTest, TheCheapSideNarrowsTheDearOne) {
  const auto blocks_read = [&](const char* condition) {
    const TestQuery asked = query(condition);
    EXPECT_GT(asked.count(), 0) << condition;
    return asked.stat("data_blocks_read");
  };
  const uint64_t scan = blocks_read("step == 2 and y > 0");
  EXPECT_LT(blocks_read("step == 0 and key > 999500 and ever(2, y > 0)"), scan / 4);
  EXPECT_LT(blocks_read("step == 2 and y > 0 and ever(0, key > 999500)"), scan / 4);
}

TEST_F(EverTest, SkipsDamageOnlyWhereThatCannotAddRecords) {
  const Manifest manifest = dataset_.write(0, dataset_.steps().at(0));
  TestDataset::flip_bit(
      dataset_.directory().log_address(manifest.id, 0, manifest.logs[0].place).path, 1000);
  for (const char* memory : {"4MiB", "128MiB"}) {
    const TestQuery asked = query("step == 1 and not ever(0, y < 9)", memory);
    check(riffle_query_skip_damaged(asked, 1));
    uint64_t count = 0;
    EXPECT_EQ(riffle_query_count(asked, &count), RIFFLE_DAMAGED);
    check(riffle_query_where(asked, "step == 0 and ever(1, y < 9)"));
    count = asked.count();
    EXPECT_GT(asked.stat("lost_records"), 0);
    EXPECT_GE(count + asked.stat("lost_records"), kCount - 3000);
  }
}

// Were each portion of the join to mark that ID's records again, its file would pass the limit.
TEST_F(EverTest, AnIdWithVeryManyRecordsTakesNoMoreRoom) {
  constexpr size_t kMany = 300000;
  Buffer records = particles(dataset_.schema(), kMany, KeyShape::uniform, 9);
  const size_t id = dataset_.schema().id_field()->offset;
  for (size_t i = 0; i < kMany; i += 2)
    store(&records[i * dataset_.schema().record_size() + id], uint64_t{0});
  dataset_.write(0, std::move(records), {.run_rows = 50000});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto count_within = [&](rlim_t bytes, uint64_t& count) {
    const rlimit limit{bytes, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
    const riffle_status status =
        riffle_query_count(query("step == 0 and ever(0, y < 9)", "4MiB"), &count);
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
  };
  uint64_t count = 0;
  EXPECT_EQ(count_within(kMany, count), RIFFLE_NO_SPACE);
  EXPECT_EQ(count_within(17 * kMany, count), RIFFLE_OK);
  EXPECT_EQ(count, kMany);
}

TEST_F(EverTest, NamesATemporaryDirectoryThatFails) {
  const TemporaryDirectory absent(dataset_.path() + "/absent");
  EXPECT_GT(query("ever(0, key < 0)").count(), 0);
  const TestQuery asked = query("ever(0, key < 0)", "4MiB");
  check(riffle_query_skip_damaged(asked, 1));
  uint64_t count = 0;
  EXPECT_EQ(riffle_query_count(asked, &count), RIFFLE_IO_ERROR);
  EXPECT_NE(std::string(riffle_last_error()).find("/absent: No such file or directory; set TMPDIR"),
            std::string::npos);
}

}  // namespace
}  // namespace riffle::test
