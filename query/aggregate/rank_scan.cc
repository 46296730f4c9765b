#include "query/aggregate/rank_scan.h"

#include <numeric>

#include "query/aggregate/cell_totals.h"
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

RankScan::RankScan(StepReader& step, Selection selection, Column column)
    : step_(step), selection_(std::move(selection)), column_(std::move(column)) {
  const KeyRange keys = possible_keys(step, selection_, column_);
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

Selection RankScan::spanning(const std::vector<Cell>& cells) const {
  return selection_.within(step_, column_, {cells.front().keys.low, cells.back().keys.high});
}

void RankScan::count_between(const std::vector<Cell>& cells) {
  // With very many cells, each is cut more coarsely, so that every thread's counts still fit.
  const size_t threads = step_.dataset().memory().threads;
  const size_t fitting = step_.execution().window() / ((threads + 2) * sizeof(Key)) / cells.size();
  const size_t parts = std::max(16384 / cells.size(), std::clamp<size_t>(fitting, 2, 16));
  cuts_.clear();
  for (const Cell& cell : cells) add_cuts(cell.keys, parts, cuts_);
  before_ = cells.front().before;
  counts_ = count_cells(step_, spanning(cells), column_, cuts_);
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
  const CellFinder cell_for(cuts);
  ColumnValues values(step_, column_);
  scan_records(step_, spanning(cells), fields_of({&column_}), [&](const BlockMatches& block) {
    const std::span<Key> keys = values.keys(block);
    const auto is_unwanted = [&](Key key) { return cell_for(key) % 2 == 0; };
    const size_t wanted = std::remove_if(keys.begin(), keys.end(), is_unwanted) - keys.begin();
    const uint64_t at = filled.fetch_add(wanted);
    check(at + wanted <= count);
    std::ranges::copy(keys.first(wanted), kept.data() + at);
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
    if (count <= step_.execution().window() / sizeof(Key)) {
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
