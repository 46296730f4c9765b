// The records that every contender is given: one step, or a rank's share of it, in memory.
#pragma once

#include <string>

#include "apps/replay/synthetic.h"
#include "formats/schema/key_order.h"
#include "formats/schema/schema.h"
#include "libindex/arena.h"

namespace riffle::bench {

struct TraceOptions {
  synthetic::Trace synthetic{.records = uint64_t{16} << 20};
  uint64_t step = 8;
  std::string file;  // as riffle-bench-trace writes it; in place of the synthetic particles
  // If set, this field is made 0 in so many of every hundred records.
  std::string tied_field = {};
  uint64_t tied_percent = 100;
};

// The fields of a synthetic particle, with its key and id.
KeyedSchema particle_schema();

// Whether records have the fields of a VPIC particle that the analyses ask about.
bool analysable(const KeyedSchema& schema);

// A trace file is this header, and then packed records to its end.
Buffer trace_file_header(const KeyedSchema& schema);

class Trace {
 public:
  Trace(const TraceOptions& options, synthetic::Share share);

  const KeyedSchema& schema() const { return schema_; }
  size_t count() const { return records_.size() / schema_.record_size(); }
  // The first record starts a page, so that it can be written past the page cache.
  Bytes records() const { return records_; }
  Bytes records(size_t first, size_t count) const {
    return records().subspan(first * schema_.record_size(), count * schema_.record_size());
  }
  const uint8_t* record(size_t index) const { return records(index, 1).data(); }

  // The same values as an array for each field, made on first use.
  const std::vector<Buffer>& columns() const;

 private:
  void generate(const TraceOptions& options, synthetic::Share share);
  void read_file(const TraceOptions& options, synthetic::Share share);
  void allocate(size_t count);

  KeyedSchema schema_;
  std::optional<Arena> memory_;
  MutableBytes records_;
  mutable std::vector<Buffer> columns_;
};

// As the ID index sees it: the field's bits, with zeros above them.
inline uint64_t id_at(const Field& id, const uint8_t* record) {
  return id.size() == sizeof(uint64_t) ? load<uint64_t>(record + id.offset)
                                       : load<uint32_t>(record + id.offset);
}

inline Key key_in(const KeyedSchema& schema, const uint8_t* record) {
  return key_at(schema.key_field().type, record + schema.key_field().offset);
}

}  // namespace riffle::bench
