// The entries of the ID index, and the hash that places them.
#include "libindex/id_entries.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace riffle {
namespace {

TEST(IdEntries, NameEachIdOncePerBlock) {
  std::mt19937_64 random(6);
  for (const size_t block_rows : {size_t{1}, size_t{128}, kMostPackedRows}) {
    for (const uint64_t distinct : {uint64_t{1}, uint64_t{300}, ~uint64_t{0}}) {
      std::vector<uint64_t> ids(5000);
      std::set<std::pair<uint32_t, uint64_t>> expected;
      for (size_t row = 0; row < ids.size(); ++row) {
        ids[row] = random() % distinct;
        expected.emplace(row / block_rows, IdHash(ids[row]).bits);
      }
      std::vector<std::pair<uint32_t, uint64_t>> entries;
      for_each_id_entry(ids, block_rows, [&](IdHash hash, uint32_t block) {
        entries.emplace_back(block, hash.bits);
      });
      std::sort(entries.begin(), entries.end());
      EXPECT_TRUE(std::ranges::equal(entries, expected)) << block_rows << " " << distinct;
    }
  }
}

TEST(IdHash, SpreadsSequentialAndShiftedIdsEvenly) {
  constexpr uint32_t kOwners = 7;
  constexpr double kEach = 10000;
  for (const unsigned shift : {0, 20, 47}) {
    std::array<double, kOwners> counts{};
    for (uint64_t i = 0; i < kOwners * static_cast<uint64_t>(kEach); ++i) {
      ++counts.at(IdHash(i << shift).owner(kOwners));
    }
    for (const double count : counts) EXPECT_NEAR(count, kEach, 0.04 * kEach);
  }
}

}  // namespace
}  // namespace riffle
