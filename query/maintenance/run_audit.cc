#include "query/maintenance/run_audit.h"

#include "libindex/tile.h"
#include "query/maintenance/id_audit.h"
#include "query/maintenance/index_audit.h"
#include "query/maintenance/summary_audit.h"

namespace riffle {
namespace {

// For each run of each log, the keys of the pointers to it.
using PointerDigests = std::vector<std::vector<KeyDigest>>;

// Gives nothing if some pointers cannot be read, as the rest then prove nothing.
std::optional<PointerDigests> check_pointers(StepAudit& audit) {
  PointerDigests digests(audit.manifest().logs.size());
  for (uint32_t log = 0; log < digests.size(); ++log) digests[log].resize(audit.runs(log).size());
  // False if the target's footer is lost, so that it cannot be judged.
  const auto check_target = [&](Target target) {
    expect(target.log < digests.size(), "a pointer leads to a log that does not exist");
    if (audit.footer_lost(target.log)) return false;
    const std::vector<Run>& runs = audit.runs(target.log);
    expect(target.number < runs.size() && runs[target.number].kind == RunKind::source,
           "a pointer leads to no source run");
    return true;
  };
  const auto check_run = [&](uint32_t log, uint32_t number, const LogReader& reader) {
    const Run& run = audit.runs(log)[number];
    const auto add = [&](Key key, Target target, uint64_t weight) {
      if (check_target(target)) digests[target.log][target.number].add(key, weight);
    };
    if (!check_weighted_entries(audit, reader, run, add)) return false;
    // A wide query follows the whole table, also targets that no pointer uses.
    const TargetTable targets = read_targets(reader, run);
    reader.decoding(run.side().offset, [&] {
      expect(targets.tag_count() <= run.count, "a run has more targets than pointers");
      uint32_t tag = 0;
      while (tag < targets.tag_count() && check_target(targets.resolve(tag))) ++tag;
    });
    return true;
  };
  const bool sound =
      audit.check_runs([](RunKind kind) { return kind == RunKind::pointer; }, check_run);
  if (!sound || !audit.knows_all(RunKind::pointer)) return std::nullopt;
  return digests;
}

// Checks one run of records against itself and the indexes.
class RecordRunAudit {
 public:
  RecordRunAudit(StepAudit& audit, IdAudit& ids, IndexAudit& indexes, uint32_t log, const Run& run,
                 const LogReader& reader)
      : audit_(audit),
        schema_(audit.schema()),
        ids_(ids),
        indexes_(indexes),
        log_(log),
        run_(run),
        reader_(reader),
        sums_(audit, reader, run),
        tile_(schema_) {}

  // The run's keys, unless some of its blocks are damaged.
  std::optional<KeyDigest> check() {
    for (size_t field = 0; field < schema_.fields().size(); ++field) {
      if (!has_zone_map(schema_, field)) continue;
      audit_.passes([&] {
        maps_.push_back({field, read_zone_map(reader_, run_, schema_, field), {}});
        check_run_bound(schema_, reader_, run_, field, maps_.back().stored);
      });
    }
    // With no map to read, nothing above has looked at the side frames.
    reader_.decoding(run_.side().offset,
                     [&] { return zone_map_extent(schema_, run_, schema_.key); });
    const BlockIndex index = read_block_index(reader_, run_);
    const bool sound =
        audit_.check_blocks(reader_, run_, index, [&](BlockReader& blocks, size_t block) {
          tile_.open(blocks, block);
          tile_.load_all();
          const std::optional<size_t> weight = audit_.manifest().weight;
          const StridedValues weights = weight ? tile_.values(*weight) : StridedValues();
          blocks.decoding(block, run_.group_of(schema_.key),
                          [&] { check_keys(index.keys(block), weights); });
          if (schema_.id)
            blocks.decoding(block, run_.group_of(*schema_.id), [&] { check_ids(block); });
          indexes_.add_block({log_, static_cast<uint32_t>(run_.first_block + block)}, tile_,
                             weights);
          check_zones(block);
          sums_.check(block, weights);
        });
    return sound ? std::optional(keys_) : std::nullopt;
  }

 private:
  struct Map {
    size_t field;
    ZoneMap stored;
    Zone found;  // so far, in the current zone
  };

  // The index itself is in order, so this also orders the blocks among themselves.
  void check_keys(KeyRange indexed, StridedValues weights) {
    block_keys_.resize(tile_.size());
    extract_keys(schema_.key_field().type, tile_.values(schema_.key).first, tile_.size(),
                 block_keys_.data());
    expect(std::ranges::is_sorted(block_keys_), "records are out of order");
    expect(KeyRange{block_keys_.front(), block_keys_.back()} == indexed,
           "a block disagrees with its index");
    for (size_t row = 0; row < tile_.size(); ++row)
      keys_.add(block_keys_[row], weight_bits(weights, row));
  }

  void check_ids(size_t block) {
    block_ids_.resize(tile_.size());
    extract_ids(tile_.values(*schema_.id), tile_.size(), block_ids_.data());
    expect(ids_.agrees({log_, static_cast<uint32_t>(run_.first_block + block)}, block_ids_),
           "the ID index disagrees with a block");
  }

  void check_zones(size_t block) {
    const size_t zone_blocks = blocks_in_zone(run_.block_rows);
    const bool starts_zone = block % zone_blocks == 0;
    // A zone that lost a block cannot be judged.
    if (!starts_zone && block != next_block_) return;
    next_block_ = block + 1;
    for (Map& map : maps_) {
      if (starts_zone) map.found = {};
      map.found.include(
          scan_zone(schema_.fields()[map.field].type, tile_.values(map.field), tile_.size()));
    }
    if (next_block_ % zone_blocks != 0 && next_block_ != run_.block_count()) return;
    for (const Map& map : maps_) {
      if (map.found == map.stored.get(block / zone_blocks)) continue;
      reader_.damaged(zone_map_extent(schema_, run_, map.field).offset,
                      concat("the zone map of '", schema_.fields()[map.field].name,
                             "' is wrong for block ", block));
    }
  }

  StepAudit& audit_;
  const KeyedSchema& schema_;
  IdAudit& ids_;
  IndexAudit& indexes_;
  uint32_t log_;
  const Run& run_;
  const LogReader& reader_;
  SumAudit sums_;
  Tile tile_;
  std::vector<Map> maps_;
  size_t next_block_ = 0;
  KeyDigest keys_;
  std::vector<Key> block_keys_;
  std::vector<uint64_t> block_ids_;
};

}  // namespace

void audit_runs(StepAudit& audit, size_t id_memory, Progress& progress) {
  const std::optional<PointerDigests> pointers = check_pointers(audit);
  IdAudit ids(audit, id_memory);
  IndexAudit indexes(audit);
  const auto check = [&](uint32_t log, uint32_t number, const LogReader& reader) {
    const Run& run = audit.runs(log)[number];
    const std::optional<KeyDigest> keys =
        RecordRunAudit(audit, ids, indexes, log, run, reader).check();
    if (keys && pointers && run.kind == RunKind::source && *keys != (*pointers)[log][number]) {
      reader.damaged(run.offset,
                     concat("the ", (*pointers)[log][number].count,
                            " pointers to a run do not match its ", run.count, " keys"));
    }
    progress.advance(run.count);
    return keys.has_value();
  };
  if (audit.check_runs([](RunKind kind) { return holds_records(kind); }, check)) indexes.compare();
}

}  // namespace riffle
