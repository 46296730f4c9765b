#include "query/scan/index_targets.h"

#include "query/step/log_walk.h"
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
void find_tags(const RunRef& run, const BlockIndex& index, KeyRange keys, TagSet& tags) {
  const LogReader& log = run.reader();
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

// Hands the targets of one run's tags on, some at a time.
class TagResolver {
 public:
  TagResolver(StepReader& step, const RunRef& run, TargetSet& targets)
      : run_(run),
        table_(step.targets(run)),
        logs_(step.manifest().logs.size()),
        targets_(targets) {}

  uint32_t tag_count() const { return table_->tag_count(); }

  void add(std::span<const uint64_t> tags) {
    resolved_.clear();
    run_.reader().decoding(run_->side().offset, [&] {
      for (const uint64_t tag : tags) {
        resolved_.push_back(table_->resolve(tag));
        expect(resolved_.back().log < logs_, "a pointer names a log that does not exist");
      }
    });
    targets_.add(resolved_);
  }

 private:
  const RunRef& run_;
  std::shared_ptr<const TargetTable> table_;
  size_t logs_;
  TargetSet& targets_;
  std::vector<Target> resolved_;
};

void follow_pointers(const RunRef& run, const BlockIndex& index, KeyRange keys,
                     TagResolver& resolver) {
  if (resolver.tag_count() > run->count) {
    run.reader().damaged(run->side().offset, "a run has more targets than pointers");
  }
  TagSet tags(resolver.tag_count());
  keys.covers(run->keys) ? tags.add_all() : find_tags(run, index, keys, tags);
  std::vector<uint64_t> found;
  for (uint32_t tag = 0; tag < resolver.tag_count(); ++tag) {
    if (tags.contains(tag)) found.push_back(tag);
    if (found.size() == kPointerBlockRows) resolver.add(std::exchange(found, {}));
  }
  resolver.add(found);
}

void follow_entries(const RunRef& run, const BlockIndex& index, KeyRange keys,
                    TagResolver& resolver) {
  const BlockSpan blocks = index.overlapping(keys);
  BlockReader reader;
  std::vector<Key> decoded(run->block_rows);
  std::vector<uint64_t> tags(run->block_rows);
  for (BlockSpan read{0, blocks.begin}; read.end < blocks.end;) {
    read = index.one_read({read.end, blocks.end}, kFirstGroup);
    reader.open(run.reader(), *run.run, index, read);
    for (size_t block = read.begin; block < read.end; ++block) {
      const bool is_whole = keys.covers(index.keys(block));
      reader.pointers(block, is_whole ? nullptr : decoded.data(), tags.data());
      const std::span<const Key> held = std::span(decoded).first(run->rows_in(block));
      const size_t first = is_whole ? 0 : std::ranges::lower_bound(held, keys.low) - held.begin();
      const size_t end =
          is_whole ? held.size() : std::ranges::upper_bound(held, keys.high) - held.begin();
      resolver.add(std::span(tags).first(std::max(first, end)).subspan(first));
    }
  }
}

}  // namespace

bool add_targets(StepReader& step, FieldRange range, TargetSet& targets) {
  const KeyRange keys = range.keys;
  std::atomic<bool> whole = true;
  const auto follow = [&](const RunRef& run) {
    const auto index = step.index(run);
    if (index->overlapping(keys).empty()) return;
    TagResolver resolver(step, run, targets);
    run->kind == RunKind::pointer ? follow_pointers(run, *index, keys, resolver)
                                  : follow_entries(run, *index, keys, resolver);
  };
  const auto follow_all = [&](std::span<const RunRef> runs) {
    will_read_indexes(step, runs);
    const auto attempt = [&](size_t i, size_t) {
      if (!step.attempt(Part::of(runs[i].id, Part::kSideFrames), 0, [&] { follow(runs[i]); }))
        whole = false;
    };
    step.dataset().for_each_task(runs.size(), attempt);
  };
  const Manifest& manifest = step.manifest();
  if (range.field != step.schema().key)
    return for_each_sorted_runs(step, range, follow_all) && whole;
  return for_each_runs(
             step,
             logs_where(manifest,
                        [&](uint32_t log) {
                          return manifest.logs[log].of(RunKind::pointer).keys.overlaps(keys);
                        }),
             [keys](const Run& run) {
               return run.kind == RunKind::pointer && run.keys.overlaps(keys);
             },
             follow_all) &&
         whole;
}

}  // namespace riffle
