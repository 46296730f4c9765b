// What the small datasets of the random analyses cannot show: several threads, and answers that
// outgrow the memory.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

std::shared_ptr<riffle_options> options_of(Settings settings) {
  riffle_options* options = nullptr;
  check(riffle_options_create(&options));
  std::shared_ptr<riffle_options> owner(options, riffle_options_destroy);
  for (const auto& [name, value] : settings) check(riffle_options_set(options, name, value));
  return owner;
}

template <typename Run, typename... Arguments>
Rows rows_of(Run run, Arguments... arguments) {
  riffle_cursor* cursor = nullptr;
  check(run(arguments..., &cursor));
  return drain(cursor);
}

// Of a row whose columns all have eight bytes.
double real_in(const Row& row, size_t column) {
  return load<double>(&row[column * sizeof(double)]);
}

class LargeAnswers : public testing::Test {
 protected:
  static constexpr size_t kCount = 150000;

  LargeAnswers() {
    dataset_.write(0, particles(dataset_.schema(), kCount, KeyShape::uniform, 1),
                   stored_in_way(3, {.run_rows = 20000}));
    all_ = model_rows(dataset_);
  }

  TestQuery query(const char* threads = "2", const char* memory = "4MiB") const {
    return TestQuery(open_dataset(dataset_.path(), {{"threads", threads}, {"memory", memory}}));
  }
  RowView view(const Row& row) const { return {dataset_.schema(), row}; }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  Rows all_;
};

TEST_F(LargeAnswers, MomentsAreStableAndTheSameWhateverTheThreads) {
  const std::array names{"y + 1e9", "z - y"};
  // The last weights have both signs.
  for (const char* weight : {"mass", "-0.5", "cell + 10"}) {
    SCOPED_TRACE(weight);
    const auto options = options_of({{"weight", weight}});
    const auto ask = [&](const TestQuery& asked) {
      return rows_of(riffle_query_moments, asked, names.data(), names.size(), options.get()).at(0);
    };
    const Row row = ask(query("1"));
    EXPECT_EQ(ask(query("2", "128MiB")), row);
    EXPECT_EQ(ask(query("2")), row);

    std::array<long double, 5> sums{};
    for (const Row& record : all_) {
      const RowView r = view(record);
      const long double w = *weight == 'm' ? r["mass"] : *weight == '-' ? -0.5 : r["cell"] + 10;
      const long double a = static_cast<double>(r["y"]) + 1e9 - 1e9;
      const long double b = r["z"] - r["y"];
      sums = {sums[0] + w, sums[1] + w * a, sums[2] + w * b, sums[3] + w * a * a,
              sums[4] + w * a * b};
    }
    const long double mean = sums[1] / sums[0];
    EXPECT_DOUBLE_EQ(real_in(row, 6), 1e9 + mean);
    EXPECT_NEAR(real_in(row, 11), sums[3] / sums[0] - mean * mean, 1e-12);
    EXPECT_NEAR(real_in(row, 12), sums[4] / sums[0] - mean * sums[2] / sums[0], 1e-12);
  }
}

TEST_F(LargeAnswers, AGridIsCountedInTurns) {
  const std::array axes{options_of({{"field", "x"}, {"bins", "512"}, {"range", "-2:2"}}),
                        options_of({{"field", "y"}, {"bins", "256"}, {"range", "-2:2"}})};
  const std::array pointers{axes[0].get(), axes[1].get()};
  std::vector<double> expected(512 * 256 + 1);
  for (const Row& record : all_) {
    const RowView r = view(record);
    const bool inside = std::abs(r["x"]) < 2 && std::abs(r["y"]) < 2;
    expected[inside ? static_cast<size_t>((r["x"] + 2) * 128) * 256 +
                          static_cast<size_t>((r["y"] + 2) * 64)
                    : 512 * 256] += static_cast<double>(r["cell"]);
  }
  std::vector<double> found;
  for (const Row& row : rows_of(riffle_query_grid, query(), pointers.data(), 2,
                                options_of({{"weight", "cell"}}).get(), nullptr)) {
    EXPECT_EQ(load<int64_t>(&row[8]),
              found.size() < 512 * 256 ? std::ssize(found) : int64_t{RIFFLE_BIN_OUTSIDE});
    found.push_back(real_in(row, 2));
  }
  EXPECT_TRUE(found == expected);
}

TEST_F(LargeAnswers, LimitsOnBinsAreNamed) {
  const auto refusal = [&](const std::vector<std::shared_ptr<riffle_options>>& axes) {
    std::vector<const riffle_options*> pointers(axes.size());
    std::ranges::transform(axes, pointers.begin(), [](const auto& axis) { return axis.get(); });
    riffle_cursor* cursor = nullptr;
    EXPECT_EQ(riffle_query_grid(query(), pointers.data(), axes.size(), nullptr, nullptr, &cursor),
              RIFFLE_INVALID_ARGUMENT);
    return std::string(riffle_last_error());
  };
  const auto many = options_of({{"bins", "300"}});
  EXPECT_EQ(refusal({many, many, many}), "the axes make 27000000 bins; the limit is 16777216");
  EXPECT_EQ(refusal({many, many, many, many}), "a histogram has 1 to 3 axes, not 4");
  EXPECT_TRUE(refusal({options_of({{"bins", "16385"}})}).ends_with("from 1 to 16384"));
  EXPECT_TRUE(refusal({options_of({{"edges", "0, 2, 1"}})}).starts_with("for key, edge 3 is '1'"));
  EXPECT_TRUE(refusal({options_of({{"edges", "0,1"}, {"bins", "1"}})})
                  .ends_with("leave out bins and range"));
}

TEST_F(LargeAnswers, TheTopTakesSeveralWindowsAndEndsAmongTies) {
  const Rows found = rows_of(riffle_query_top_by, query(), "cell", 100000, 0);
  EXPECT_TRUE(found == rows_of(riffle_query_top_by, query("1", "128MiB"), "cell", 100000, 0));
  std::vector<long double> cells;
  for (const Row& record : all_) cells.push_back(view(record)["cell"]);
  std::ranges::sort(cells, std::greater());
  cells.resize(100000);
  EXPECT_TRUE(
      std::ranges::equal(found, cells, {}, [&](const Row& row) { return view(row)["cell"]; }));
  Rows sorted = found;
  std::ranges::sort(sorted);
  std::ranges::sort(all_);
  EXPECT_TRUE(std::ranges::includes(all_, sorted));

  Rows joined;
  for (const uint64_t shard : {0, 1, 2}) {
    const TestQuery asked = query();
    check(riffle_query_shard(asked, shard, 3));
    const Rows part = rows_of(riffle_query_top_by, asked, "cell", 1000, 0);
    joined.insert(joined.end(), part.begin(), part.end());
  }
  EXPECT_TRUE(std::ranges::equal(joined, std::span(found).first(1000)));
}

TEST_F(LargeAnswers, AShortTopPassesOverMostBlocks) {
  const TestQuery asked = query();
  EXPECT_EQ(rows_of(riffle_query_top_by, asked, "abs(y)", 2, 0).size(), 2);
  EXPECT_LT(asked.stat("data_blocks_read"), asked.stat("blocks_skipped") / 3);
}

// All values share their first bits, so the first scan cannot tell them apart.
TEST_F(LargeAnswers, AQuantileTakesSeveralScans) {
  std::vector<double> values;
  for (const Row& record : all_) values.push_back(static_cast<double>(view(record)["y"]) + 1e6);
  std::ranges::sort(values);
  const std::array fractions{0.25, 0.999};
  const TestQuery asked = query();
  // It leaves less of the window for values.
  check(riffle_query_where(asked, "not ever(0, key > 1e9)"));
  for (const Settings settings :
       {Settings{{"field", "y + 1e6"}}, {{"field", "y + 1e6"}, {"weight", "2"}}}) {
    const Rows rows = rows_of(riffle_query_quantiles_with, asked, fractions.data(), 2,
                              options_of(settings).get());
    EXPECT_EQ(real_in(rows.at(0), 2), values[kCount / 4 - 1]);
    EXPECT_EQ(real_in(rows.at(1), 2), values[kCount / 1000 * 999 - 1]);
  }
}

}  // namespace
}  // namespace riffle::test
