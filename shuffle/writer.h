// The writer behind write.h. Its functions throw what the C functions return.
//
// Every collective call starts with rounds, until all ranks are known to be in that same call. So
// all ranks always agree whether a step is open, and fail together.
#pragma once

#include <memory>
#include <optional>

#include "shuffle/column_packer.h"
#include "shuffle/commit/committer.h"
#include "shuffle/rounds/round_driver.h"
#include "shuffle/writer_setup.h"

namespace riffle {

class Writer {
 public:
  // Collective. `failure` is what this rank has already met with.
  static std::unique_ptr<Writer> open(MPI_Comm comm, const OpenRequest& request,
                                      Failure failure = {});

  // `sorter` is for OpenRequest::sorted_copy, and outlives the step.
  void begin_step(int64_t step, double time, OwnerSorter* sorter = nullptr);
  void append(const riffle_column* columns, size_t column_count, size_t count);
  // Whether the open step is known to have failed on some rank, so that appending is in vain.
  bool step_will_fail() const { return step_ && step_->will_fail(); }
  // `failure` is what this rank has met with in getting its records. It fails the step on all.
  void end_step(const Failure& failure = {}) { end(Call::end_step, failure); }
  void end_step_async() { end(Call::end_step_async, {}); }
  void wait();
  void abort_step();
  // Whether or not it fails, the writer can then only be destroyed.
  void close();

  void set_dataset_attribute(std::string_view name, riffle_type type, const void* data,
                             size_t count);
  void set_step_attribute(std::string_view name, riffle_type type, const void* data, size_t count);
  const Values& step_info() const;

 private:
  Writer(const Communicator& communicator, WriterSetup setup, FileSystem* files,
         OpenWriters& writers);

  template <typename Work>
  void with_mpi(Work work);
  void take_batch(const uint8_t* rows, size_t count, size_t coming);
  void place_batch(bool another_follows);
  size_t fill_batch(size_t first, size_t left);
  bool queue_remainder();
  Roll wait_for_all_ranks(Call call, int64_t step = 0);
  void require_step(const char* call) const;
  void end(Call call, const Failure& failure);
  uint64_t describe_step(std::optional<Values>& info);
  Values facts(const StepTotals& totals) const;
  void close_step();
  [[noreturn]] void discard_step(const Failure& why);
  [[noreturn]] void fail_step(int64_t step, const Failure& failure);

  std::optional<Communicator> communicator_;  // open hands it over once nothing more can fail
  WriterSetup setup_;
  std::unique_ptr<FileSystem> own_files_;
  DatasetDirectory directory_;
  Route route_;
  WriterMemory plan_;
  Buffers buffers_;
  Workers workers_;
  ColumnPacker packer_;
  size_t tile_rows_;  // records of the batch whose keys are taken together, before they leave the
                      // cache
  Rounds rounds_;
  Committer committer_;
  std::optional<DatasetWriter>& dataset_ = committer_.dataset();  // on the root
  // Why ranks can no longer communicate: MPI has failed, or some have closed.
  Failure broken_;

  std::unique_ptr<StepWriter> step_;
  double time_ = 0;
  OwnerSorter* sorter_ = nullptr;
  size_t filled_ = 0;
  Values step_attributes_;
  std::optional<Values> step_info_;
  // Last, so that other writers stop serving this one before any part of it is destroyed.
  RoundDriver driver_;
};

}  // namespace riffle
