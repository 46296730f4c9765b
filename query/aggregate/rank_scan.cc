#include "query/aggregate/rank_scan.h"

#include <numeric>

#include "query/aggregate/cell_totals.h"
#include "query/aggregate/field_scan.h"
#include "query/scan/cells.h"

namespace riffle {
namespace {

// Orders keys[begin] to keys[end - 1] just enough that these ascending positions are right.
void put_in_place(Key* keys, size_t begin, size_t end, std::span<const size_t> positions) {
  if (positions.empty()) return;
  const size_t half = positions.size() / 2;
  std::nth_element(keys + begin, keys + positions[half], keys + end);
  put_in_place(keys, begin, positions[half], positions.first(half));
  put_in_place(keys, positions[half] + 1, end, positions.subspan(half + 1));
}

}  // namespace

RankScan::RankScan(StepReader& step, Selection selection)
    : step_(step), selection_(std::move(selection)) {
  const KeyRange keys = step.manifest().keys().intersect(selection_.keys);
  if (!keys.empty()) count_between({{keys, 0, 0, {}}});
}

uint64_t RankScan::count() const {
  return std::accumulate(counts_.begin(), counts_.end(), uint64_t{0});
}

void RankScan::check(bool scans_agree) const {
  if (scans_agree) return;
  fail(RIFFLE_DAMAGED, "step ", step_.entry().id.step,
       " gave other keys when it was read again; run 'riffle verify'");
}

void RankScan::count_between(const std::vector<Cell>& cells) {
  // With very many cells, each is cut more coarsely, so that every thread's counts still fit.
  const ReaderMemory& memory = step_.dataset().memory();
  const size_t fitting = memory.window / ((memory.threads + 2) * sizeof(Key)) / cells.size();
  const size_t parts = std::max(16384 / cells.size(), std::clamp<size_t>(fitting, 2, 16));
  cuts_.clear();
  for (const Cell& cell : cells) add_cuts(cell.keys, parts, cuts_);
  before_ = cells.front().before;
  selection_ = selection_.within({cells.front().keys.low, cells.back().keys.high});
  counts_ = count_cells(step_, selection_, step_.schema().key, cuts_);
}

std::vector<RankScan::Cell> RankScan::cells_of(std::span<const uint64_t> ranks,
                                               std::span<const size_t> wanted) const {
  std::vector<Cell> cells;
  auto next = wanted.begin();
  uint64_t before = before_;
  for (size_t cell = 0; cell < counts_.size(); before += counts_[cell++]) {
    const auto first = next;
    while (next != wanted.end() && ranks[*next] < before + counts_[cell]) ++next;
    if (next == first) continue;
    cells.push_back({keys_of_cell(cuts_, cell), before, counts_[cell], {first, next}});
  }
  check(next == wanted.end());
  return cells;
}

std::vector<Key> RankScan::collect(const std::vector<Cell>& cells, uint64_t count) {
  // The odd cells between these cuts are the wanted ones.
  std::vector<Key> cuts;
  for (const Cell& cell : cells) add_cuts(cell.keys, 1, cuts);
  std::vector<Key> kept(count);
  std::atomic<uint64_t> filled = 0;
  const auto keep = [&](size_t cell, std::span<const Key> keys) {
    if (cell % 2 == 0) return;
    const uint64_t at = filled.fetch_add(keys.size());
    check(at + keys.size() <= count);
    std::ranges::copy(keys, &kept[at]);
  };
  scan_field(step_, selection_.within({cells.front().keys.low, cells.back().keys.high}),
             step_.schema().key, [&](const BlockMatches&, std::span<const Key> keys) {
               split_by_cell(cuts, keys, keep);
             });
  check(filled == count);
  return kept;
}

std::vector<Key> RankScan::keys_at(std::span<const uint64_t> ranks) && {
  std::vector<Key> found(ranks.size());
  std::vector<size_t> wanted(ranks.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  for (int scans = 1;; ++scans) {
    std::vector<Cell> cells = cells_of(ranks, wanted);
    std::erase_if(cells, [&](const Cell& cell) {
      for (const size_t i : cell.wanted) found[i] = cell.keys.low;
      return cell.keys.low == cell.keys.high;
    });
    if (cells.empty()) return found;

    wanted.clear();
    std::vector<size_t> positions;
    uint64_t count = 0;
    for (const Cell& cell : cells) {
      for (const size_t i : cell.wanted) {
        wanted.push_back(i);
        positions.push_back(count + (ranks[i] - cell.before));
      }
      count += cell.count;
    }
    if (count <= step_.dataset().memory().window / sizeof(Key)) {
      std::vector<Key> keys = collect(cells, count);
      put_in_place(keys.data(), 0, keys.size(), positions);
      for (size_t i = 0; i < wanted.size(); ++i) found[wanted[i]] = keys[positions[i]];
      return found;
    }
    // Each scan narrows every cell by some bits.
    check(scans < std::numeric_limits<Key>::digits);
    count_between(cells);
  }
}

}  // namespace riffle
