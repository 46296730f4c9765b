// Quantiles and histograms.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <numeric>

#include "query/aggregate/quantiles.h"
#include "tests/model/thinning.h"
#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

using Keep = std::function<bool(const RowView&)>;
constexpr int kTrapped = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();

// The flags show what a trapping host would meet, on this thread.
template <typename Call>
void check_without_exceptions(Call call) {
  std::feclearexcept(kTrapped);
  const riffle_status status = call();
  EXPECT_EQ(std::fetestexcept(kTrapped), 0);
  check(status);
}

Rows quantiles(const TestQuery& query, const std::vector<double>& fractions) {
  riffle_cursor* cursor = nullptr;
  check_without_exceptions(
      [&] { return riffle_query_quantiles(query, fractions.data(), fractions.size(), &cursor); });
  return drain(cursor);
}

void expect_quantiles(const TestDataset& data, const Rows& matching, const TestQuery& query) {
  const std::vector<uint64_t> thousandths = {500, 0, 1000, 70, 1, 999, 500, 250, 990};
  std::map<int64_t, std::vector<long double>> keys;
  for (const Row& row : matching) {
    const RowView view(data.schema(), row);
    if (!std::isnan(view.key())) keys[view.step()].push_back(view.key());
  }
  using Answer = std::tuple<int64_t, double, long double>;
  std::vector<Answer> expected;
  for (const auto& [step, sorted] : keys) {
    for (const uint64_t q : thousandths) {
      const uint64_t rank = std::max<uint64_t>((q * sorted.size() + 999) / 1000, 1);
      expected.emplace_back(step, q / 1000.0, sorted[rank - 1]);
    }
  }
  std::vector<double> fractions(thousandths.size());
  std::ranges::transform(thousandths, fractions.begin(), [](uint64_t q) { return q / 1000.0; });
  std::vector<Answer> found;
  for (const Row& row : quantiles(query, fractions)) {
    found.emplace_back(
        load<int64_t>(&row[0]), load<double>(&row[8]),
        visit_numeric(data.schema().key_field().type,
                      [&]<typename T>(T) -> long double { return load<T>(&row[16]); }));
  }
  EXPECT_EQ(found, expected);
}

TestValues histogram(const TestQuery& query, Settings settings) {
  const riffle_options options = options_of(settings);
  TestValues result;
  check_without_exceptions([&] { return riffle_query_histogram(query, &options, result.out()); });
  return result;
}

// Bins the rows anew by the edges that the histogram reports. T is double for weights.
template <typename T = uint64_t>
void expect_histogram(const TestDataset& data, const Rows& matching, const TestQuery& query,
                      Settings settings) {
  const TestValues result = histogram(query, settings);
  const std::string field = result.text("field");
  const std::vector<double> edges = result.array<double>("edges");
  const std::vector<int64_t> steps = result.array<int64_t>("steps");
  ASSERT_EQ(steps.size(), data.steps().size());
  ASSERT_TRUE(std::ranges::is_sorted(edges) && std::isfinite(edges[0]) &&
              std::isfinite(edges.back()));

  const Options options = options_of(settings).options;
  const size_t bins = edges.size() - 1;
  std::map<std::string, std::vector<T>> expected;
  for (const char* name : {"below", "above", "nan"}) expected[name].resize(steps.size());
  expected["counts"].resize(steps.size() * bins);
  for (const Row& row : matching) {
    const RowView view(data.schema(), row);
    const long double value = view[field];
    const size_t step = std::ranges::find(steps, view.step()) - steps.begin();
    const T weight = options.text("weight") ? static_cast<T>(view[*options.text("weight")]) : 1;
    if (std::isnan(value) || value < edges[0] || value > edges[bins]) {
      expected[std::isnan(value) ? "nan" : value < edges[0] ? "below" : "above"][step] += weight;
      const bool eligible = std::isfinite(value) && (value > 0 || !options.flag("log"));
      ASSERT_TRUE(options.text("range") || !eligible) << "the default range lacks " << value;
    } else {
      const size_t next = std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin();
      expected["counts"][step * bins + next - 1] += weight;
    }
  }
  for (const auto& [name, totals] : expected) {
    EXPECT_EQ(result.array<T>(name.c_str()), totals) << name << " of " << field;
  }
}

void expect_aggregates(const TestDataset& data, const TestQuery& query, const Keep& keep) {
  const Rows rows = model_rows(data, keep);
  expect_quantiles(data, rows, query);
  expect_histogram(data, rows, query, {});
  expect_histogram(data, rows, query, {{"log", "true"}, {"bins", "300"}});
  expect_histogram(data, rows, query, {{"range", "-1:6"}, {"bins", "7"}});
  expect_histogram(data, rows, query, {{"field", "x"}});
  expect_histogram(data, rows, query, {{"field", "cell"}, {"log", "true"}});
  expect_histogram<double>(data, rows, query, {{"weight", "mass"}, {"range", "0.1:"}});
}

TEST(Aggregates, AgreeWithTheModel) {
  uint64_t seed = 0;
  int cases = 0;
  for (const riffle_type type : kKeyTypes) {
    for (const KeyShape shape : kKeyShapes) {
      if (cases++ % model::kThinning != 0) continue;
      SCOPED_TRACE(concat(type_name(type), " in shape ", static_cast<int>(shape)));
      TestDataset data(particle_schema(type));
      const StepShape stored = stored_in_way(seed / 2 + type);
      data.write(1, particles(data.schema(), 5000, shape, ++seed), stored);
      data.write(2, {});
      data.write(3, particles(data.schema(), 1, shape, ++seed));
      std::string path = data.path();
      if (seed % 5 == 0) {
        path += ".sorted";
        check(
            riffle_compact(data.path().c_str(), nullptr, path.c_str(), nullptr, nullptr, nullptr));
      }
      const TestQuery query(open_dataset(path, {{"threads", seed % 3 == 0 ? "2" : "1"}}));
      expect_aggregates(data, query, {});
      check(riffle_query_range(query, "1:500000"));
      const auto in_range = [](const RowView& row) {
        return row.key() >= 1 && row.key() <= 500000;
      };
      expect_aggregates(data, query, in_range);
      check(riffle_query_range(query, nullptr));
      check(riffle_query_where(query, "y < 0.5"));
      expect_aggregates(data, query, [](const RowView& row) { return row["y"] < 0.5; });
    }
  }
}

TEST(Aggregates, ReadLittleOfALargeStep) {
  TestDataset data(particle_schema(RIFFLE_F32, 200));
  const Manifest manifest = data.write(
      0, particles(data.schema(), 120000, KeyShape::uniform, 1),
      {.logs = 2, .run_rows = 20000, .pointer_run_rows = 30000, .kinds = {RunKind::source}});
  const uint64_t pointer_bytes = 2 * manifest.records;
  const TestQuery median(open_dataset(data.path()));
  quantiles(median, {0.5});
  EXPECT_LT(median.stat("bytes_read"), pointer_bytes / 4);
  const TestQuery spectrum(open_dataset(data.path()));
  histogram(spectrum, {{"bins", "5"}});
  EXPECT_LT(spectrum.stat("bytes_read"), pointer_bytes / 4);
  EXPECT_EQ(median.stat("data_blocks_read") + spectrum.stat("data_blocks_read"), 0U);
}

// A dataset of one step whose records are just these keys.
template <typename T>
std::unique_ptr<TestDataset> keys_only(const std::vector<T>& keys) {
  Schema schema;
  schema.add("key", type_of<T>(), "");
  auto data = std::make_unique<TestDataset>(KeyedSchema::choose(schema, "key", ""));
  const Bytes bytes = bytes_of(std::span(keys));
  data->write(0, {bytes.begin(), bytes.end()}, {.run_rows = 50000, .pointer_run_rows = 50000});
  return data;
}

TEST(Quantiles, TakeAFractionAsItsDecimal) {
  EXPECT_EQ(quantile_rank(0.07, 100), 7U);
  EXPECT_EQ(quantile_rank(0.07, 101), 8U);
  EXPECT_EQ(quantile_rank(0.55, 100), 55U);
  EXPECT_EQ(quantile_rank(-0.0, 9), 1U);
  EXPECT_EQ(quantile_rank(5e-324, UINT64_MAX), 1U);
  EXPECT_EQ(quantile_rank(1, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(quantile_rank(0.9999999999999999, 10000000000000000), 9999999999999999U);
}

TEST(Quantiles, NarrowDownKeysThatOutgrowTheMemory) {
  // Two outliers stretch the first cuts, so that all other keys share a cell.
  std::vector<uint64_t> keys(300000);
  std::iota(keys.begin(), keys.end(), uint64_t{1} << 60);
  keys.front() = 0;
  keys.back() = UINT64_MAX;
  const auto data = keys_only(keys);
  const TestQuery query(open_dataset(data->path(), {{"memory", "4MiB"}}));
  check(riffle_query_skip_damaged(query, 1));
  expect_quantiles(*data, model_rows(*data), query);
}

TEST(Quantiles, RefuseWhatIsNoFractionAndKeepTheLimit) {
  const auto data = keys_only<float>({1, 2, 3});
  const TestQuery query(open_dataset(data->path()));
  for (const double wrong : {-0.1, 1.1, kInfinity, std::nan("")}) {
    EXPECT_THROW(quantiles(query, {0.5, wrong}), Error);
  }
  EXPECT_TRUE(quantiles(query, {}).empty());
  check(riffle_query_limit(query, 2));
  EXPECT_EQ(quantiles(query, {0, 0.5, 1}).size(), 2U);
}

template <typename T>
std::vector<double> edges_for(const std::vector<T>& keys, Settings settings) {
  const auto data = keys_only(keys);
  const TestQuery query(open_dataset(data->path()));
  expect_histogram(*data, model_rows(*data), query, settings);
  return histogram(query, settings).array<double>("edges");
}

TEST(Histogram, ChoosesSensibleEdges) {
  using Edges = std::vector<double>;
  const std::pair two{"bins", "2"};
  const std::pair log{"log", "true"};
  EXPECT_EQ(edges_for<float>({}, {two}), (Edges{0, 0.5, 1}));
  EXPECT_EQ(edges_for<float>({4, 4}, {two}), (Edges{3.5, 4, 4.5}));
  EXPECT_EQ(edges_for<double>({-kInfinity, 1, 3, kInfinity}, {two}), (Edges{1, 2, 3}));
  EXPECT_EQ(edges_for<double>({1, 3}, {two, {"range", "-inf:1e999"}}), (Edges{1, 2, 3}));
  EXPECT_EQ(edges_for<double>({1, 3}, {two, {"range", "5:"}}), (Edges{5, 5.5, 6}));
  EXPECT_EQ(edges_for<double>({1, 3}, {two, {"range", "3:3"}}), (Edges{3, 3, 3}));
  EXPECT_EQ(edges_for<double>({-kLargest, kLargest}, {two}), (Edges{-kLargest, 0, kLargest}));
  EXPECT_EQ(edges_for<double>({-1, 0, 0.01, 100}, {two, log}), (Edges{0.01, 1, 100}));
  EXPECT_EQ(edges_for<double>({kLargest}, {two, log}).back(), kLargest);
  EXPECT_GT(edges_for<double>({5e-324}, {two, log}).front(), 0);
  EXPECT_EQ(edges_for<int32_t>({-1, 0}, {{"bins", "1"}, log}), (Edges{1, 10}));
  EXPECT_EQ(edges_for<float>({1}, {two, {"range", "-1e300:1e300"}}), (Edges{-1e300, 0, 1e300}));
  // The range takes in what a query's would, though the float 0.3 is above the double.
  EXPECT_EQ(edges_for<float>({0.3F}, {two, {"range", "0.1:0.3"}}), (Edges{0.1, 0.2, 0.3F}));
}

TEST(Histogram, BinsIntegersThatNoDoubleHolds) {
  std::vector<uint64_t> keys(5000);
  std::iota(keys.begin(), keys.end(), UINT64_MAX - 4999);
  EXPECT_EQ(edges_for(keys, {{"bins", "7"}}).back(), 0x1p64);
  edges_for<int64_t>({INT64_MIN, INT64_MIN + 1, -(1LL << 53) - 1}, {});
}

TEST(Histogram, CountsBinsThatOutgrowTheMemoryInTurn) {
  const std::pair many{"bins", "150000"};
  for (const riffle_type type : {RIFFLE_F32, RIFFLE_U32, RIFFLE_I64}) {
    SCOPED_TRACE(type_name(type));
    TestDataset data(particle_schema(type));
    data.write(1, particles(data.schema(), 3000, KeyShape::uniform, 1));
    data.write(2, {});
    data.write(3, particles(data.schema(), 500, KeyShape::extremes, 2));
    const Rows rows = model_rows(data);
    const TestQuery query(open_dataset(data.path(), {{"memory", "4MiB"}}));
    // The second range reaches far beyond a 32-bit integer at both ends.
    for (const char* range : {"-5e5:5e5", "-1e11:1e11"}) {
      expect_histogram(data, rows, query, {many, {"range", range}});
      EXPECT_EQ(query.stat("rows"), rows.size());
      expect_histogram<double>(data, rows, query, {many, {"range", range}, {"weight", "mass"}});
      EXPECT_EQ(query.stat("rows"), rows.size());
    }
    expect_histogram(data, rows, query, {many, {"field", "x"}, {"range", "-1:1"}});
    EXPECT_EQ(query.stat("rows"), rows.size());
  }
}

TEST(Histogram, ComesAsRows) {
  const auto data = keys_only<double>({-1, 0, 3, 3, 4, 5, 6, std::nan("")});
  const TestQuery query(open_dataset(data->path()));
  const riffle_options options = options_of({{"bins", "2"}, {"range", "0:4"}});
  const auto row = [](auto... cells) {
    return (Row(reinterpret_cast<const char*>(&cells), sizeof(cells)) + ...);
  };
  const auto bin = [&](int64_t number, double low, double high, uint64_t count) {
    return row(data->steps().begin()->first, number, low, high, count);
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Rows expected = {bin(0, 0, 2, 1), bin(1, 2, 4, 3), bin(RIFFLE_BIN_BELOW, -kInfinity, 0, 1),
                         bin(RIFFLE_BIN_ABOVE, 4, kInfinity, 2), bin(RIFFLE_BIN_NAN, nan, nan, 1)};

  riffle_cursor* edges = nullptr;
  riffle_cursor* counts = nullptr;
  check(riffle_query_histogram_rows(query, &options, &edges, &counts));
  EXPECT_EQ(drain(counts), expected);
  EXPECT_EQ(drain(edges), (Rows{row(0.0), row(2.0), row(4.0)}));
  check(riffle_query_histogram_rows(query, &options, nullptr, &counts));
  EXPECT_EQ(drain(counts), expected);
  EXPECT_EQ(riffle_query_histogram_rows(query, &options, &edges, nullptr), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(edges, nullptr);
}

TEST(Histogram, SumsExtremeWeightsAsIeeeDoes) {
  const auto total = [](const std::vector<double>& weights) {
    const auto data = keys_only(weights);
    const TestValues result = histogram(TestQuery(open_dataset(data->path(), {{"threads", "1"}})),
                                        {{"weight", "key"}, {"bins", "1"}, {"range", "-2:-1"}});
    return std::pair(result.array<double>("above")[0], result.array<double>("nan")[0]);
  };
  EXPECT_EQ(total({kLargest, kLargest}).first, kInfinity);
  EXPECT_EQ(total({kLargest, 1}).first, kLargest);
  EXPECT_EQ(total({kInfinity, 1}).first, kInfinity);
  EXPECT_EQ(total(std::vector(1000, 0.1)).first, 100);
  EXPECT_TRUE(std::isnan(total({std::numeric_limits<double>::signaling_NaN()}).second));
}

TEST(Histogram, ShardsAddUpAndWrongOptionsFail) {
  TestDataset data(particle_schema(RIFFLE_F32));
  data.write(0, particles(data.schema(), 5000, KeyShape::few_values, 1));
  const TestQuery query(open_dataset(data.path()));
  std::vector<uint64_t> left = histogram(query, {}).array<uint64_t>("counts");
  for (uint64_t shard = 0; shard < 3; ++shard) {
    check(riffle_query_shard(query, shard, 3));
    std::ranges::transform(left, histogram(query, {}).array<uint64_t>("counts"), left.begin(),
                           std::minus());
  }
  EXPECT_EQ(left, std::vector<uint64_t>(20));

  for (const auto& wrong : Settings{{"bins", "0"},
                                    {"field", "name"},
                                    {"weight", "masss"},
                                    {"range", "2:1"},
                                    {"range", "nan:1"},
                                    {"range", "3"},
                                    {"bin", "3"}}) {
    EXPECT_THROW(histogram(query, {wrong}), Error) << wrong.second;
  }
  EXPECT_THROW(histogram(query, {{"log", "true"}, {"range", "0:1"}}), Error);
}

}  // namespace
}  // namespace riffle::test
