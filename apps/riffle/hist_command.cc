// `riffle hist`: a histogram for each step, as rows, JSON, a drawing in text, or a picture.
#include <unistd.h>

#include <algorithm>
#include <array>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/histogram_axes.h"
#include "apps/riffle/histogram_bars.h"
#include "apps/riffle/histogram_pictures.h"
#include "apps/riffle/histogram_table.h"
#include "apps/riffle/json_output.h"
#include "apps/riffle/question.h"
#include "apps/terminal/progress_bar.h"
#include "formats/base/words.h"

namespace riffle::cli {
namespace {

void print_or_write(const HistArguments& arguments, std::span<const AxisChoice> axes,
                    Question& question) {
  const size_t own_columns = terminal::terminal_columns(STDOUT_FILENO);
  const size_t columns = own_columns > 0 ? own_columns : 80;
  const bool draws = arguments.bars || (own_columns > 0 && !arguments.writes_file());
  if (arguments.density && (arguments.json || !draws || axes.size() == 1)) {
    throw terminal::UsageError(
        "--density is for pictures, so add -o FILE.svg; tables, JSON and bars give the amount in "
        "each bin");
  }
  // Rows only remark on what falls in no bin, which is not worth reading those records' weights.
  const bool has_span = arguments.field_range || !arguments.edges.empty();
  const bool outside = !(arguments.weight && has_span) || arguments.json || draws;
  HistogramRows histogram(question.query(), axes, arguments.weight, outside);
  if (arguments.json) {
    print_histogram_json(histogram);
  } else if (!draws) {
    write_histogram_table(histogram, question);
  } else if (axes.size() == 1) {
    print_histogram_bars(histogram, arguments.weight, columns);
  } else {
    print_histogram_maps(arguments, axes, histogram, columns);
  }
}

// The library must give some edges, and they could pass for the data's extremes.
void tell_of_made_up_bins(std::span<const AxisChoice> axes, Question& question) {
  const auto follows_data = [](const AxisChoice& axis) {
    const std::string_view range = axis.range ? trim(*axis.range) : ":";
    return !axis.edges && (range.starts_with(':') || range.ends_with(':'));
  };
  if (std::ranges::any_of(axes, follows_data) && question.query().stats().u64("rows") == 0) {
    tell("there is no record to bin, so the bins are empty and their span is arbitrary");
  }
}

}  // namespace

void run_hist(const HistArguments& arguments) {
  if (std::ranges::count(std::array{arguments.json, arguments.bars, arguments.writes_file()},
                         true) > 1) {
    throw terminal::UsageError("choose one of --json, --bars and --output");
  }
  Question question(arguments);
  const std::vector<AxisChoice> axes = choose_axes(arguments, question);
  if (is_picture(arguments.output)) {
    write_histogram_picture(arguments, axes, question);
  } else {
    print_or_write(arguments, axes, question);
  }
  tell_of_made_up_bins(axes, question);
  question.conclude();
}

}  // namespace riffle::cli
