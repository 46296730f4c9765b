#include "query/maintenance/compact.h"

#include "formats/dataset/dataset_paths.h"
#include "formats/dataset/dataset_writer.h"
#include "query/dataset/step_choice.h"
#include "query/maintenance/sorted_log_writer.h"
#include "query/rows/row_stream.h"

namespace riffle {
namespace {

void copy_records(StepReader& step, SortedLogWriter& log, Progress& progress) {
  const auto rows =
      step_rows(step, Selection::of(step), step.schema().all_fields(), RowOrder::ascending);
  for (RowBatch batch; (batch = rows->next()).size() > 0;) {
    while (batch.size() > 0) {
      const size_t taken = log.add(batch);
      batch = batch.slice(taken, batch.size() - taken);
      progress.advance(taken);
    }
  }
}

}  // namespace

void check_compacted_records(const std::string& path, const CatalogEntry& entry, uint64_t records) {
  if (records == entry.records) return;
  fail(RIFFLE_DAMAGED, "step ", entry.id.step, " of ", path, " yields ", records, " of its ",
       entry.records, " records; run 'riffle verify'");
}

void compact_dataset(FileSystem& files, const std::string& path, std::string_view steps,
                     const std::string& out_path, const Options& options, Progress progress) {
  options.allow_only(
      {"memory", "threads", "open_files", "compression", "layout", "index", "if_exists"});
  const auto if_exists =
      static_cast<IfExists>(options.choice("if_exists", {"error", "append", "overwrite"}));
  ReadOptions reading = ReadOptions::from(options);
  const size_t writing_memory = std::min(reading.memory / 4, kMostCompactWriterMemory);
  reading.memory -= writing_memory;

  Query query(std::make_shared<Dataset>(path, reading, &files));
  query.choose(choose_steps(*query.catalog, steps));
  refuse_own_output("compact", path, out_path);
  uint64_t records = 0;
  for (const CatalogEntry& entry : query.steps) records += entry.records;
  progress.start(records);

  Execution execution(query);
  const KeyedSchema& schema = execution.schema();
  // A wrong option must fail before the output is touched.
  RecordStorage::parse(schema, options);
  const DatasetDirectory out(files, out_path);
  DatasetWriter writer(out, schema, if_exists, std::nullopt);
  writer.attributes().set_all(query.catalog->attributes);
  try {
    for (const CatalogEntry& entry : query.steps) {
      const auto step = StepReader::open(execution, entry);
      Manifest manifest;
      manifest.id = writer.begin_step(entry.id.step);
      manifest.time = entry.time;
      manifest.schema = schema;
      manifest.attributes = step->manifest().attributes;
      const RecordStorage storage = RecordStorage::of_copy(step->manifest(), options);
      SortedLogWriter log(out, manifest.id, schema, storage, writing_memory,
                          query.dataset->workers());
      copy_records(*step, log, progress);
      log.finish(manifest);
      check_compacted_records(path, entry, manifest.records);
      writer.commit(manifest);
    }
  } catch (...) {
    writer.discard();
    throw;
  }
  writer.close();
}

}  // namespace riffle
