#include "apps/compact/owned_records.h"

#include "query/maintenance/compact.h"
#include "query/maintenance/sorted_log_writer.h"

namespace riffle::compact {
namespace {

// A window numbers its rows in 32 bits.
constexpr size_t kMostRowsInMemory = size_t{1} << 28;

}  // namespace

OwnedRecords::OwnedRecords(StepReader& source, std::vector<Cut> table, size_t memory,
                           Progress& progress)
    : source_(source),
      schema_(source.schema()),
      table_(std::move(table)),
      progress_(progress),
      sorted_(source.execution(), std::min(memory, kMostRowsInMemory * schema_.record_size()),
              {schema_.all_fields(), schema_.key, false, &source.entry()}),
      fields_(schema_.fields().size()) {}

void OwnedRecords::add(Bytes records) {
  const size_t size = schema_.record_size();
  std::ranges::transform(schema_.fields(), fields_.begin(),
                         [&](const Field& field) { return field.in(records.data(), size); });
  sorted_.add(RowBatch{fields_, nullptr, 0, records.size() / size, {}});
}

size_t OwnedRecords::take(MutableBytes room) {
  const size_t size = schema_.record_size();
  const size_t wanted = room.size() / size;
  size_t taken = 0;
  while (taken < wanted) {
    if (untaken_.size() == 0) untaken_ = sorted_.next();
    if (untaken_.size() == 0) break;
    const size_t count = std::min(untaken_.size(), wanted - taken);
    pack_records(schema_, untaken_.slice(0, count), &room[taken * size]);
    untaken_ = untaken_.slice(count, untaken_.size() - count);
    taken += count;
  }
  progress_.advance(taken);
  return taken;
}

void OwnedRecords::check_total(uint64_t records) const {
  check_compacted_records(source_.dataset().directory().path(), source_.entry(), records);
}

}  // namespace riffle::compact
