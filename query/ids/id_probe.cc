#include "query/ids/id_probe.h"

#include <numeric>

#include "formats/block/record_block.h"
#include "libindex/id_hash.h"
#include "libindex/pair_sort.h"
#include "query/scan/cells.h"
#include "query/step/log_walk.h"
#include "query/step/scattered_blocks.h"
#include "query/step/target_set.h"

namespace riffle {
namespace {

using Fingerprints = std::span<const uint32_t>;

// One thread's share of the probing.
class Prober {
 public:
  Prober(StepReader& step, TargetSet& found) : step_(&step), found_(&found) {}

  // The fingerprints ascend.
  void probe(const RunRef& run, Fingerprints wanted) {
    const auto index = step_->index(run);
    const auto key_of_print = [shift = run->key_shift](uint32_t print) -> Key {
      return print >> shift;
    };
    std::vector<uint32_t> blocks;
    std::vector<Fingerprints> shares;
    BlockSpan span =
        index->overlapping({key_of_print(wanted.front()), key_of_print(wanted.back())});
    for (; !span.empty(); ++span.begin) {
      const KeyRange keys = index->keys(span.begin);
      while (key_of_print(wanted.front()) < keys.low) wanted = wanted.subspan(1);
      size_t count = 0;
      while (count < wanted.size() && key_of_print(wanted[count]) <= keys.high) ++count;
      if (count == 0) continue;
      blocks.push_back(static_cast<uint32_t>(span.begin));
      shares.push_back(wanted.first(count));
      // Only the last key can go on in the next block.
      while (wanted.size() > 1 && key_of_print(wanted.front()) < keys.high) {
        wanted = wanted.subspan(1);
      }
    }

    targets_.reset();
    read_scattered(*step_, run, *index, blocks, kFirstGroup, reader_, [&](size_t i) {
      const PointerBlock entries = reader_.pointers(blocks[i]);
      reader_.decoding(blocks[i], 0, [&] {
        keys_.resize(entries.size());
        entries.keys(keys_.data());
      });
      look_up(run, entries, shares[i]);
    });
  }

 private:
  void look_up(const RunRef& run, const PointerBlock& entries, Fingerprints wanted) {
    tags_.clear();
    for (const uint32_t print : wanted) {
      const Key key = print >> run->key_shift;
      for (size_t at = cell_of(keys_, key); at > 0 && keys_[at - 1] == key; --at) {
        tags_.push_back(entries.tag(at - 1));
      }
    }
    if (tags_.empty()) return;
    blocks_.clear();
    if (!targets_) targets_ = step_->targets(run);
    run.reader().decoding(run->side().offset, [&] {
      for (const uint32_t tag : tags_) {
        const Target block = targets_->resolve(tag);
        expect(block.log < step_->manifest().logs.size(),
               "an ID points to a log that does not exist");
        blocks_.push_back(block);
      }
    });
    found_->add(blocks_);
  }

  StepReader* step_;
  TargetSet* found_;
  BlockReader reader_;
  std::vector<Key> keys_;
  std::vector<uint32_t> tags_;
  std::shared_ptr<const TargetTable> targets_;  // of the current run, once it has a hit
  std::vector<Target> blocks_;
};

// The IDs' fingerprints in ascending order: all together, and owner by owner.
class SortedFingerprints {
 public:
  SortedFingerprints(std::span<const uint64_t> ids, uint32_t logs, const Workers& workers)
      : all_(ids.size()), by_owner_(ids.size()), ends_(logs) {
    std::vector<NarrowPair> pairs(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) {
      const IdHash hash(ids[i]);
      pairs[i] = {hash.fingerprint(), hash.owner(logs)};
      ++ends_[pairs[i].tag];
    }
    std::vector<NarrowPair> sorted(ids.size());
    sort_pairs(pairs, sorted.data(), workers);
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), uint32_t{0});
    for (size_t i = 0; i < ids.size(); ++i) {
      all_[i] = by_owner_[ends_[sorted[i].tag]++] = sorted[i].key;
    }
  }

  Fingerprints all() const { return all_; }
  Fingerprints owned_by(uint32_t log) const {
    return Fingerprints(by_owner_).first(ends_[log]).subspan(log == 0 ? 0 : ends_[log - 1]);
  }

 private:
  std::vector<uint32_t> all_;
  std::vector<uint32_t> by_owner_;
  std::vector<uint32_t> ends_;
};

}  // namespace

std::optional<std::vector<Target>> probe_ids(StepReader& step, std::span<const uint64_t> ids) {
  if (ids.empty()) return std::vector<Target>();
  const Dataset& dataset = step.dataset();
  const Manifest& manifest = step.manifest();
  const SortedFingerprints prints(ids, static_cast<uint32_t>(manifest.logs.size()),
                                  dataset.workers());
  TargetSet found({}, TargetSet::kUnbounded, dataset.workers());
  std::vector<Prober> probers(dataset.memory().threads, Prober(step, found));

  const auto has_entries = [&](uint32_t log) {
    const LogEntry& entry = manifest.logs[log];
    return entry.of(RunKind::local_id).count > 0 ||
           (entry.of(RunKind::id).count > 0 && !prints.owned_by(log).empty());
  };
  std::atomic<bool> whole = true;
  const auto probe = [&](std::span<const RunRef> runs) {
    dataset.for_each_task(runs.size(), [&](size_t task, size_t thread) {
      const RunRef& run = runs[task];
      const Fingerprints wanted =
          run->kind == RunKind::local_id ? prints.all() : prints.owned_by(run.id.log);
      if (wanted.empty()) return;
      if (!step.attempt(Part::of(run.id), 0, [&] { probers[thread].probe(run, wanted); }))
        whole = false;
    });
  };
  const auto is_wanted = [](const Run& run) { return holds_ids(run.kind); };
  if (!for_each_runs(step, logs_where(manifest, has_entries), is_wanted, probe) || !whole)
    return std::nullopt;
  return found.take();
}

}  // namespace riffle
