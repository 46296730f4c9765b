#include "apps/terminal/quantities.h"

#include <gtest/gtest.h>

#include <map>

#include "formats/base/error.h"

namespace riffle::terminal {
namespace {

TEST(Quantities, ReadsCountsInPowersOf1024) {
  const std::map<std::string, uint64_t> counts = {
      {"0", 0},          {" 1_000 ", 1000},    {"1e6", 1000000},
      {"16M", 16 << 20}, {"64 MiB", 64 << 20}, {"4kb", 4096},
      {"512B", 512},     {"1.5G", 3ULL << 29}, {"18446744073709551615", UINT64_MAX}};
  for (const auto& [text, count] : counts) EXPECT_EQ(parse_count(text), count) << text;
}

TEST(Quantities, RefusesWhatIsNoCount) {
  for (const char* text : {"", "M", "-1", "1.5", "5ib", "1,000", "nan", "inf", "12x", "16777216T",
                           "18446744073709551616"}) {
    EXPECT_THROW(parse_count(text), Error) << text;
  }
}

TEST(Quantities, FormatsForPeople) {
  const std::map<std::string, std::string> texts = {{"999", format_count(999)},
                                                    {"1,048,576", format_count(1 << 20)},
                                                    {"1023 B", format_bytes(1023)},
                                                    {"1.00 MiB", format_bytes((1 << 20) - 1)},
                                                    {"16.0 EiB", format_bytes(UINT64_MAX)},
                                                    {"512 MiB/s", format_rate(1 << 30, 2)},
                                                    {"3.20 ms", format_seconds(0.0032)},
                                                    {"1 min 00 s", format_seconds(59.99)},
                                                    {"2 h 05 min", format_seconds(7500)},
                                                    {"1 step", counted(1, "step")},
                                                    {"0 steps", counted(0, "step")}};
  for (const auto& [expected, actual] : texts) EXPECT_EQ(actual, expected);
}

}  // namespace
}  // namespace riffle::terminal
