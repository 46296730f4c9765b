// Finds the records of one step that have some IDs, a bounded number of blocks at a time.
#pragma once

#include "query/ids/id_set.h"
#include "query/scan/selection.h"

namespace riffle {

// Rows that hold the wanted fields side by side, each with the position of its ID in the IdSet.
struct IdMatches {
  Buffer rows;
  std::vector<uint32_t> ids;
};

class IdSearch {
 public:
  // Probes the index for `ids`, which are some of those in `set`. Only records in `selection`,
  // which has no shard, match. `set` outlives the search.
  IdSearch(std::unique_ptr<StepReader> step, Selection selection, FieldList fields,
           const IdSet& set, std::span<const uint64_t> ids);

  const CatalogEntry& entry() const { return step_->entry(); }
  bool done() const { return next_ == blocks_.size(); }

  // Reads up to about `rows` more records, and returns those that match and whose ID is among the
  // first `id_count` of the set. Their order is repeatable.
  std::vector<IdMatches> next(size_t rows, uint32_t id_count);

 private:
  // Blocks of one run, for one thread.
  struct Task {
    RunRef run;
    std::vector<uint32_t> blocks;
  };
  struct ThreadBuffers {
    explicit ThreadBuffers(const Schema& schema) : tile(schema) {}

    BlockReader blocks;
    Tile tile;
    std::vector<uint64_t> ids;
  };

  std::vector<Task> plan(size_t rows);
  RunRef run_of(Target block);
  IdMatches search(Task& task, ThreadBuffers& buffers, uint32_t id_count);
  void keep_matches(ThreadBuffers& buffers, Target block, KeyRange held, uint32_t id_count) const;
  void add_rows(ThreadBuffers& buffers, IdMatches& matches) const;

  std::unique_ptr<StepReader> step_;
  const IdSet& set_;
  Selection selection_;
  FieldList fields_;
  FieldList fields_read_;
  size_t row_size_;
  std::vector<Target> blocks_;
  size_t next_ = 0;
  std::vector<ThreadBuffers> buffers_;
};

}  // namespace riffle
