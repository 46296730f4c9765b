// `riffle hist`: a histogram for each step, as bars, rows or JSON.
#include <unistd.h>

#include <algorithm>
#include <array>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/histogram_bars.h"
#include "apps/riffle/json_output.h"
#include "apps/riffle/question.h"
#include "apps/terminal/progress_bar.h"

namespace riffle::cli {
namespace {

api::Options histogram_options(const HistArguments& arguments) {
  api::Options options;
  if (arguments.field) options.set("field", *arguments.field);
  if (arguments.bins) options.set("bins", concat(*arguments.bins));
  if (arguments.field_range) options.set("range", *arguments.field_range);
  if (arguments.weight) options.set("weight", *arguments.weight);
  if (arguments.log) options.set("log", "true");
  return options;
}

void write_bins(HistogramRows& histogram, const Question& question) {
  const auto table = question.open_output({{"step", RIFFLE_I64, ""},
                                           {"low", RIFFLE_F64, ""},
                                           {"high", RIFFLE_F64, ""},
                                           {"count", histogram.count_type(), ""}});
  std::array<double, kUnbinned.size()> unbinned{};
  histogram.for_each_batch([&](const BinBatch& batch) {
    if (batch.ends_step()) {
      for (size_t i = 0; i < unbinned.size(); ++i) unbinned[i] += batch.amount(i);
    } else {
      table->write(
          std::array<const void*, 4>{batch.steps, batch.lows, batch.highs, batch.counts.data},
          batch.counts.count);
    }
  });
  table->finish();

  // Rows have no place for what falls in no bin.
  std::string amounts;
  for (size_t i = 0; i < unbinned.size(); ++i) {
    if (unbinned[i] == 0) continue;
    amounts += concat(amounts.empty() ? "" : ", ", format_amount(unbinned[i]), ' ', kUnbinned[i]);
  }
  if (!amounts.empty()) tell(concat("in no bin: ", amounts, "; --json gives these for each step"));
}

}  // namespace

void run_hist(const HistArguments& arguments) {
  if (std::ranges::count(std::array{arguments.json, arguments.bars, arguments.writes_file()},
                         true) > 1) {
    throw terminal::UsageError("choose one of --json, --bars and --output");
  }
  Question question(arguments);
  const size_t columns = terminal::terminal_columns(STDOUT_FILENO);
  const bool draws_bars = arguments.bars || (columns > 0 && !arguments.writes_file());
  api::Options options = histogram_options(arguments);
  // Rows only remark on what falls in no bin, which is not worth reading those records' weights.
  if (arguments.weight && arguments.field_range && !arguments.json && !draws_bars)
    options.set("outside", "false");
  HistogramRows histogram(question.query(), options);
  if (arguments.json) {
    print_histogram_json(histogram);
  } else if (draws_bars) {
    print_histogram_bars(histogram, arguments.weight, columns > 0 ? columns : 80);
  } else {
    write_bins(histogram, question);
  }
  question.conclude();
}

}  // namespace riffle::cli
