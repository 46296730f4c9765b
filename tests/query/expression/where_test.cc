#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#include "tests/model/thinning.h"
#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

using Keep = std::function<bool(const RowView&)>;

class WhereTest : public testing::Test {
 protected:
  WhereTest() {
    dataset_.write(2, particles(dataset_.schema(), 3000, KeyShape::extremes, 1), stored_in_way(3));
    dataset_.write(6,
                   particles(dataset_.schema(), 2000, KeyShape::few_values, 2, UINT64_MAX - 1999));
    handle_ = open_dataset(dataset_.path());
  }

  void expect_matches(const std::string& expression, const Keep& keep) const {
    const TestQuery query(handle_);
    check(riffle_query_where(query, expression.c_str()));
    const Rows expected = model_rows(dataset_, keep);
    EXPECT_TRUE(same_in_key_order(dataset_.schema(), query.rows(), expected)) << expression;
    EXPECT_EQ(query.count(), expected.size()) << expression;
  }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  DatasetHandle handle_;
};

TEST_F(WhereTest, ReadsWhatPeopleWrite) {
  const std::vector<std::pair<const char*, Keep>> cases = {
      {"x > 0 and y <= 1 or z < -2",
       [](auto& r) { return (r["x"] > 0 && r["y"] <= 1) || r["z"] < -2; }},
      {"\xEF\xBB\xBF\tNOT x>0 AND y<1\r\n", [](auto& r) { return !(r["x"] > 0) && r["y"] < 1; }},
      {"!(x>0 || y<1) && ~(z>=0)",
       [](auto& r) { return !(r["x"] > 0 || r["y"] < 1) && r["z"] < 0; }},
      {"(cell = 3) | (cell <> cell)", [](auto& r) { return r["cell"] == 3; }},
      {"-1 < x <= +.5", [](auto& r) { return r["x"] > -1 && r["x"] <= 0.5; }},
      {"not -1 < x <= 5e-1", [](auto& r) { return !(r["x"] > -1 && r["x"] <= 0.5); }},
      {"c_stress[1]>1 or `c_stress[1]` < -1 or \"x\" > 1",
       [](auto& r) { return std::abs(r["c_stress[1]"]) > 1 || r["x"] > 1; }},
      {"x != x", [](auto& r) { return std::isnan(r["x"]); }},
      {"x < y and cell >= mass", [](auto& r) { return r["x"] < r["y"] && r["cell"] >= r["mass"]; }},
      {"step == 6 or id < step", [](auto& r) { return r.step() == 6 || r["id"] < 2; }},
      {"time < 1.5 and key >= 1", [](auto& r) { return r.step() == 2 && r["key"] >= 1; }},
      {"id > 18446744073709551613", [](auto& r) { return r["id"] >= UINT64_MAX - 1; }},
      {"id > -1 and cell < 1e30 and cell != 0.5", [](auto&) { return true; }},
      {"cell > -2.5 and cell < 2.5", [](auto& r) { return std::abs(r["cell"]) <= 2; }},
      {"key == -0", [](auto& r) { return r["key"] == 0; }},
      {"key < inf", [](auto& r) { return r["key"] < INFINITY; }},
      {"key < 1 or key > 5", [](auto& r) { return r["key"] < 1 || r["key"] > 5; }},
      {"name == 'H'", [](auto& r) { return r.bytes("name") == std::string("H\0\0", 3); }},
      {"name != \"Xe+\" or name == 'Xe++'", [](auto& r) { return r.bytes("name") != "Xe+"; }},
  };
  for (const auto& [expression, keep] : cases) expect_matches(expression, keep);
}

std::pair<std::string, Keep> random_condition(std::mt19937_64& random, int depth) {
  if (depth > 0 && random() % 4 != 0) {
    const auto left = random_condition(random, depth - 1);
    const auto right = random_condition(random, depth - 1);
    const bool both = random() % 2 == 0;
    const bool negated = random() % 3 == 0;
    return {
        concat(negated ? "not " : "", "(", left.first, both ? " and " : " or ", right.first, ")"),
        [=](const RowView& row) {
          const bool a = left.second(row);
          return negated != (both ? a && right.second(row) : a || right.second(row));
        }};
  }
  const std::string name = std::array{"key", "key", "x", "cell", "id", "step"}[random() % 6];
  const double number = std::array{-99.0, -2.5, 0.0, 1.0, 2.0, 2.75, 6.0, 100.0}[random() % 8];
  const size_t relation = random() % 6;
  return {concat(name, std::array{"<", "<=", ">", ">=", "==", "!="}[relation], number),
          [=](const RowView& row) {
            const long double v = name == "step" ? row.step() : row[name];
            return std::array{(v < number),  (v <= number), (v > number),
                              (v >= number), (v == number), (v != number)}[relation];
          }};
}

TEST_F(WhereTest, RandomConditionsAgreeWithIeee) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 150 / model::kThinning; ++trial) {
    const auto [expression, keep] = random_condition(random, trial % 4);
    expect_matches(expression, keep);
  }
}

TEST_F(WhereTest, NamesTheMistakeAndKeepsTheOldCondition) {
  const TestQuery query(handle_);
  check(riffle_query_where(query, "id < 10"));
  for (const auto& [expression, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "at its end: expected a field or a number"},
           {"x > 0 and mas > 1", "character 11: there is no field 'mas'; did you mean 'mass'?"},
           {"x", "expected one of < <= > >= == !="},
           {"x > 1 y > 2", "expected 'and' or 'or', not 'y'"},
           {"x ^ 2 > 1", "character 3: a power is written **"},
           {"(x > 1", "character 1: this bracket is never closed"},
           {"x > 1)", "this bracket closes none"},
           {"x > 1,5", "'1,5' is not a number"},
           {"x == NaN", "'x != x'"},
           {"1 < 2", "neither side is a field"},
           {"name > 'a'", "holds bytes"},
           {"x == 'a'", "x is a number"},
           {"name == 'a", "never closed"},
           {std::string(100000, '('), "nested more than 100 deep"}}) {
    EXPECT_EQ(riffle_query_where(query, expression.c_str()), RIFFLE_INVALID_ARGUMENT);
    EXPECT_NE(std::string(riffle_last_error()).find(message), std::string::npos)
        << riffle_last_error();
  }
  EXPECT_EQ(query.count(), 10);
}

TEST_F(WhereTest, TakesThousandsOfAlternatives) {
  std::string expression = "id == 0";
  for (int id = 2; id < 6000; id += 2) expression += concat(" or id == ", id);
  expect_matches(expression, [](auto& r) { return r["id"] < 6000 && std::fmod(r["id"], 2) == 0; });
}

TEST_F(WhereTest, RaisesNoFloatingPointException) {
  const TestQuery query(open_dataset(dataset_.path(), {{"threads", "1"}}));
  std::feclearexcept(FE_ALL_EXCEPT);
  check(riffle_query_where(query, "x < key or key >= 1e60 or x > 1e-60"));
  check(riffle_query_range(query, "-1e300:"));
  check(riffle_query_shard(query, 1, 2));
  const size_t rows = query.rows().size() + query.top(10, false).size();
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW), 0);
  EXPECT_GT(rows, 0);
}

TEST(Where, SkipsBlocksByTheirZones) {
  TestDataset dataset(particle_schema(RIFFLE_U32));
  dataset.write(1, particles(dataset.schema(), 20000, KeyShape::all_equal, 1));
  const TestQuery query(open_dataset(dataset.path()));
  check(riffle_query_where(query, "not (id < 5010 or id > 5019)"));
  EXPECT_EQ(query.rows().size(), 10);
  EXPECT_EQ(query.stat("data_blocks_read"), 1);
  EXPECT_EQ(query.stat("blocks_skipped"), 20 * 6 - 1);
}

}  // namespace
}  // namespace riffle::test
