#include "query/maintenance/index_audit.h"

#include "query/maintenance/summary_audit.h"

namespace riffle {
namespace {

uint64_t bits_of(Target block, uint64_t weight) { return mix_bits(weight) + block.number; }

}  // namespace

bool check_weighted_entries(StepAudit& audit, const LogReader& reader, const Run& run,
                            FunctionRef<void(Key, Target, uint64_t)> check) {
  const std::optional<size_t> weight = audit.manifest().weight;
  const Field* field = weight ? &audit.schema().fields()[*weight] : nullptr;
  std::vector<uint64_t> memory(weight ? run.block_rows : 0);
  auto* values = reinterpret_cast<uint8_t*>(memory.data());
  const auto weights = StridedValues::column(values, weight ? field->size() : 0);
  const SumAudit sums(audit, reader, run);
  size_t row = 0;
  return audit.check_entries(
      reader, run, [&](Key key, Target target) { check(key, target, weight_bits(weights, row++)); },
      [&](BlockReader& blocks, size_t block) {
        row = 0;
        if (field == nullptr) return;
        blocks.weights(block, *field, values);
        sums.check(block, weights);
      });
}

IndexAudit::IndexAudit(StepAudit& audit)
    : audit_(audit),
      digests_(audit.manifest().indexes.size(),
               std::vector<Digests>(audit.manifest().logs.size())) {
  const Manifest& manifest = audit.manifest();
  const auto check = [&](uint32_t log, uint32_t number, const LogReader& reader) {
    const Run& run = audit.runs(log)[number];
    std::vector<Digests>& digests =
        digests_[manifest.index_of(run.field) - manifest.indexes.data()];
    return check_weighted_entries(audit, reader, run, [&](Key key, Target block, uint64_t weight) {
      expect(block.log < digests.size(), "an index entry leads to a log that does not exist");
      digests[block.log].entries.add(key, bits_of(block, weight));
    });
  };
  sound_ = audit.check_runs([](RunKind kind) { return kind == RunKind::index; }, check);
  for (uint32_t log = 0; log < manifest.logs.size(); ++log)
    sound_ = sound_ && !audit.footer_lost(log);
}

void IndexAudit::add_block(Target block, Tile& tile, StridedValues weights) {
  keys_.resize(tile.size());
  for (size_t i = 0; i < digests_.size(); ++i) {
    const size_t field = audit_.manifest().indexes[i].field;
    extract_keys(audit_.schema().fields()[field].type, tile.values(field).first, tile.size(),
                 keys_.data());
    KeyDigest& digest = digests_[i][block.log].records;
    for (size_t row = 0; row < tile.size(); ++row)
      digest.add(keys_[row], bits_of(block, weight_bits(weights, row)));
  }
}

void IndexAudit::compare() {
  const Manifest& manifest = audit_.manifest();
  for (size_t i = 0; sound_ && i < digests_.size(); ++i) {
    for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
      const KeyDigest& entries = digests_[i][log].entries;
      const KeyDigest& records = digests_[i][log].records;
      if (entries == records) continue;
      audit_.passes([&] {
        fail(RIFFLE_DAMAGED, "step ", manifest.id.step, ": ",
             audit_.directory().log_path(manifest.id, manifest.logs[log].place.file),
             " is damaged at offset 0: the ", entries.count, " entries that the index of '",
             audit_.schema().fields()[manifest.indexes[i].field].name, "' has for log ", log,
             " do not match its ", records.count, " records");
      });
    }
  }
}

}  // namespace riffle
