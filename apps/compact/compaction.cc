#include "apps/compact/compaction.h"

#include <tuple>

#include "apps/compact/exact_cuts.h"
#include "apps/compact/owned_records.h"
#include "formats/dataset/dataset_paths.h"
#include "query/dataset/step_choice.h"
#include "query/maintenance/compact.h"

namespace riffle::compact {
namespace {

constexpr size_t kLeastMemory = 4 * ReadOptions::kLeastMemory;

uint64_t number_in(const Values& values, std::string_view name) {
  return load<uint64_t>(values.find(name)->bytes().data());
}

bool are_alike(const RecordStorage& a, const RecordStorage& b) {
  return std::tie(a.compression, a.layout, a.weight, a.indexes) ==
             std::tie(b.compression, b.layout, b.weight, b.indexes) &&
         a.precision.text() == b.precision.text();
}

void set_attributes(Writer& writer, decltype(&Writer::set_step_attribute) set,
                    const Values& attributes) {
  for (const Value& value : attributes.all()) {
    (writer.*set)(value.name, value.type, value.storage.data(), value.count);
  }
}

}  // namespace

Compaction::Compaction(Request request, const importing::Team& team)
    : request_(std::move(request)), team_(team) {
  team_.agree([&] {
    open_source();
    refuse_own_output("compact", request_.dataset, request_.output);
    const KeyedSchema& schema = query_->dataset->schema();
    writer_options_ = request_.options;
    writer_options_.set("key", schema.key_field().name);
    if (const Field* id = schema.id_field()) writer_options_.set("id", id->name);
    writer_options_.set("memory", concat(memory_.writing));
    storage_ = WriterOptions::parse(schema, writer_options_).storage;

    // A simulation may be adding steps, so the ranks' catalogs can differ. Rank 0's counts.
    const auto choose = [&](size_t) { return choose_steps(*query_->catalog, request_.steps); };
    query_->choose(team_.survey(1, choose).front());
  });
}

void Compaction::open_source() {
  Options& options = request_.options;
  options.allow_only(
      {"memory", "threads", "compression", "layout", "index", "if_exists", "ranks_per_file"});
  ReadOptions reading;
  const size_t total = options.size("memory", reading.memory, kLeastMemory);
  // Half of the dataset's share is its window, of which only a batch is ever touched.
  memory_.dataset = total / 4;
  const size_t batch = std::min(total / 16, 8 * kMiB);
  memory_.writing = std::min(total / 8 * 3, kMostCompactWriterMemory);
  memory_.sorting = total - memory_.dataset / 2 - batch - memory_.writing;

  if (!options.text("threads")) options.set("threads", "1");
  reading.threads = ReadOptions::from(options).threads;
  reading.memory = memory_.dataset;
  query_ = std::make_unique<Query>(std::make_shared<Dataset>(request_.dataset, reading));
  query_->shard = {team_.share().rank, team_.share().ranks, true};
}

// A writer divides its memory for one way of storing records, so a step that differs needs a new
// one.
void Compaction::open_output(const RecordStorage& storage) {
  if (writer_ && are_alike(storage, storage_)) return;
  if (writer_) std::exchange(writer_, nullptr)->close();
  storage_ = storage;
  try {
    writer_ = Writer::open(MPI_COMM_WORLD, {.path = request_.output.c_str(),
                                            .schema = &query_->dataset->schema(),
                                            .options = &writer_options_,
                                            .sorted_copy = &storage_});
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("option memory")) throw;
    fail(error.status(), error.what(), " for the writer, which has three eighths of --memory");
  }
  writer_options_.set("if_exists", "append");
  team_.agree([&] {
    set_attributes(*writer_, &Writer::set_dataset_attribute, query_->catalog->attributes);
  });
}

StepCost Compaction::copy(const CatalogEntry& entry, Progress progress) {
  const importing::Share share = team_.share();
  Execution execution(*query_);
  std::unique_ptr<StepReader> step;
  std::unique_ptr<OwnedRecords> owned;
  RecordStorage storage;
  team_.agree([&] {
    step = StepReader::open(execution, entry);
    storage = RecordStorage::of_copy(step->manifest(), request_.options);
    std::vector<Cut> table =
        team_.survey(share.ranks, [&](size_t) { return cut_before(*step, share); });
    table.erase(table.begin());
    // The exchange sends each record once only if the cuts ascend, whatever the index says.
    std::ranges::sort(table);
    owned = std::make_unique<OwnedRecords>(*step, std::move(table), memory_.sorting, progress);
    // Each record is read, and later written.
    progress.start(2 * share.of(entry.records).size());
  });
  open_output(storage);

  writer_->begin_step(entry.id.step, entry.time, owned.get());
  Failure failure;
  failure.guard([&] {
    set_attributes(*writer_, &Writer::set_step_attribute, step->manifest().attributes);
    append_share(*step, progress);
  });
  writer_->end_step(failure);
  return cost_of(execution);
}

void Compaction::append_share(StepReader& step, Progress& progress) {
  const auto share =
      step_rows(step, Selection::of(step), step.schema().all_fields(), RowOrder::as_stored);
  std::vector<riffle_column> columns(step.schema().fields().size());
  for (RowBatch rows; !writer_->step_will_fail() && (rows = share->next()).size() > 0;) {
    for (size_t field = 0; field < columns.size(); ++field) {
      columns[field] = {rows.value(field, 0), rows.fields[field].stride};
    }
    writer_->append(columns.data(), columns.size(), rows.size());
    progress.advance(rows.size());
  }
}

StepCost Compaction::cost_of(const Execution& execution) {
  StepCost cost;
  team_.agree([&] {
    Values counters;
    query_->dataset->counters().report(counters);
    const uint64_t earlier = std::exchange(bytes_read_, number_in(counters, "bytes_read"));
    const StepCost own{bytes_read_ - earlier, execution.temporary_bytes};
    for (const StepCost& part : team_.survey(team_.share().ranks, [&](size_t) { return own; })) {
      cost.bytes_read += part.bytes_read;
      cost.temporary_bytes += part.temporary_bytes;
    }
    if (team_.share().rank != 0) return;
    const Values& info = writer_->step_info();
    cost.stored_bytes = number_in(info, "stored_bytes");
    cost.logs = number_in(info, "ranks");
  });
  return cost;
}

void Compaction::close() {
  // A dataset without steps has a copy too.
  if (!writer_) open_output(storage_);
  std::exchange(writer_, nullptr)->close();
}

}  // namespace riffle::compact
