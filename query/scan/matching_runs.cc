#include "query/scan/matching_runs.h"

#include <algorithm>

#include "query/scan/bounds_filter.h"
#include "query/step/read_ahead.h"

namespace riffle {
namespace {

constexpr size_t kPointerBlocksInRead = 8;
// Reading a block of a source run in vain costs about as much as decoding this many of pointers.
constexpr size_t kPointerBlocksWorthARun = 2;

// Which of a pointer run's tags have been met.
class TagSet {
 public:
  explicit TagSet(size_t tags) : seen_(tags), unseen_(tags) {}

  size_t unseen() const { return unseen_; }
  bool contains(size_t tag) const { return unseen_ == 0 || seen_[tag] != 0; }
  void add_all() { unseen_ = 0; }

  void add(const PointerBlock& block, size_t begin, size_t end) {
    for (size_t entry = begin; entry < end && unseen_ > 0; ++entry) {
      const uint32_t tag = block.tag(entry);
      expect(tag < seen_.size(), "a pointer has no target");
      unseen_ -= 1 - seen_[tag];
      seen_[tag] = 1;
    }
  }

 private:
  std::vector<uint8_t> seen_;
  size_t unseen_;
};

// Adds the tags of the pointers in `keys`, or all tags once that is cheaper than reading on.
void find_tags(StepReader& step, RunRef run, const BlockIndex& index, KeyRange keys, TagSet& tags) {
  const LogReader& log = step.log(run.id.log);
  const BlockSpan blocks = index.overlapping(keys);
  BlockReader reader;
  std::array<Key, kMostBlockRows> decoded;
  const auto worth_reading = [&](size_t block) {
    if (tags.unseen() * kPointerBlocksWorthARun < blocks.end - block) tags.add_all();
    return tags.unseen() > 0;
  };
  for (BlockSpan read{0, blocks.begin}; read.end < blocks.end && worth_reading(read.end);) {
    read = index.one_read({read.end, std::min(blocks.end, read.end + kPointerBlocksInRead)},
                          kFirstGroup);
    reader.open(log, *run.run, index, read);
    for (size_t block = read.begin; block < read.end && worth_reading(block); ++block) {
      const PointerBlock pointers = reader.pointers(block);
      reader.decoding(block, 0, [&] {
        if (keys.covers(index.keys(block))) return tags.add(pointers, 0, pointers.size());
        pointers.keys(decoded.data());
        const Key* first = decoded.data();
        const Key* last = first + pointers.size();
        tags.add(pointers, std::lower_bound(first, last, keys.low) - first,
                 std::upper_bound(first, last, keys.high) - first);
      });
    }
  }
}

// Adds the source runs that one pointer run names.
void follow_pointers(StepReader& step, RunRef run, KeyRange keys, std::vector<Target>& sources) {
  const auto index = step.index(run);
  if (index->overlapping(keys).empty()) return;
  const auto table = step.targets(run);
  if (table->tag_count() > run->count) {
    step.log(run.id.log).damaged(run->side().offset, "a run has more targets than pointers");
  }
  TagSet tags(table->tag_count());
  keys.covers(run->keys) ? tags.add_all() : find_tags(step, run, *index, keys, tags);
  for (uint32_t tag = 0; tag < table->tag_count(); ++tag) {
    if (!tags.contains(tag)) continue;
    sources.push_back(table->resolve(tag));
    if (sources.back().log >= step.manifest().logs.size()) {
      step.log(run.id.log).damaged(run->side().offset, "a pointer names a log that does not exist");
    }
  }
}

void remove_repeats(std::vector<Target>& targets) {
  std::sort(targets.begin(), targets.end());
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
}

// Null if damage was skipped on the way.
std::optional<std::vector<RunRef>> sources_by_pointer(StepReader& step, KeyRange keys,
                                                      const BoundsFilter& bounds) {
  std::vector<Target> sources;
  size_t distinct = 1024;
  std::vector<RunRef> pointer_runs;
  const auto add = [&](RunRef run) { pointer_runs.push_back(run); };
  bool whole = step.for_each_run({RunKind::pointer}, keys, add);
  will_read_indexes(step, pointer_runs);
  for (const RunRef run : pointer_runs) {
    whole &= step.attempt(Part::of(run.id, Part::kSideFrames), 0,
                          [&] { follow_pointers(step, run, keys, sources); });
    // Every owner names much the same runs.
    if (sources.size() < 2 * distinct) continue;
    remove_repeats(sources);
    distinct = std::max(distinct, sources.size());
  }
  if (!whole) return std::nullopt;
  remove_repeats(sources);

  std::vector<RunRef> runs;
  runs.reserve(sources.size());
  std::span<const Run> all;
  for (const Target id : sources) {
    if (bounds.rules_out(id.log)) continue;
    if (runs.empty() || runs.back().id.log != id.log) {
      if (!step.attempt({id.log}, 0, [&] { all = step.runs(id.log); })) return std::nullopt;
    }
    if (id.number >= all.size() || all[id.number].kind != RunKind::source) {
      step.attempt(Part::of(id, Part::kSideFrames), 0, [&] {
        const LogReader& log = step.log(id.log);
        log.damaged(log.entry().footer().offset, "a pointer names a source run that it lacks");
      });
      return std::nullopt;
    }
    // Where pointers were not worth decoding, all of a run's targets were taken.
    if (all[id.number].keys.overlaps(keys)) runs.push_back({id, &all[id.number]});
  }
  return runs;
}

bool pointers_are_worth_reading(const Manifest& manifest, KeyRange keys,
                                const BoundsFilter& bounds) {
  bool can_prune = false;
  size_t owners = 0;
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    const KeyRange sources = manifest.logs[log].of(RunKind::source).keys;
    can_prune |= keys.overlaps(sources) && !keys.covers(sources) && !bounds.rules_out(log);
    owners += keys.overlaps(manifest.logs[log].of(RunKind::pointer).keys) ? 1 : 0;
  }
  // Pointers cannot spare more logs than the bounds have left.
  return can_prune && owners < bounds.logs_left().value_or(kNoLimit);
}

}  // namespace

std::vector<RunRef> matching_runs(StepReader& step, KeyRange keys,
                                  const std::optional<RowFilter>& filter) {
  const BoundsFilter bounds(step, keys, filter);
  auto sources = pointers_are_worth_reading(step.manifest(), keys, bounds)
                     ? sources_by_pointer(step, keys, bounds)
                     : std::nullopt;
  std::vector<RunRef> runs;
  const auto add = [&runs](RunRef run) { runs.push_back(run); };
  const auto is_wanted = [&bounds](uint32_t log) { return !bounds.rules_out(log); };
  if (sources) {
    runs = std::move(*sources);
    const auto pointed_to = static_cast<ptrdiff_t>(runs.size());
    step.for_each_run({RunKind::owned, RunKind::unrouted}, keys, add, is_wanted);
    std::inplace_merge(runs.begin(), runs.begin() + pointed_to, runs.end(),
                       [](RunRef a, RunRef b) { return a.id < b.id; });
  } else {
    // Every record of a source run has a pointer, so pointers only ever rule runs out.
    step.for_each_run({RunKind::source, RunKind::owned, RunKind::unrouted}, keys, add, is_wanted);
  }
  bounds.remove_runs(runs);
  return runs;
}

}  // namespace riffle
