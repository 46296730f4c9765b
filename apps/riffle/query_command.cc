// `riffle query`, for one range or a batch of them.
#include <array>
#include <limits>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/lists/query_batch.h"
#include "apps/riffle/question.h"
#include "apps/terminal/progress_bar.h"
#include "formats/base/words.h"

namespace riffle::cli {
namespace {

using terminal::UsageError;

uint64_t fetch_and_count(api::Query& query) {
  api::Cursor cursor = query.rows();
  uint64_t total = 0;
  while (const size_t rows = cursor.next()) total += rows;
  return total;
}

void set_range(api::Query& query, const lists::BatchQuery& entry) {
  query.range(concat(entry.min, ':', entry.max));
}

// Every line is checked before the first query runs.
std::vector<lists::BatchQuery> read_batch(const std::string& path, api::Query& query,
                                          std::span<const int64_t> steps) {
  auto lines = lists::ListFile::of_file(path);
  std::vector<lists::BatchQuery> batch = lists::read_query_batch(lines, steps);
  tell(lines.notes());
  for (const lists::BatchQuery& entry : batch) {
    try {
      set_range(query, entry);
    } catch (const Error& error) {
      lines.fail_at(entry.line, error.what());
    }
  }
  return batch;
}

void run_batch(const QueryArguments& arguments, Question& question) {
  api::Query& query = question.query();
  const std::vector<int64_t> steps = question.dataset().info().numbers<int64_t>("steps");
  const std::vector<lists::BatchQuery> batch = read_batch(*arguments.batch, query, steps);
  const auto table = question.open_output({{"epoch", RIFFLE_U64, ""},
                                           {"step", RIFFLE_I64, ""},
                                           {"min", RIFFLE_F64, ""},
                                           {"max", RIFFLE_F64, ""},
                                           {"count", RIFFLE_U64, ""},
                                           {"seconds", RIFFLE_F64, "s"}},
                                          StepOrder::kMixed);
  terminal::ProgressBar progress("Querying", arguments.writes_file());
  for (size_t i = 0; i < batch.size(); ++i) {
    const uint64_t epoch = batch[i].epoch;
    const auto start = std::chrono::steady_clock::now();
    query.step(steps[epoch]);
    set_range(query, batch[i]);
    const uint64_t count = arguments.count ? query.count() : fetch_and_count(query);
    const double seconds = seconds_since(start);

    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double min = parse_number<double>(batch[i].min).value_or(-kInfinity);
    const double max = parse_number<double>(batch[i].max).value_or(kInfinity);
    table->write(std::array<const void*, 6>{&epoch, &steps[epoch], &min, &max, &count, &seconds},
                 1);
    question.record_run();
    progress.update(i + 1, batch.size());
  }
  table->finish();
}

}  // namespace

void run_query(const QueryArguments& arguments) {
  if (arguments.batch && (arguments.steps || arguments.range)) {
    throw UsageError("--batch gives each query's step and range, so leave out --step and --range");
  }
  if (arguments.count && arguments.writes_file() && !arguments.batch) {
    throw UsageError("--count prints one number, so leave out --output");
  }
  if (arguments.batch) exporting::table_format(arguments.output);  // refuses openPMD
  Question question(arguments);
  riffle_query* query = question.query().get();
  api::check(riffle_query_unordered(query, arguments.unordered ? 1 : 0));
  if (arguments.limit) api::check(riffle_query_limit(query, *arguments.limit));
  if (arguments.shard) {
    api::check(riffle_query_shard(query, arguments.shard->index, arguments.shard->count));
  }

  if (arguments.batch) {
    run_batch(arguments, question);
  } else if (arguments.count) {
    print(concat(question.query().count(), '\n'));
  } else {
    question.write_rows(question.query().rows());
  }
  question.conclude();
}

}  // namespace riffle::cli
