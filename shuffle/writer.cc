#include "shuffle/writer.h"

#include <algorithm>
#include <utility>

#include "shuffle/log_bounds.h"

namespace riffle {
namespace {

std::string describe_callers(const Roll& roll) {
  constexpr std::array kNames = {"riffle_begin_step",     "riffle_end_step",
                                 "riffle_abort_step",     "riffle_writer_close",
                                 "riffle_end_step_async", "riffle_wait"};
  std::string text;
  for (size_t call = 0; call < kNames.size(); ++call) {
    if (roll.callers[call] == Roll().callers[call]) continue;
    text +=
        concat(text.empty() ? "" : " and ", "rank ", roll.callers[call], " called ", kNames[call]);
  }
  return text;
}

}  // namespace

std::unique_ptr<Writer> Writer::open(MPI_Comm comm, const OpenRequest& request, Failure failure) {
  check_communicator(comm);
  OpenWriters& writers = request.writers ? *request.writers : OpenWriters::of_process();
  RoundDriver::await_all_ranks(writers, comm);
  Communicator communicator(comm);
  WriterSetup setup = WriterSetup::agree(communicator, request, failure);
  std::unique_ptr<Writer> writer;
  failure.guard(
      [&] { writer.reset(new Writer(communicator, std::move(setup), request.files, writers)); });
  agree_on_opening(communicator, failure);

  // The dataset is touched last, so that no other mistake can displace a job or overwrite anything.
  if (communicator.is_root()) {
    const WriterOptions& options = writer->setup_.options;
    failure.guard([&] {
      writer->dataset_.emplace(writer->directory_, options.schema, options.if_exists,
                               options.resume_after);
    });
  }
  agree_on_opening(communicator, failure);
  writer->communicator_.emplace(std::move(communicator));
  return writer;
}

Writer::Writer(const Communicator& communicator, WriterSetup setup, FileSystem* files,
               OpenWriters& writers)
    : setup_(std::move(setup)),
      own_files_(files == nullptr ? posix_file_system() : nullptr),
      directory_(files == nullptr ? *own_files_ : *files, setup_.path),
      route_(setup_.nodes, communicator.rank(), setup_.routes_through_nodes()),
      plan_(setup_.options, communicator.size(), route_.hops()),
      buffers_(plan_, setup_.options),
      workers_(setup_.options.threads),
      packer_(setup_.options.schema),
      tile_rows_(128 * kKiB / setup_.options.schema.record_size()),
      rounds_(communicator, route_, plan_, setup_.options.schema.record_size(), buffers_.exchange),
      committer_(directory_, setup_.options, communicator.rank(), communicator.size(),
                 setup_.nodes.members(setup_.nodes.node_of(communicator.rank())),
                 setup_.place_of(communicator.rank())),
      driver_(writers, rounds_, broken_, setup_.options) {}

// Runs what may call MPI. After a failure of MPI, it is unknown which messages were sent, so
// every later call fails too.
template <typename Work>
void Writer::with_mpi(Work work) {
  const auto lock = driver_.lock();
  broken_.throw_if_any();
  if (!mpi_running()) fail(RIFFLE_OUT_OF_ORDER, "MPI_Finalize was called before the writer closed");
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == RIFFLE_MPI_ERROR) broken_.guard([&] { throw error; });
    throw;
  }
}

void Writer::require_step(const char* call) const {
  if (!step_) fail(RIFFLE_OUT_OF_ORDER, call, " needs an open step; call riffle_begin_step first");
}

// `coming` records of this append follow the batch.
void Writer::take_batch(const uint8_t* rows, size_t count, size_t coming) {
  step_->sort_batch(rows, count);
  place_batch(coming >= count);
  driver_.serve(false);
}

void Writer::place_batch(bool another_follows) {
  while (driver_.try_finish() && !step_->will_fail()) {
    if (!step_->can_place()) {
      rounds_.join(Call::append, true);
      continue;
    }
    if (!step_->place()) return;
    // If the next batch will need a round anyway, sending these rows from where they lie saves a
    // copy. Otherwise they wait, which leaves the step's last round something to balance with.
    if (another_follows) {
      rounds_.join(Call::append, true);
      driver_.try_finish();
    }
    return step_->release_rows();
  }
  step_->place_locally();
}

// Copies some of the records that are `left` of this append to the batch. Returns how
// many.
size_t Writer::fill_batch(size_t first, size_t left) {
  const size_t record_size = setup_.options.schema.record_size();
  const size_t count = std::min({left, tile_rows_ - filled_ % tile_rows_, plan_.batch - filled_});
  packer_.copy(first, count, &buffers_.batch[filled_ * record_size]);
  filled_ += count;
  if (filled_ == plan_.batch) {
    take_batch(buffers_.batch.data(), std::exchange(filled_, 0), left - count);
  } else if (filled_ % tile_rows_ == 0) {
    step_->preview_batch(buffers_.batch.data(), filled_);
  }
  return count;
}

void Writer::append(const riffle_column* columns, size_t column_count, size_t count) {
  with_mpi([&] {
    require_step("riffle_append");
    Failure& failure = step_->failure();
    failure.guard([&] { packer_.bind(columns, column_count, count); });

    for (size_t done = 0; done < count && !step_->will_fail();) {
      const size_t left = count - done;
      if (2 * left > plan_.batch && packer_.packed(done) != nullptr) {
        // Packed records are sorted where they lie, and copied only into the log or a message.
        const size_t taken = divide_up(left, divide_up(left, plan_.batch));
        step_->forget_preview();
        take_batch(packer_.packed(done), taken, left - taken);
        done += taken;
      } else {
        done += fill_batch(done, left);
      }
    }
    driver_.serve(true);
    // If only another rank has failed, end_step will say so.
    failure.throw_if_any();
  });
}

// Queues all that the outboxes can take. Returns whether anything is left for a later round.
bool Writer::queue_remainder() {
  step_->sort_batch(buffers_.batch.data(), std::exchange(filled_, 0));
  if (step_->will_fail()) return false;
  if (step_->has_batch()) {
    if (!step_->can_place()) return true;
    step_->place();
  }
  return step_->queue_spilled() || step_->write_sorted();
}

// Takes part in rounds until every rank is in a collective call, and fails unless it is this one.
Roll Writer::wait_for_all_ranks(Call call, int64_t step) {
  const bool ends_step = (call == Call::end_step || call == Call::end_step_async) && step_;
  driver_.finish();
  Roll roll;
  do {
    rounds_.join(call, ends_step && queue_remainder(), step, committer_.news());
    driver_.finish();
    roll = rounds_.roll();
  } while (roll.has(Call::append) || (roll.more && !roll.discards_step()));
  if (!roll.mixed()) return roll;

  Failure mismatch;
  mismatch.guard([&] {
    fail(RIFFLE_MISMATCH, "the ranks made different calls: ", describe_callers(roll),
         step_ ? "; the open step is discarded" : "");
  });
  if (roll.has(Call::close)) broken_ = mismatch;
  discard_step(mismatch);
}

void Writer::close_step() {
  rounds_.attach(nullptr);
  step_.reset();
  filled_ = 0;
  step_attributes_ = Values();
}

// Collective, with an agreed failure. The steps that were ended before are committed.
void Writer::discard_step(const Failure& why) {
  close_step();
  const Failure earlier = committer_.settle(*communicator_);
  if (!earlier) throw Error(why.status, why.message.data());
  fail(earlier.status, earlier.message.data(), "; and then ", why.message.data());
}

void Writer::fail_step(int64_t step, const Failure& failure) {
  discard_step(committer_.explain(failure, step, step, *communicator_));
}

void Writer::begin_step(int64_t step, double time, OwnerSorter* sorter) {
  with_mpi([&] {
    const Roll roll = wait_for_all_ranks(Call::begin_step, step);
    if (step_) {
      fail(RIFFLE_OUT_OF_ORDER, "step ", step_->id().step,
           " is still open; call riffle_end_step or riffle_abort_step first");
    }
    if (roll.lowest_step != roll.highest_step) {
      fail(RIFFLE_MISMATCH, "the ranks began different steps, from ", roll.lowest_step, " to ",
           roll.highest_step, "; all must give the same number");
    }
    committer_.make_way_for(step, roll.news, *communicator_).throw_if_any();
    Failure failure;
    const StepId id = committer_.begin_step(step, *communicator_, failure);
    failure.guard([&] {
      step_ = std::make_unique<StepWriter>(setup_.options, buffers_, workers_, directory_,
                                           committer_.files(), id, committer_.place(),
                                           communicator_->rank(), communicator_->size(), sorter);
    });
    if (!communicator_->agree(failure)) fail_step(step, failure);
    rounds_.attach(step_.get());
    time_ = time;
    sorter_ = sorter;
  });
}

void Writer::end(Call call, const Failure& failure) {
  with_mpi([&] {
    if (failure && step_ && !step_->failure()) step_->failure() = failure;
    const Roll roll = wait_for_all_ranks(call);
    require_step(call == Call::end_step ? "riffle_end_step" : "riffle_end_step_async");
    if (!roll.failed && step_->flush_records()) wait_for_all_ranks(call);
    std::optional<Values> info;
    committer_.keep_step(describe_step(info));
    close_step();
    const bool waits = call == Call::end_step || (roll.news & kHasFailed) != 0;
    (waits ? committer_.settle(*communicator_) : committer_.release_if_full(*communicator_))
        .throw_if_any();
    step_info_ = std::move(info);
  });
}

// Collective. Ends the logs, and adds the step's manifest to its commit. Returns the size of this
// rank's log.
uint64_t Writer::describe_step(std::optional<Values>& info) {
  Failure& failure = step_->failure();
  Manifest manifest;
  const LogEntry entry = step_->will_fail() ? LogEntry() : step_->finish();
  const WriterOptions& options = setup_.options;
  std::vector<uint64_t> field_bytes;
  std::optional<LogBounds> bounds;
  failure.guard([&] {
    if (dataset_) manifest.logs.resize(communicator_->size());
    for (const uint32_t field : options.storage.indexes) {
      manifest.indexes.push_back({field, std::vector<RunTotals>(manifest.logs.size())});
    }
    field_bytes = step_->records_written().field_bytes();
    if (!step_->id().is_bundled) bounds.emplace(*communicator_, options.schema);
  });
  if (!communicator_->agree(failure)) fail_step(step_->id().step, failure);

  DeferredFiles& files = committer_.files();
  StructReduction<StepTotals> totals;
  totals.value = step_->totals();
  totals.value.staged_bytes = files.take_staged_bytes();
  totals.value.worst_stage_use = static_cast<uint32_t>(files.take_use());
  rounds_.reduce(totals);
  communicator_->gather({&entry, 1}, manifest.logs.data());
  for (size_t i = 0; i < manifest.indexes.size(); ++i) {
    communicator_->gather({&step_->index_written(i), 1}, manifest.indexes[i].logs.data());
  }
  communicator_->sum(field_bytes);
  manifest.has_bounds = bounds && bounds->write(step_->records_written().bounds(), directory_,
                                                files, step_->id(), failure);
  bounds.reset();
  if (dataset_) {
    failure.guard([&] {
      if (sorter_ != nullptr) sorter_->check_total(totals.value.records);
      manifest.id = step_->id();
      manifest.time = time_;
      manifest.records = totals.value.records;
      manifest.facts = facts(totals.value);
      manifest.schema = options.schema;
      options.storage.describe(field_bytes, manifest);
      manifest.attributes = std::move(step_attributes_);
      info = manifest.info();
      committer_.add_manifest(manifest);
    });
  }
  if (!communicator_->agree(failure)) fail_step(step_->id().step, failure);
  return entry.size;
}

Values Writer::facts(const StepTotals& totals) const {
  Values facts;
  step_->describe(facts);
  facts.set_text("route", route_.hops() == 1 ? "direct" : "node");
  facts.set_number("rounds", rounds_.count());
  facts.set_number("negotiation_seconds", rounds_.negotiation_seconds());
  facts.set_number("shuffled_bytes", totals.shuffled_bytes);
  facts.set_number("id_shuffled_bytes", totals.id_shuffled_bytes);
  facts.set_number("id_stored_bytes", totals.id_stored_bytes);
  if (!setup_.options.storage.indexes.empty()) {
    facts.set_number("index_shuffled_bytes", totals.index_shuffled_bytes);
    facts.set_number("index_stored_bytes", totals.index_stored_bytes);
  }
  if (!setup_.options.stage.empty()) {
    facts.set_text("stage", stage_use_name(StageUse(totals.worst_stage_use)));
    facts.set_number("staged_bytes", totals.staged_bytes);
  }
  if (!totals.keys.empty()) {
    const riffle_type type = setup_.options.schema.key_field().type;
    facts.set_keys("key_min", type, {&totals.keys.low, 1});
    facts.set_keys("key_max", type, {&totals.keys.high, 1});
  }
  return facts;
}

void Writer::abort_step() {
  with_mpi([&] {
    wait_for_all_ranks(Call::abort_step);
    require_step("riffle_abort_step");
    close_step();
    committer_.settle(*communicator_).throw_if_any();
  });
}

void Writer::wait() {
  with_mpi([&] {
    wait_for_all_ranks(Call::wait);
    if (step_)
      fail(RIFFLE_OUT_OF_ORDER, "step ", step_->id().step,
           " is still open; end it before riffle_wait");
    committer_.settle(*communicator_).throw_if_any();
  });
}

void Writer::close() {
  with_mpi([&] {
    wait_for_all_ranks(Call::close);
    const std::optional<int64_t> left_open = step_ ? std::optional(step_->id().step) : std::nullopt;
    close_step();
    const Failure lost = committer_.settle(*communicator_);
    Failure failure;
    if (dataset_) failure.guard([&] { dataset_->close(); });
    dataset_.reset();
    communicator_->agree(failure);
    lost.throw_if_any();
    failure.throw_if_any();
    if (left_open) {
      fail(RIFFLE_OUT_OF_ORDER, "step ", *left_open,
           " was still open and is discarded; call riffle_end_step before closing");
    }
  });
}

void Writer::set_dataset_attribute(std::string_view name, riffle_type type, const void* data,
                                   size_t count) {
  // Other ranks store nothing, but report the same mistakes.
  Values unused;
  (dataset_ ? dataset_->attributes() : unused).set_attribute(name, type, data, count);
}

void Writer::set_step_attribute(std::string_view name, riffle_type type, const void* data,
                                size_t count) {
  require_step("riffle_set_step_attribute");
  Values unused;
  (dataset_ ? step_attributes_ : unused).set_attribute(name, type, data, count);
}

const Values& Writer::step_info() const {
  if (step_info_) return *step_info_;
  fail(RIFFLE_NOT_FOUND, communicator_->is_root() ? "this writer has not committed a step yet"
                                                  : "only rank 0 has the facts of a step");
}

}  // namespace riffle
