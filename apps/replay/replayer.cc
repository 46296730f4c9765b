#include "apps/replay/replayer.h"

#include <exception>

#include "apps/replay/writer_defaults.h"

namespace riffle::replay {
namespace {

using api::check;
using Schema = api::Handle<riffle_schema, riffle_schema_destroy>;

// Large enough for the writer to sort a whole run where it lies, without copying it first.
constexpr size_t kBatchBytes = size_t{16} << 20;

template <typename Setter>
void set_attributes(Setter set, riffle_writer* writer,
                    const std::vector<importing::Attribute>& attributes) {
  for (const importing::Attribute& attribute : attributes) {
    check(set(writer, attribute.name.c_str(), attribute.type, attribute.bytes.data(),
              attribute.count()));
  }
}

}  // namespace

Replayer::Replayer(importing::Input& input, const Arguments& arguments, const importing::Team& team,
                   ProgressLog& progress)
    : input_(input),
      team_(team),
      progress_(progress),
      is_async_(arguments.is_async),
      writer_(nullptr, riffle_writer_close),
      stored_(input.contents().schema, arguments.input.appended_to, arguments.writer_options) {
  const importing::Contents& contents = input.contents();
  std::optional<Schema> schema;
  std::optional<api::Options> writer_options;
  team.agree([&] {
    schema.emplace(api::result_of<riffle_schema*>(riffle_schema_create));
    defined_.emplace(contents.schema, arguments.definitions, arguments.input.appended_to);
    importing::InputSchema all{stored_.fields()};
    all.fields.insert(all.fields.end(), defined_->fields().begin(), defined_->fields().end());
    for (const Field& field : all.fields) {
      check(riffle_schema_add(schema->get(), field.name.c_str(), field.type, field.unit.c_str()));
    }
    WriterOptions options = arguments.writer_options;
    for (std::string& note : add_defaults(options, contents, all)) input.add_note(std::move(note));
    writer_options.emplace();
    for (const auto& [name, value] : options) writer_options->set(name, value);
    start_batch();
  });

  writer_.reset(api::result_of<riffle_writer*>(riffle_writer_open, MPI_COMM_WORLD,
                                               arguments.output.c_str(), schema->get(),
                                               writer_options->get()));
  team.agree([&] {
    set_attributes(riffle_set_dataset_attribute, writer_.get(), contents.attributes);
    // The copy of a dataset goes on saying where its particles first came from.
    if (contents.format.empty()) return;
    set_attributes(riffle_set_dataset_attribute, writer_.get(),
                   {importing::text_attribute("input_format", contents.format)});
  });
}

template <typename Call>
riffle_status Replayer::timed(const Call& call) {
  const auto start = ProgressLog::Clock::now();
  const riffle_status status = call();
  progress_.add_writer_time(ProgressLog::Clock::now() - start);
  return status;
}

void Replayer::start_batch() {
  batcher_.emplace(input_.contents().schema.record_size, kBatchBytes,
                   [this](const std::byte* records, size_t count) { append(records, count); });
}

void Replayer::append(const std::byte* records, size_t count) {
  std::vector<riffle_column> columns = stored_.columns_of(records, count);
  defined_->add_columns(records, count, columns);
  const riffle_status status =
      timed([&] { return riffle_append(writer_.get(), columns.data(), columns.size(), count); });
  append_failed_ = status != RIFFLE_OK;
  check(status);
  progress_.add_records(count);
}

Replayer::Outcome Replayer::write_step(size_t index) {
  const importing::Step& step = input_.contents().steps[index];
  check(timed([&] { return riffle_begin_step(writer_.get(), step.number, step.time); }));

  // Peers may be waiting inside riffle_append for this rank, so whatever happens here, its next
  // collective call must be riffle_end_step. If the input fails, a deliberately invalid append
  // keeps the step from committing, and the ranks agree on the true cause afterwards.
  std::exception_ptr input_failure;
  try {
    progress_.begin_step(step);
    defined_->begin_step(step.number, step.time);
    set_attributes(riffle_set_step_attribute, writer_.get(), step.attributes);
    input_.read(index, team_.share(), *batcher_);
    batcher_->flush();
  } catch (...) {
    if (!append_failed_) {
      input_failure = std::current_exception();
      riffle_append(writer_.get(), nullptr, 0, 1);
    }
  }
  const riffle_status status =
      timed([&] { return (is_async_ ? riffle_end_step_async : riffle_end_step)(writer_.get()); });
  // The loss of earlier steps must not hide behind a failure of the input.
  if (is_async_ && status != RIFFLE_INVALID_ARGUMENT) check(status);

  try {
    team_.agree([&] {
      if (input_failure) std::rethrow_exception(input_failure);
    });
  } catch (const Error& error) {
    if (error.status() != RIFFLE_DAMAGED) throw;
    team_.agree([&] { start_batch(); });  // the old one may hold records of this step
    return {error.what(), {}};
  }
  Outcome outcome;
  team_.agree([&] {
    outcome.notes = stored_.take_notes(team_);
    for (std::string& note : defined_->take_notes(team_)) outcome.notes.push_back(std::move(note));
    if (status == RIFFLE_OK && progress_.enabled()) {
      progress_.end_step(api::values_of(riffle_writer_step_info, writer_.get()));
    }
  });
  check(status);
  return outcome;
}

void Replayer::close() {
  check(timed([&] { return riffle_writer_close(writer_.release()); }));
}

}  // namespace riffle::replay
