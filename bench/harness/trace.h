// The records that every contender is given: one step, or a rank's share of it, in memory.
#pragma once

#include <string>

#include "apps/replay/synthetic.h"
#include "apps/terminal/command_line.h"
#include "formats/schema/key_order.h"
#include "formats/schema/schema.h"
#include "libindex/arena.h"

namespace riffle::bench {

struct TraceOptions {
  synthetic::Trace synthetic{.records = uint64_t{16} << 20};
  uint64_t step = 8;
  std::string file;  // as riffle-bench-trace writes it; in place of the synthetic particles

  void describe(terminal::Command& command);
};

// The fields of a synthetic particle, with its key and id.
Layout particle_layout();

// A trace file is this header, and then packed records to its end.
Buffer trace_file_header(const Layout& layout);

class Trace {
 public:
  Trace(const TraceOptions& options, synthetic::Share share);

  const Layout& layout() const { return layout_; }
  size_t count() const { return records_.size() / layout_.record_size(); }
  // The first record starts a page, so that it can be written past the page cache.
  Bytes records() const { return records_; }
  Bytes records(size_t first, size_t count) const {
    return records().subspan(first * layout_.record_size(), count * layout_.record_size());
  }
  const uint8_t* record(size_t index) const { return records(index, 1).data(); }

  // The same values as an array for each field, made on first use.
  const std::vector<Buffer>& columns() const;

 private:
  void allocate(size_t count);

  Layout layout_;
  std::optional<Arena> memory_;
  MutableBytes records_;
  mutable std::vector<Buffer> columns_;
};

inline Key key_in(const Layout& layout, const uint8_t* record) {
  return key_at(layout.key_field().type, record + layout.key_field().offset);
}

}  // namespace riffle::bench
