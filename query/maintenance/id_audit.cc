#include "query/maintenance/id_audit.h"

#include <algorithm>
#include <bitset>

namespace riffle {
namespace {

std::span<uint64_t> distinct(std::span<uint64_t> ids) {
  // Most blocks repeat no ID, which a bit for each hash usually proves without sorting.
  std::bitset<65536> seen;
  for (const uint64_t id : ids) {
    const size_t bit = mix_bits(id) % seen.size();
    if (seen[bit]) {
      std::ranges::sort(ids);
      return {ids.begin(), std::unique(ids.begin(), ids.end())};
    }
    seen[bit] = true;
  }
  return ids;
}

}  // namespace

uint64_t IdAudit::Entry::hash() const { return mix_bits(~(uint64_t{owner} << 32 | key)); }

IdAudit::IdAudit(StepAudit& audit, size_t memory) : audit_(audit), memory_(memory) {
  blocks_before_.push_back(0);
  for (uint32_t log = 0; log < audit.manifest().logs.size(); ++log) {
    uint64_t blocks = blocks_before_.back();
    for (const Run& run : audit.runs(log)) {
      if (holds_records(run.kind)) blocks += run.block_count();
    }
    blocks_before_.push_back(blocks);
  }
  load_digests(0);
  sound_ = sound_ && audit.knows_all(RunKind::id) && audit.knows_all(RunKind::local_id);
}

IdAudit::Entry IdAudit::entry_for(uint64_t id, uint32_t block, Style style) const {
  const IdHash hash(id);
  const auto logs = static_cast<uint32_t>(audit_.manifest().logs.size());
  return {block, style.local ? 0 : hash.owner(logs), hash.fingerprint() >> style.shift, style};
}

void IdAudit::for_each_entry(FunctionRef<void(const Entry&)> visit) {
  const auto check = [&](uint32_t log, uint32_t number, const LogReader& reader) {
    const Run& run = audit_.runs(log)[number];
    const Style style{static_cast<uint8_t>(run.key_shift), run.kind == RunKind::local_id};
    return audit_.check_entries(reader, run, [&](Key key, Target target) {
      expect(key <= UINT32_MAX >> style.shift, "a fingerprint is too long");
      expect(target.log < blocks_before_.size() - 1, "an ID points to a log that does not exist");
      expect(!style.local || target.log == log, "a local ID points to another log");
      if (audit_.footer_lost(target.log)) return;
      const uint64_t block = blocks_before_[target.log] + target.number;
      expect(block < blocks_before_[target.log + 1], "an ID points to a block that does not exist");
      if (block < first_ || block - first_ >= digests_.size()) return;
      visit({static_cast<uint32_t>(block - first_), style.local ? 0 : log,
             static_cast<uint32_t>(key), style});
    });
  };
  sound_ = audit_.check_runs([](RunKind kind) { return holds_ids(kind); }, check);
}

void IdAudit::load_digests(uint64_t first) {
  first_ = first;
  digests_.assign(
      std::min<uint64_t>(blocks_before_.back() - first, memory_ / 2 / sizeof(Digest) + 1), {});
  mixed_end_ = 0;
  for_each_entry([&](const Entry& entry) {
    Digest& digest = digests_[entry.block];
    digest.mixed = digest.mixed || (digest.count > 0 && digest.style != entry.style);
    digest.style = entry.style;
    digest.sum += entry.hash();
    if (digest.count <= kMostBlockRows) ++digest.count;
  });
}

void IdAudit::load_mixed(uint32_t first) {
  // A block with more entries than it can have rows fails on their count alone.
  const auto is_wanted = [&](uint32_t block) {
    return digests_[block].mixed && digests_[block].count <= kMostBlockRows;
  };
  size_t count = 0;
  mixed_end_ = first;
  do {
    if (is_wanted(mixed_end_)) count += digests_[mixed_end_].count;
  } while (++mixed_end_ < digests_.size() && count * sizeof(Entry) < memory_ / 2);

  mixed_.clear();
  mixed_.reserve(count);
  for_each_entry([&](const Entry& entry) {
    if (entry.block >= first && entry.block < mixed_end_ && is_wanted(entry.block)) {
      mixed_.push_back(entry);
    }
  });
  std::sort(mixed_.begin(), mixed_.end());
}

// One entry can fit several IDs, so this asks that each ID has an entry and each entry an ID.
bool IdAudit::entries_agree(uint32_t block, std::span<const uint64_t> ids) const {
  const std::span entries(std::ranges::lower_bound(mixed_, block, {}, &Entry::block),
                          std::ranges::upper_bound(mixed_, block, {}, &Entry::block));
  std::vector<Style> styles;
  for (const Entry& entry : entries) {
    if (std::ranges::find(styles, entry.style) == styles.end()) styles.push_back(entry.style);
  }
  std::vector<bool> used(entries.size());
  for (const uint64_t id : ids) {
    bool found = false;
    for (const Style style : styles) {
      const auto [first, end] =
          std::equal_range(entries.begin(), entries.end(), entry_for(id, block, style));
      std::fill_n(used.begin() + (first - entries.begin()), end - first, true);
      found = found || first != end;
    }
    if (!found) return false;
  }
  return std::find(used.begin(), used.end(), false) == used.end();
}

bool IdAudit::agrees(Target target, std::span<uint64_t> ids) {
  const uint64_t number = blocks_before_[target.log] + target.number;
  if (sound_ && number - first_ >= digests_.size()) load_digests(number);
  if (!sound_) return true;

  ids = distinct(ids);
  const auto block = static_cast<uint32_t>(number - first_);
  const Digest& digest = digests_[block];
  if (digest.count != ids.size()) return false;
  if (digest.mixed) {
    if (block >= mixed_end_) load_mixed(block);
    return !sound_ || entries_agree(block, ids);
  }
  uint64_t sum = 0;
  for (const uint64_t id : ids) sum += entry_for(id, block, digest.style).hash();
  return sum == digest.sum;
}

}  // namespace riffle
