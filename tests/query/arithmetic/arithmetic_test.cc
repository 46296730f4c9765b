#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "formats/base/number_kernels.h"
#include "query/expression/parser.h"
#include "tests/formats/runnable_kernels.h"
#include "tests/model/formulas.h"
#include "tests/model/thinning.h"

namespace riffle {
namespace {

Schema schema_of(const model::Records& records) {
  Schema schema;
  for (const model::Field& field : records.fields()) schema.add(field.name, field.type, "");
  return schema;
}

// Zones of one to a few records are tight, so that an end which is off by a bit shows.
TEST(Arithmetic, IntervalsHoldEveryValue) {
  const std::array types{RIFFLE_F32, RIFFLE_F64, RIFFLE_F64, RIFFLE_I32, RIFFLE_I64, RIFFLE_U64};
  model::Random random(1);
  size_t finite = 0;
  size_t all = 0;
  for (uint64_t seed = 0; seed < 6000 / model::kThinning && !HasFailure(); ++seed) {
    const model::Records records(
        {types[seed % 6], seed % 5 < 2 ? RIFFLE_I64 : RIFFLE_U64},
        {static_cast<model::Keys>(random.below(model::kKeyShapes)), 60, seed});
    const Schema schema = schema_of(records);
    const model::Formula formula =
        random_formula(records, 3, random, 1 + static_cast<int>(seed % 4));
    const Expression expression = parse_column(Names(schema), formula.text).expression();
    const CatalogEntry step{{3, 0}};
    for (size_t first = 0, count = 1; first + count <= records.size();
         first += count, count = 1 + random.below(4)) {
      const auto source = [&](uint32_t input, size_t from, size_t) {
        if (input == Column::kStep) return value_in_step(input, step);
        return schema.fields()[input].in(reinterpret_cast<const uint8_t*>(records.at(first + from)),
                                         records.record_size());
      };
      const Interval bounds = expression.bounds([&](uint32_t input, riffle_type type) {
        return Interval::of_zone(type, scan_zone(type, source(input, 0, count), count));
      });
      std::array<Wide, 4> values{};
      expression.evaluate(source, 0, count, values.data());
      for (size_t row = 0; row < count; ++row) {
        const Wide value = values[row];
        const Wide right = formula.values[first + row];
        EXPECT_TRUE(value == right || (std::isnan(value) && std::isnan(right)))
            << formula.text << " gives " << value << ", not " << right;
        for (const Interval& holding : {bounds, expression.bounds()}) {
          EXPECT_TRUE(std::isnan(value) ? holding.has_nan : holding.contains(value))
              << formula.text << " gives " << value << ", outside " << holding.low << " to "
              << holding.high;
        }
      }
      finite += bounds.high - bounds.low < INFINITY ? 1 : 0;
      ++all;
    }
  }
  EXPECT_GT(finite, all * 3 / 4);
}

Wide value_of_text(const std::string& text) {
  const Schema none;
  return parse_column(Names(none), text).expression().constant().value_or(NAN);
}

// The right sides are what Python gives.
TEST(Arithmetic, FollowsPython) {
  for (const auto& [text, value] :
       std::vector<std::pair<const char*, Wide>>{{"-2**2", -4},
                                                 {"2**3**2", 512},
                                                 {"2**-1", 0.5},
                                                 {"2*-3", -6},
                                                 {"1-2-3", -4},
                                                 {"12/4/3", 1},
                                                 {"--+-1", -1},
                                                 {"1+2*3%4", 3},
                                                 {"7/2", 3.5},
                                                 {"-7%3", 2},
                                                 {"7%-3", -2},
                                                 {"-7.5%2", 0.5},
                                                 {"1e-3*1E+3", 1},
                                                 {".5+5.", 5.5},
                                                 {"floor(-0.5)", -1},
                                                 {"MAX(1, 3, 2)", 3},
                                                 {"hypot(1, 2, 2)", 3},
                                                 {"hypot(3*2.0**600, 4*2.0**600)", 0x5p600L},
                                                 {"hypot(3*2.0**-600, 4*2.0**-600)", 0x5p-600L},
                                                 {"cos(pi)", -1},
                                                 {"2**63 + 1", 0x1p63L + 1},
                                                 {"3**40", 12157665459056928801.0L},
                                                 {"18446744073709551615 - 2", 0x1p64L - 3},
                                                 {"-9223372036854775807 - 1", -0x1p63L},
                                                 {"18446744073709551615 % 10", 5},
                                                 {"4294967295 * 4294967297", 0x1p64L - 1},
                                                 {"(-1)**18446744073709551615", -1},
                                                 {"(-2)**9007199254740993", -INFINITY},
                                                 {"9007199254740993 + 0.0", 0x1p53L},
                                                 {"18446744073709551615 + 2", 0x1p64L},
                                                 {"1/(0*-1)", INFINITY},
                                                 {"1/-0.0", -INFINITY}}) {
    EXPECT_EQ(value_of_text(text), value) << text;
  }
  for (const char* text : {"1%0", "sqrt(-1)", "min(0/0, 1)", "max(1, 0/0)", "inf-inf"}) {
    EXPECT_TRUE(std::isnan(value_of_text(text))) << text;
  }
}

TEST(Arithmetic, AllProcessorsGiveTheSameBits) {
  constexpr size_t kCount = 20 * kSumWidth;
  std::mt19937_64 random(1);
  std::vector<double> a(kCount);
  std::vector<double> b(2 * kCount);
  for (double& value : a) value = std::normal_distribution(0.0, 30.0)(random);
  for (double& value : b) value = std::normal_distribution(1.0, 2.0)(random);
  const auto results = [&](const NumberKernels& kernels) {
    std::vector<double> all;
    for (size_t operation = 0; operation <= static_cast<size_t>(VectorOperation::floor);
         ++operation) {
      all.insert(all.end(), a.begin(), a.end());
      kernels.apply(static_cast<VectorOperation>(operation), &all[all.size() - kCount], b.data(),
                    kCount - 3);
    }
    std::vector<double> out(kCount);
    EXPECT_TRUE(kernels.lengths(b.data(), 2, kCount, kCount, out.data()));
    all.insert(all.end(), out.begin(), out.end());
    std::vector<uint32_t> cells(kCount);
    kernels.find_cells(a.data(), kCount, {-40, 0.25, 0.01, 20}, cells.data());
    all.insert(all.end(), cells.begin(), cells.end());
    const Spread spread = kernels.spread(a.data(), b.data(), kCount);
    EXPECT_EQ(spread.least, std::ranges::min(a));
    EXPECT_EQ(spread.greatest, std::ranges::max(a));
    std::vector<double> centred = a;
    all.insert(all.end(),
               {spread.sum, kernels.dot(a.data(), b.data(), kCount),
                kernels.weigh(b.data(), kCount).second,
                kernels.centre(centred.data(), 0.1, b.data(), kCount, out.data()).second});
    std::ranges::replace_if(
        all, [](double value) { return std::isnan(value); }, -1);
    return all;
  };
  for (const VectorKernels* kernels : runnable_kernels()) {
    EXPECT_EQ(results(kernels->numbers), results(kBaselineKernels.numbers));
  }
}

}  // namespace
}  // namespace riffle
