#include "apps/riffle/histogram_pictures.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "apps/riffle/console.h"
#include "apps/riffle/plot/picture.h"
#include "apps/riffle/plot/text_map.h"
#include "apps/terminal/quantities.h"
#include "formats/base/words.h"
#include "formats/export/output_stream.h"
#include "formats/export/staged_file.h"

namespace riffle::cli {
namespace {

using terminal::format_amount;
using terminal::format_significant;

std::string with_unit(const std::string& name, const std::string& unit) {
  return printable(unit.empty() ? name : concat(name, " [", unit, ']'));
}

// The axes that are drawn, and the one that is summed over.
struct Sides {
  Sides(HistogramRows& histogram, std::span<const AxisChoice> axes, bool density) {
    for (size_t i = 0; i < axes.size(); ++i) {
      const api::Field field = histogram.field(i);
      const std::string title = with_unit(field.name, field.unit);
      std::vector<double> edges = histogram.all_edges(i);
      if (i < 2) {
        if (density) {
          per = concat(i == 0 ? "per unit of " : per + " and ", printable(field.name));
          std::vector<double>& own = widths.emplace_back(edges.size() - 1);
          for (size_t bin = 0; bin < own.size(); ++bin) own[bin] = edges[bin + 1] - edges[bin];
        }
        drawn.emplace_back(title, std::move(edges), axes[i].log);
      } else {
        depth = edges.size() - 1;
        note = concat("Summed over ", title, " from ", format_significant(edges.front(), 6), " to ",
                      format_significant(edges.back(), 6), '.');
      }
    }
  }

  // What is drawn for an amount in a bin of the drawn axes.
  double shown(size_t bin, double amount) const {
    // An empty bin stays empty, even if it has no width.
    if (amount == 0) return 0;
    for (size_t axis = widths.size(); axis-- > 0;) {
      amount /= widths[axis][bin % widths[axis].size()];
      bin /= widths[axis].size();
    }
    return amount;
  }

  std::vector<plot::BinnedAxis> drawn;
  std::vector<std::vector<double>> widths;  // of the drawn bins, for a density only
  std::string per = "per bin";
  size_t depth = 1;
  std::string note;
};

// Calls `visit` with each step's cells, and with what fell in no bin.
void for_each_step(HistogramRows& histogram, const Sides& sides, plot::Raster& raster,
                   FunctionRef<void(int64_t step, plot::Cells cells, double unbinned)> visit) {
  histogram.for_each_batch([&](const BinBatch& batch) {
    double unbinned = 0;
    for (size_t row = 0; row < batch.counts.count; ++row) {
      if (batch.ends_step()) {
        unbinned += batch.amount(row);
      } else {
        const size_t bin = (batch.first_bin + row) / sides.depth;
        raster.add(bin, sides.shown(bin, batch.amount(row)));
      }
    }
    if (batch.ends_step()) visit(*batch.steps, raster.take(), unbinned);
  });
}

std::string unbinned_note(double amount, bool is_weighted, size_t steps = 1) {
  if (amount == 0) return "";
  return concat("In no bin", steps > 1 ? ", over these steps: " : ": ",
                is_weighted ? "a weight of " : "", format_amount(amount),
                is_weighted   ? "."
                : amount == 1 ? " record."
                              : " records.");
}

std::string range_note(const std::string& key, std::string_view range) {
  const std::string_view low = trim(range.substr(0, range.find(':')));
  const std::string_view high = trim(range.substr(range.find(':') + 1));
  if (low.empty() && high.empty()) return "";
  return concat("Records with ", low, low.empty() ? "" : " ≤ ", key, high.empty() ? "" : " ≤ ",
                high, '.');
}

// A picture travels without its command line, so it says which records it shows.
std::vector<std::string> selection_notes(const QuestionArguments& arguments,
                                         const std::string& key) {
  std::vector<std::string> notes;
  for (const auto& [name, expression] : arguments.definitions) {
    notes.push_back(concat(name, " = ", trim(expression), '.'));
  }
  if (arguments.range) notes.push_back(range_note(key, *arguments.range));
  if (arguments.where) notes.push_back(concat("Records where ", *arguments.where, '.'));
  if (arguments.sample) {
    notes.push_back(concat("A sample of ", format_significant(100 * *arguments.sample, 6),
                           "%, not scaled up."));
  }
  return notes;
}

// Leaves the query `most` steps, evenly spread, the first and last among them.
void thin_out(std::span<const int64_t> steps, size_t most, api::Query& query) {
  std::string list;
  for (size_t i = 0; i < most; ++i) {
    list += concat(i > 0 ? "," : "", steps[std::lround(i * (steps.size() - 1.0) / (most - 1))]);
  }
  query.steps(list);
}

}  // namespace

bool is_picture(const std::string& path) { return lower_case(path).ends_with(".svg"); }

void write_histogram_picture(const HistArguments& arguments, std::span<const AxisChoice> axes,
                             Question& question) {
  // The file comes first, so that a wrong path fails before the records are read.
  exporting::StagedFile file(arguments.output);
  std::vector<std::string> notes = selection_notes(arguments, question.key());
  const std::vector<int64_t> steps = question.chosen_steps();
  const size_t most = plot::Picture::most_steps(axes.size());
  if (steps.size() > most) {
    thin_out(steps, most, question.query());
    const std::string share = concat(most, " of ", terminal::counted(steps.size(), "step"));
    notes.push_back(concat("It shows ", share, '.'));
    tell(concat("the picture shows ", share, ", evenly spread; choose others with --step"));
  }

  HistogramRows histogram(question.query(), axes, arguments.weight, /*outside=*/true);
  const Sides sides(histogram, axes, arguments.density);
  std::string amount = "records";
  if (arguments.weight) {
    const std::optional<api::Field> field = question.find_field(*arguments.weight);
    amount = "sum of " + with_unit(*arguments.weight, field ? field->unit : "");
  }
  plot::Picture picture(sides.drawn, concat(amount, ' ', sides.per), std::min(steps.size(), most));
  double all_unbinned = 0;
  for_each_step(histogram, sides, picture.raster(),
                [&](int64_t step, plot::Cells cells, double unbinned) {
                  picture.add_step(step, std::move(cells));
                  all_unbinned += unbinned;
                });
  notes.insert(notes.end(), {sides.note, unbinned_note(all_unbinned, arguments.weight.has_value(),
                                                       steps.size())});
  for (std::string& note : notes) note = printable(note);

  exporting::OutputStream stream(file.descriptor(), arguments.output);
  stream.write(picture.svg(std::move(notes)));
  stream.flush();
  file.commit();
}

void print_histogram_maps(const HistArguments& arguments, std::span<const AxisChoice> axes,
                          HistogramRows& histogram, size_t columns) {
  const std::optional<std::string>& weight = arguments.weight;
  const Sides sides(histogram, axes, arguments.density);
  plot::TextMap map(sides.drawn[0], sides.drawn[1],
                    concat(weight ? "sum of " + printable(*weight) : "records", ' ', sides.per),
                    columns);
  const char* separator = "";
  for_each_step(
      histogram, sides, map.raster(), [&](int64_t step, const plot::Cells& cells, double unbinned) {
        print(std::exchange(separator, "\n") +
              map.draw(step, cells, {sides.note, unbinned_note(unbinned, weight.has_value())}));
      });
}

}  // namespace riffle::cli
