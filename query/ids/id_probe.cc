#include "query/ids/id_probe.h"

#include <numeric>

#include "formats/block/record_block.h"
#include "libindex/id_hash.h"
#include "libindex/pair_sort.h"
#include "libindex/record_storage.h"
#include "query/scan/cells.h"
#include "query/step/scattered_blocks.h"

namespace riffle {
namespace {

using Fingerprints = std::span<const uint32_t>;

void sort_distinct(std::vector<Target>& blocks) {
  std::ranges::sort(blocks, {},
                    [](Target block) { return uint64_t{block.log} << 32 | block.number; });
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
}

// One thread's share of the probing.
class Prober {
 public:
  explicit Prober(StepReader& step) : step_(&step) {}

  // The fingerprints ascend.
  void probe(RunRef run, Fingerprints wanted) {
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
    read_scattered(
        *step_, run, *index, blocks, kFirstGroup, reader_,
        [&](size_t block) { return most_lost(run->rows_in(block)); },
        [&](size_t i) {
          const PointerBlock entries = reader_.pointers(blocks[i]);
          reader_.decoding(blocks[i], 0, [&] {
            keys_.resize(entries.size());
            entries.keys(keys_.data());
          });
          look_up(run, entries, shares[i]);
        });
  }

  // An entry stands for up to a block of records, if they all have one ID.
  uint64_t most_lost(uint64_t entries) const {
    const size_t rows = rows_in_block(step_->manifest());
    return std::min(entries * rows, step_->entry().records);
  }

  const std::vector<Target>& found() const { return found_; }

 private:
  void look_up(RunRef run, const PointerBlock& entries, Fingerprints wanted) {
    tags_.clear();
    for (const uint32_t print : wanted) {
      const Key key = print >> run->key_shift;
      for (size_t at = cell_of(keys_, key); at > 0 && keys_[at - 1] == key; --at) {
        tags_.push_back(entries.tag(at - 1));
      }
    }
    if (tags_.empty()) return;
    if (!targets_) targets_ = step_->targets(run);
    step_->log(run.id.log).decoding(run->side().offset, [&] {
      for (const uint32_t tag : tags_) {
        const Target block = targets_->resolve(tag);
        expect(block.log < step_->manifest().logs.size(),
               "an ID points to a log that does not exist");
        found_.push_back(block);
      }
    });
    // Repeats are dropped as they pile up, so the list is bounded by the step's blocks.
    if (found_.size() < sort_at_) return;
    sort_distinct(found_);
    sort_at_ = std::max(sort_at_, 2 * found_.size());
  }

  StepReader* step_;
  BlockReader reader_;
  std::vector<Key> keys_;
  std::vector<uint32_t> tags_;
  std::shared_ptr<const TargetTable> targets_;  // of the current run, once it has a hit
  std::vector<Target> found_;
  size_t sort_at_ = 16384;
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

std::vector<Target> probe_ids(StepReader& step, std::span<const uint64_t> ids) {
  if (ids.empty()) return {};
  const std::vector<LogEntry>& logs = step.manifest().logs;
  const SortedFingerprints prints(ids, static_cast<uint32_t>(logs.size()),
                                  step.dataset().workers());
  std::vector<Prober> probers(step.dataset().memory().threads, Prober(step));

  std::vector<std::pair<RunRef, Fingerprints>> probes;
  for (uint32_t log = 0; log < logs.size(); ++log) {
    const Fingerprints owned = prints.owned_by(log);
    const uint64_t entries = logs[log].of(RunKind::local_id).count +
                             (owned.empty() ? 0 : logs[log].of(RunKind::id).count);
    if (entries == 0) continue;
    // Whatever else the log holds is lost with it, and is noted only once.
    step.attempt({log}, step.entry().records, [&] {
      const std::vector<Run>& runs = step.runs(log);
      for (uint32_t number = 0; number < runs.size(); ++number) {
        const RunRef run{{log, number}, &runs[number]};
        if (run->kind == RunKind::local_id) probes.emplace_back(run, prints.all());
        if (run->kind == RunKind::id && !owned.empty()) probes.emplace_back(run, owned);
      }
    });
  }

  step.dataset().for_each_task(probes.size(), [&](size_t task, size_t thread) {
    const RunRef run = probes[task].first;
    step.attempt(Part::of(run.id), probers[thread].most_lost(run->count),
                 [&] { probers[thread].probe(run, probes[task].second); });
  });
  std::vector<Target> blocks;
  for (const Prober& prober : probers) {
    blocks.insert(blocks.end(), prober.found().begin(), prober.found().end());
  }
  sort_distinct(blocks);
  return blocks;
}

}  // namespace riffle
