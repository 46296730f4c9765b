// Weighted quantiles and spectra, from indexes and from scans, against running sums.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/formats/fails_with.h"
#include "tests/query/test_query.h"
#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

constexpr std::array<uint64_t, 9> kThousandths = {500, 0, 1000, 70, 1, 999, 500, 250, 100};

std::vector<long double> quantiles(const TestDataset& data, const TestQuery& query,
                                   const char* weight = "mass") {
  std::vector<double> fractions(kThousandths.size());
  std::ranges::transform(kThousandths, fractions.begin(), [](uint64_t q) { return q / 1000.0; });
  const riffle_options options = options_of({{"weight", weight}});
  riffle_cursor* cursor = nullptr;
  check(riffle_query_quantiles_with(query, fractions.data(), fractions.size(), &options, &cursor));
  std::vector<long double> keys;
  for (const Row& row : drain(cursor)) {
    visit_numeric(data.schema().key_field().type,
                  [&]<typename T>(T) { keys.push_back(load<T>(&row[16])); });
  }
  return keys;
}

// The masses are small whole numbers, so this is exact.
std::vector<long double> model_quantiles(const TestDataset& data, Rows rows) {
  std::erase_if(rows,
                [&](const Row& row) { return std::isnan(RowView(data.schema(), row).key()); });
  std::vector<long double> running;
  for (const Row& row : rows)
    running.push_back((running.empty() ? 0 : running.back()) + RowView(data.schema(), row)["mass"]);
  std::vector<long double> keys;
  if (rows.empty() || running.back() == 0) return keys;
  for (const uint64_t q : kThousandths) {
    const auto reached = std::ranges::find_if(
        running, [&](long double sum) { return 1000 * sum >= q * running.back(); });
    keys.push_back(RowView(data.schema(), rows[reached - running.begin()]).key());
  }
  return keys;
}

void set_masses(const KeyedSchema& schema, Buffer& records,
                const std::function<double(size_t row)>& mass) {
  for (size_t row = 0; row < records.size() / schema.record_size(); ++row) {
    store(&records[row * schema.record_size() + schema.fields()[kMassField].offset], mass(row));
  }
}

TEST(WeightedQuantiles, AreWhereTheRunningWeightReachesItsShare) {
  size_t way = 0;
  for (const riffle_type type : kKeyTypes) {
    for (const KeyShape keys : kKeyShapes) {
      TestDataset data(particle_schema(type));
      Buffer records = particles(data.schema(), 5000, keys, ++way);
      if (way % 5 == 0)
        set_masses(data.schema(), records, [](size_t row) { return row % 90 == 0 ? 3 : 0; });
      data.write(1, records, stored_in_way(way + way / 6, {.run_rows = 1300}));
      const TestQuery query(open_dataset(data.path()));
      EXPECT_EQ(quantiles(data, query), model_quantiles(data, model_rows(data))) << way;
      check(riffle_query_where(query, "key >= 2"));
      EXPECT_EQ(quantiles(data, query),
                model_quantiles(
                    data, model_rows(data, [](const RowView& row) { return row.key() >= 2; })))
          << way;
      check(riffle_query_where(query, "y > 1"));
      EXPECT_EQ(
          quantiles(data, query),
          model_quantiles(data, model_rows(data, [](const RowView& row) { return row["y"] > 1; })))
          << way;
    }
  }
}

TEST(WeightedQuantiles, OfEqualWeightsAreThoseOfTheCount) {
  for (const double mass : {0.1, 1e-300, 1e270, 1.0 / 3}) {
    for (const size_t way : {0, 1}) {
      TestDataset data(particle_schema(RIFFLE_F64));
      Buffer records = particles(data.schema(), 3000, KeyShape::uniform, 1);
      set_masses(data.schema(), records, [](size_t) { return 1; });
      data.write(1, records);
      const std::vector<long double> expected = model_quantiles(data, model_rows(data));
      set_masses(data.schema(), records, [mass](size_t) { return mass; });
      data.write(1, records, stored_in_way(way));
      EXPECT_EQ(quantiles(data, TestQuery(open_dataset(data.path()))), expected) << mass;
    }
  }
}

TEST(WeightedQuantiles, TheLastIsTheHighestKeyOfAnyWeight) {
  for (const size_t way : {0, 1}) {
    TestDataset data(particle_schema(RIFFLE_F64));
    Buffer records = particles(data.schema(), 3000, KeyShape::uniform, 1);
    set_masses(data.schema(), records, [](size_t) { return 1; });
    data.write(1, records);
    const long double highest = std::ranges::max(model_quantiles(data, model_rows(data)));
    set_masses(data.schema(), records, [](size_t row) { return row == 7 ? 1 : 1e-40; });
    data.write(1, records, stored_in_way(way));
    EXPECT_EQ(std::ranges::max(quantiles(data, TestQuery(open_dataset(data.path())))), highest);
  }
}

TEST(WeightedQuantiles, OfNoWeightAtAllAreNone) {
  for (const size_t way : {0, 1}) {
    TestDataset data(particle_schema(RIFFLE_F64));
    Buffer records = particles(data.schema(), 3000, KeyShape::uniform, 1);
    set_masses(data.schema(), records, [](size_t) { return 0; });
    data.write(1, records, stored_in_way(way));
    EXPECT_TRUE(quantiles(data, TestQuery(open_dataset(data.path()))).empty());
  }
}

TEST(Weights, ThatAreNegativeOrNotFiniteAddUpButWeighNoQuantile) {
  using Limits = std::numeric_limits<double>;
  for (const double odd : {-0.5, Limits::infinity(), Limits::quiet_NaN()}) {
    for (const size_t way : {0, 1}) {
      TestDataset data(particle_schema(RIFFLE_F32));
      Buffer records = particles(data.schema(), 3000, KeyShape::uniform, 1);
      set_masses(data.schema(), records, [odd](size_t row) { return row == 1234 ? odd : 1; });
      data.write(1, records, stored_in_way(way));
      const TestQuery query(open_dataset(data.path()));
      EXPECT_TRUE(fails_with(RIFFLE_INVALID_ARGUMENT, "negative, infinite or NaN mass",
                             [&] { quantiles(data, query); }));
      EXPECT_TRUE(
          fails_with(RIFFLE_INVALID_ARGUMENT, "numeric", [&] { quantiles(data, query, "name"); }));

      const riffle_options options = options_of({{"weight", "mass"}, {"bins", "1"}});
      TestValues histogram;
      check(riffle_query_histogram(query, &options, histogram.out()));
      const double sum = histogram.array<double>("counts").at(0);
      EXPECT_TRUE(std::isnan(odd) ? std::isnan(sum) : sum == 2999 + odd) << sum;

      check(riffle_query_where(query, "mass >= 0 and mass < inf"));  // as the message advises
      EXPECT_EQ(quantiles(data, query).size(), kThousandths.size());
    }
  }
}

}  // namespace
}  // namespace riffle::test
