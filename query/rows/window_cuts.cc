#include "query/rows/window_cuts.h"

#include <algorithm>

#include "formats/base/checksum.h"
#include "query/step/read_ahead.h"

namespace riffle {
namespace {

constexpr size_t kMostWindows = 128;
constexpr size_t kSamplesInWindow = 256;

// Each window gets at most `most` samples, unless it is a single key.
std::vector<KeyWindow> cut_by_samples(std::vector<Key> samples, size_t most, KeyRange keys,
                                      bool is_final) {
  for (Key& sample : samples) sample = std::clamp(sample, keys.low, keys.high);
  std::sort(samples.begin(), samples.end());
  std::vector<KeyWindow> windows;
  for (std::span<const Key> rest = samples; rest.size() > most;) {
    const Key key = rest[most];
    if (key > keys.low) windows.push_back({{keys.low, key - 1}, is_final});
    keys.low = key;
    const auto [first, last] = std::equal_range(rest.begin(), rest.end(), key);
    rest = {first, rest.end()};
    if (static_cast<size_t>(last - first) <= most / 2) continue;
    windows.push_back({{key, key}, true});
    if (key == keys.high) return windows;
    keys.low = key + 1;
    rest = {last, rest.end()};
  }
  windows.push_back({keys, is_final});
  return windows;
}

// Estimates take the keys of a block to be evenly spread.
class RunEstimate {
 public:
  RunEstimate(const Run& run, const BlockIndex& index) : run_(run), index_(index) {}

  RowSpan rows_with(KeyRange keys) const {
    const BlockSpan blocks = index_.overlapping(keys);
    if (blocks.empty()) return {0, 0};
    return {row_of(blocks.begin, keys.low), row_of(blocks.end - 1, __uint128_t{keys.high} + 1)};
  }

  Key key_of(uint64_t row) const {
    const size_t block = row / run_.block_rows;
    const __uint128_t within = width_of(block) * (row % run_.block_rows) / run_.rows_in(block);
    return index_.keys(block).low + static_cast<Key>(within);
  }

 private:
  __uint128_t width_of(size_t block) const {
    return __uint128_t{index_.keys(block).high - index_.keys(block).low} + 1;
  }

  uint64_t row_of(size_t block, __uint128_t key) const {
    const Key low = index_.keys(block).low;
    const __uint128_t within = key <= low ? 0 : std::min(key - low, width_of(block));
    return uint64_t{block} * run_.block_rows +
           static_cast<uint64_t>(within * run_.rows_in(block) / width_of(block));
  }

  const Run& run_;
  const BlockIndex& index_;
};

}  // namespace

std::vector<KeyWindow> cut_by_indexes(StepReader& step, std::span<const RunRef> runs, KeyRange keys,
                                      uint64_t rows) {
  const auto for_each_estimate = [&](const auto& visit) {
    for (const RunRef& run : runs) {
      step.attempt(Part::of(run.id), 0, [&] { visit(RunEstimate(*run.run, *step.index(run))); });
    }
  };
  will_read_indexes(step, runs);
  uint64_t total = 0;
  for_each_estimate([&](const RunEstimate& run) { total += run.rows_with(keys).size(); });
  if (total <= rows) return {{keys, true}};

  // The runs are sampled as if they lay end to end, at a random place in each stride. At a fixed
  // one, a stride that is a multiple of their length would meet the same keys in all.
  const uint64_t windows = std::min<uint64_t>(divide_up(total, rows), kMostWindows);
  const uint64_t stride = divide_up(total, windows * kSamplesInWindow);
  std::vector<Key> samples;
  uint64_t passed = 0;
  const auto next_place = [&] {
    return samples.size() * stride + mix_bits(samples.size()) % stride;
  };
  for_each_estimate([&](const RunEstimate& run) {
    const RowSpan span = run.rows_with(keys);
    while (next_place() < passed + span.size())
      samples.push_back(run.key_of(span.begin + next_place() - passed));
    passed += span.size();
  });
  const size_t most = divide_up(samples.size(), windows);
  return cut_by_samples(std::move(samples), most, keys, total <= windows * rows);
}

uint64_t rows_at_a_bound(std::span<const RunRef> runs, KeyRange keys) {
  std::vector<std::pair<Key, int64_t>> changes;
  changes.reserve(2 * runs.size());
  for (const RunRef& run : runs) {
    const KeyRange held = run->keys.intersect(keys);
    changes.emplace_back(held.low, run->block_rows);
    changes.emplace_back(held.high, -int64_t{run->block_rows});
  }
  std::ranges::sort(changes);
  int64_t rows = 0;
  int64_t most = 0;
  for (const auto& change : changes) most = std::max(most, rows += change.second);
  return most;
}

}  // namespace riffle
