// Writes a fully sorted copy of a dataset's steps, on all ranks of MPI_COMM_WORLD.
//
// Every call is collective, and a failure on any rank is thrown on all. While a step is open the
// ranks communicate only through the writer, since a rank in any other collective would hold up its
// rounds.
#pragma once

#include "apps/compact/request.h"
#include "formats/import/common/team.h"
#include "query/maintenance/progress.h"
#include "query/step/step_reader.h"
#include "shuffle/writer.h"

namespace riffle::compact {

// Of one step, over all ranks.
struct StepCost {
  uint64_t bytes_read = 0;  // from the source and from temporary files
  uint64_t temporary_bytes = 0;
  uint64_t stored_bytes = 0;  // only rank 0 knows these two
  uint64_t logs = 0;
};

class Compaction {
 public:
  // Checks all that it can, and leaves the output untouched. `team` outlives it.
  Compaction(Request request, const importing::Team& team);

  std::span<const CatalogEntry> steps() const { return query_->steps; }
  // Copies and commits one of those. `progress` is that of this rank's part.
  StepCost copy(const CatalogEntry& entry, Progress progress = {});
  void close();

 private:
  // How each rank's memory is divided.
  struct Memory {
    size_t dataset = 0;
    size_t sorting = 0;
    size_t writing = 0;
  };

  void open_source();
  void open_output(const RecordStorage& storage);
  void append_share(StepReader& step, Progress& progress);
  StepCost cost_of(const Execution& execution);

  Request request_;
  const importing::Team& team_;
  Memory memory_;
  std::unique_ptr<Query> query_;
  Options writer_options_;
  RecordStorage storage_;  // of the open writer
  std::unique_ptr<Writer> writer_;
  uint64_t bytes_read_ = 0;  // by this rank, for earlier steps
};

}  // namespace riffle::compact
