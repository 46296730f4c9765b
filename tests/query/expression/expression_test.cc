#include <gtest/gtest.h>
#include <pthread.h>

#include <cfenv>
#include <cmath>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

KeyedSchema schema_of(std::initializer_list<std::pair<const char*, riffle_type>> fields,
                      const char* id = "") {
  Schema schema;
  for (const auto& [name, type] : fields) schema.add(name, type, "");
  return KeyedSchema::choose(schema, fields.begin()->first, id);
}

template <typename T>
Buffer packed(const std::vector<T>& values) {
  const Bytes bytes = bytes_of(std::span(values));
  return {bytes.begin(), bytes.end()};
}

uint64_t count_where(const TestQuery& query, const std::string& condition) {
  check(riffle_query_where(query, condition.c_str()));
  return query.count();
}

void expect_refusal(riffle_status status, const std::string& words,
                    riffle_status wanted = RIFFLE_INVALID_ARGUMENT) {
  EXPECT_EQ(status, wanted) << words;
  EXPECT_NE(std::string(riffle_last_error()).find(words), std::string::npos) << riffle_last_error();
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Expression, AWordThatIsAFieldStaysThatField) {
  Schema schema;
  const std::array names{"a",  "b",   "a-b", "position/x", "c_stress[1]", "-a", "N,1", "log",
                         "1e", "2*a", "pi",  "inf",        "ever",        "e-", "e",   "7"};
  std::vector<double> record;
  for (const char* name : names) {
    schema.add(name, RIFFLE_F64, "");
    record.push_back(100.0 * static_cast<double>(record.size() + 1));
  }
  TestDataset dataset(KeyedSchema::choose(schema, "a", ""));
  dataset.write(0, packed(record));
  const TestQuery query(open_dataset(dataset.path()));
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = i + 1 < names.size() ? names[i] : "`7`";
    EXPECT_EQ(count_where(query, concat(name, "==", record[i], " and ", record[i], "==", name)), 1)
        << name;
  }
  for (const char* condition : {"a - b == -100",
                                "a -b == -100",
                                "a-b*2 == 600",
                                "2*position/x == 800",
                                "position/x/a == 4",
                                "b-a == 100",
                                "(a)-b == -100",
                                "- a == -100",
                                "a+-a == 700",
                                "max(position/x,c_stress[1],N,1) == 700",
                                "log(log) < 7 < log",
                                "a > 1e-3",
                                "a*1e-2 == 1",
                                "2 * a == 200",
                                "a > 7",
                                "e-1 == 1499",
                                "e- - 1 == 1399",
                                "`a`-\"b\" == -100",
                                "not-b > 0 and-b < 0",
                                "-inf < -1e300*a and a < +inf > 1e9*a"}) {
    EXPECT_EQ(count_where(query, condition), 1) << condition;
  }
  expect_refusal(riffle_query_where(query, "positon/x > 1"), "did you mean 'position/x'?");
}

class ExpressionTest : public testing::Test {
 protected:
  ExpressionTest() {
    for (const int64_t step : {0, 100, 200, 300, 450}) {
      dataset_.write(step, particles(dataset_.schema(), 2000, KeyShape::uniform, step));
    }
  }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  TestQuery query() const { return TestQuery(open_dataset(dataset_.path())); }
};

TEST_F(ExpressionTest, NamesTheMistake) {
  const TestQuery asked = query();
  for (const auto& [condition, message] : std::vector<std::pair<std::string, std::string>>{
           {"sqr(x) > 1", "character 1: there is no function 'sqr'; did you mean 'sqrt'?"},
           {"x+mas > 1", "character 3: there is no field 'mas'; did you mean 'mass'?"},
           {"sqrt x > 1", "the function is written sqrt(...)"},
           {"atan2(x) > 1", "atan2 takes 2 arguments, not 1"},
           {"min(x) > 1", "min takes 2 or more arguments"},
           {"x // 2 > 1", "floor(a / b)"},
           {"2x > 1", "a product needs its *"},
           {"x(y+1) > 1", "a product needs its *"},
           {"x + > 1", "character 5: expected a field or a number, not '>'"},
           {"hypot(x, y > 1", "character 6: this bracket is never closed"},
           {"(x > 1) * 2 > 1", "a test cannot stand for a number"},
           {"x + y", "expected one of < <="},
           {"name + 1 > 2", "name is not a number"},
           {"ever([0,1000, x > 1)", "'[0' is not a step"},
           {"np.sqrt(x) > 1", "did you mean 'sqrt'?"},
           {"arccos(x) > 1", "did you mean 'acos'?"},
           {"x > np.pi", "did you mean 'pi'?"},
           {"sign(x) > 0", "write x / abs(x)"},
           {"x > \u22120.5", "it has a typeset minus; type -"},
           {"x BETWEEN 1 AND 2", "write 1 <= x <= 2"},
           {"x>0, y>0", "expected 'and' or 'or', not ','"},
           {"x > " + repeated("1+", 100000),
            "more than 100000 fields, numbers and operations in all"},
           {"ever(x > 1)", "expected steps and a comma"},
           {"ever(0, x)", "expected one of < <="},
           {"ever(0.5, x > 1)", "'0.5' is not a step"},
           {repeated("ever(0, x > 1) or ", 17), "at most 16 times"},
           {repeated("x+", 100000), "more than 1000 fields, numbers and operations"},
           {"hypot(" + repeated("x,", 100000), "more than 1000 arguments"},
           {repeated("x**", 100000), "nested more than 100 deep"},
           {repeated("abs(", 100000), "nested more than 100 deep"},
           {repeated("x+y>1|", 100000), "more than 100000 fields, numbers and operations in all"},
           {std::string(17 << 20, ' '), "the limit is 16 MiB"}}) {
    expect_refusal(riffle_query_where(asked, condition.c_str()), message);
  }
  expect_refusal(riffle_query_where(asked, "ever(50, x > 1)"), "the nearest are 0 and 100",
                 RIFFLE_NOT_FOUND);
  expect_refusal(riffle_query_define(asked, "a", "x > 1"), "this is a test");
  expect_refusal(riffle_query_define(asked, "a", "a + 1"), "there is no field 'a'");
  expect_refusal(riffle_query_define(asked, "x", "y"), "there is a field of that name");
  for (const char* name : {"a b", "a-b", "2a", "and", "inf"}) {
    expect_refusal(riffle_query_define(asked, name, "y"), "a name does not start with a digit");
  }
  for (const double share : {-0.1, 1.5, std::nan("")}) {
    expect_refusal(riffle_query_sample(asked, share, 0), "is not between 0 and 1");
  }
}

TEST_F(ExpressionTest, DefinitionsCannotGrowWithoutBound) {
  const TestQuery asked = query();
  check(riffle_query_define(asked, "a", "x"));
  int doublings = 0;
  while (doublings < 100 && riffle_query_define(asked, "a", "a + a") == RIFFLE_OK) ++doublings;
  EXPECT_EQ(doublings, 8);
  EXPECT_EQ(count_where(asked, "a == 256 * x"), count_where(asked, "x == x"));
}

TEST_F(ExpressionTest, TheDeepestStackIsEvaluated) {
  const TestQuery asked = query();
  EXPECT_EQ(count_where(asked, "abs(hypot(" + repeated("y,", 899) + "y) - 30 * abs(y)) < 1e-9"),
            10000);
  EXPECT_EQ(count_where(asked, repeated("id + (", 99) + "id" + repeated(")", 99) + " == 700"), 5);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && defined(NDEBUG)
// Sanitizers and debug builds make frames several times larger.
TEST_F(ExpressionTest, TheDeepestBracketsFitASmallStack) {
  TestQuery asked = query();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 * kKiB);
  const auto parse = [](void* handle) -> void* {
    const std::string condition = repeated("(", 100) + "id == 7" + repeated(")", 100);
    check(riffle_query_where(*static_cast<TestQuery*>(handle), condition.c_str()));
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, parse, &asked), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_EQ(asked.count(), 5);
}
#endif

TEST_F(ExpressionTest, ChoosesListsAndStridesOfSteps) {
  const TestQuery asked = query();
  check(riffle_query_where(asked, "id == 0"));
  for (const auto& [text, steps] : std::vector<std::pair<const char*, std::vector<int64_t>>>{
           {"300, 0,300", {0, 300}},
           {"0:300:200", {0, 200}},
           {"::150", {0, 300, 450}},
           {"50::200", {450}},
           {"100:last:100", {100, 200, 300}},
           {"LAST,:100", {0, 100, 450}},
           {"-9223372036854775807::3", {200}}}) {
    check(riffle_query_steps(asked, text));
    std::vector<int64_t> found;
    for (const Row& row : asked.rows()) found.push_back(load<int64_t>(row.data()));
    EXPECT_EQ(found, steps) << text;
  }
  expect_refusal(riffle_query_steps(asked, "0,150"), "there is no step 150", RIFFLE_NOT_FOUND);
  expect_refusal(riffle_query_steps(asked, "1::100"), "a stride counts step numbers",
                 RIFFLE_NOT_FOUND);
  for (const char* wrong : {"0:9:0", "0:9:-1", "0:9:", "0,", "1:2:3:4"}) {
    expect_refusal(riffle_query_steps(asked, wrong), "is not a step");
  }
}

TEST_F(ExpressionTest, LeavesTheHostsArithmeticAlone) {
  const TestQuery asked = query();
  const char* condition = "log(x) / (cell % 2) < y * 1e300 * 1e300 or mass / 3 * 3 == mass";
  const uint64_t count = count_where(asked, condition);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  const uint64_t again = count_where(query(), condition);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(again, count);
}

TEST(Expression, AColumnOfIntegersHasATypeThatHoldsThem) {
  TestDataset dataset(schema_of({{"n", RIFFLE_U64}, {"big", RIFFLE_U64}}));
  dataset.write(0, packed<uint64_t>({1, UINT64_MAX - 1, (uint64_t{1} << 60) + 1, UINT64_MAX - 9}));
  const TestQuery query(open_dataset(dataset.path()));
  for (const auto& [text, type, last] : std::vector<std::tuple<const char*, riffle_type, uint64_t>>{
           {"n + 2", RIFFLE_I64, (uint64_t{1} << 60) + 3},
           {"-n", RIFFLE_I64, -(uint64_t{1} << 60) - 1},
           {"big + 1", RIFFLE_U64, UINT64_MAX - 8},
           {"big % 10 + step", RIFFLE_I64, 6},
           {"big + 2", RIFFLE_F64, std::bit_cast<uint64_t>(0x1p64)},
           {"n / 1", RIFFLE_F64, std::bit_cast<uint64_t>(0x1p60)}}) {
    check(riffle_query_fields(query, &text, 1));
    riffle_cursor* cursor = nullptr;
    const riffle_schema* schema = nullptr;
    riffle_type found = 0;
    check(riffle_query_rows(query, &cursor));
    check(riffle_cursor_schema(cursor, &schema));
    check(riffle_schema_field(schema, 0, nullptr, &found, nullptr));
    EXPECT_EQ(found, type) << text;
    EXPECT_EQ(load<uint64_t>(drain(cursor).back().data()), last) << text;
  }
}

TEST(Expression, IntegersThatAreRoundedAreStillFound) {
  TestDataset dataset(schema_of({{"n", RIFFLE_U64}}));
  dataset.write(0, packed<uint64_t>({0}));
  dataset.write(1, packed<uint64_t>({UINT64_MAX - 5}));
  const TestQuery query(open_dataset(dataset.path()));
  check(riffle_query_define(query, "rounded", "n - 1"));
  riffle_options* options = nullptr;
  check(riffle_options_create(&options));
  const std::shared_ptr<riffle_options> owner(options, riffle_options_destroy);
  check(riffle_options_set(options, "field", "rounded"));
  const double half = 0.5;
  riffle_cursor* cursor = nullptr;
  check(riffle_query_quantiles_with(query, &half, 1, options, &cursor));
  EXPECT_EQ(load<double>(&drain(cursor).at(1)[16]), 0x1p64);
}

TEST(Expression, SkipsBlocksByTheirZones) {
  TestDataset dataset(particle_schema(RIFFLE_U32));
  dataset.write(1, particles(dataset.schema(), 20000, KeyShape::all_equal, 1));
  for (const char* condition : {"hypot(id - 5014.5, y / 1e9) < 5", "not abs(id - 5014.5) >= 5",
                                "(id - 5015)**3 % 1e15 < 1e3 and 5009 < id + 0 < 5025"}) {
    const TestQuery query(open_dataset(dataset.path()));
    EXPECT_EQ(count_where(query, condition), 10) << condition;
    EXPECT_EQ(query.stat("data_blocks_read"), 1) << condition;
    EXPECT_EQ(query.stat("logs_opened"), 3) << condition;
  }
}

// With an id, and with records that are all the same.
TEST(Sample, IsUnbiased) {
  constexpr size_t kCount = 100000;
  for (const char* id : {"id", ""}) {
    TestDataset dataset(schema_of({{"key", RIFFLE_U32}, {"id", RIFFLE_U32}}, id));
    std::vector<uint32_t> records;
    for (uint32_t i = 0; i < kCount; ++i)
      records.insert(records.end(), {i / 10000, *id != 0 ? i * 1024 : 0});
    dataset.write(0, packed(records));
    dataset.write(1, packed(records), {.logs = 2, .layout = Layout::columns});
    const TestQuery query(open_dataset(dataset.path()));
    check(riffle_query_sample(query, 0.1, 0));
    for (int tenth = 0; tenth < 10; ++tenth) {
      const uint64_t count = count_where(query, concat("step == 0 and key == ", tenth));
      EXPECT_NEAR(count, 1000, 120);
      EXPECT_TRUE(*id == 0 || count_where(query, concat("step == 1 and key == ", tenth)) == count);
    }
    const uint64_t count = count_where(query, "step == 0");
    check(riffle_query_sample(query, 0.1, 1));
    EXPECT_NE(query.count(), count);
    check(riffle_query_sample(query, 1, 1));
    EXPECT_EQ(query.count(), kCount);
  }
}

}  // namespace
}  // namespace riffle::test
