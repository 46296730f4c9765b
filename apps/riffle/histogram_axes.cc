#include "apps/riffle/histogram_axes.h"

#include <algorithm>

#include "apps/riffle/lists/field_list.h"
#include "apps/terminal/quantities.h"
#include "formats/base/words.h"

namespace riffle::cli {
namespace {

using terminal::counted;
using terminal::UsageError;

// Here a field's whole name needs no quotes, even if it holds a comma.
std::vector<std::string> fields_in(const std::string& list, const char* option,
                                   const Question& question) {
  if (question.find_field(list)) return {list};
  std::vector<std::string> names = question.split_fields(list);
  if (names.empty()) throw UsageError(concat(option, ": name at least one field"));
  return names;
}

void expect_one_for_each(const std::vector<AxisChoice>& axes, size_t given, const char* what,
                         const char* advice) {
  if (given == axes.size()) return;
  throw UsageError(concat("there ", given == 1 ? "is " : "are ", given, ' ', what, " for ",
                          counted(axes.size(), "field"), "; ", advice));
}

void set_edges(const std::vector<std::string>& lists, std::vector<AxisChoice>& axes) {
  expect_one_for_each(axes, lists.size(), "--edges",
                      "repeat it for each field, with --edges '' where --bins and --range serve");
  for (size_t i = 0; i < axes.size(); ++i) {
    if (!trim(lists[i]).empty()) axes[i].edges = lists[i];
  }
  if (std::ranges::none_of(axes, [](const AxisChoice& axis) { return axis.edges.has_value(); })) {
    throw UsageError("--edges is empty; give at least two, as in 0,0.5,2");
  }
}

void set_bins(const std::vector<std::optional<uint64_t>>& bins, std::vector<AxisChoice>& axes) {
  if (bins.size() > 1) {
    expect_one_for_each(axes, bins.size(), "items in --bins",
                        "give one number for all fields, or one for each");
    for (size_t i = 0; i < axes.size(); ++i) axes[i].bins = bins[i];
    return;
  }
  const auto is_free = [](const AxisChoice& axis) { return !axis.edges; };
  if (std::ranges::none_of(axes, is_free)) {
    throw UsageError("--edges fixes the bins, so leave out --bins");
  }
  for (AxisChoice& axis : axes) {
    if (is_free(axis)) axis.bins = bins[0];
  }
}

void set_ranges(const std::string& list, std::vector<AxisChoice>& axes) {
  if (axes.size() == 1) {
    axes[0].range = list;
    return;
  }
  const std::vector<std::string> ranges = lists::split_at_commas(list);
  expect_one_for_each(axes, ranges.size(), ranges.size() == 1 ? "--range" : "items in --range",
                      "give one for each, as in 0:320,-4:4 or 0:320,: and use --key-range to "
                      "choose records by their key");
  for (size_t i = 0; i < axes.size(); ++i) {
    if (!ranges[i].empty() && ranges[i] != ":") axes[i].range = ranges[i];
  }
}

void set_log(const std::vector<std::string>& chosen, const std::vector<std::string>& fields,
             std::vector<AxisChoice>& axes) {
  for (const std::string& name : chosen) {
    if (std::ranges::find(fields, name) == fields.end()) {
      throw UsageError(
          concat("--log-axes: '", name, "' is not in --field; ", suggest(name, fields)));
    }
    for (size_t i = 0; i < axes.size(); ++i) axes[i].log |= fields[i] == name;
  }
}

}  // namespace

std::vector<AxisChoice> choose_axes(const HistArguments& arguments, const Question& question) {
  const std::vector<std::string> fields = arguments.field
                                              ? fields_in(*arguments.field, "--field", question)
                                              : std::vector{question.key()};
  std::vector<AxisChoice> axes(fields.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    axes[i].field = fields[i];
    axes[i].log = arguments.log;
  }
  if (!arguments.edges.empty()) set_edges(arguments.edges, axes);
  if (!arguments.bins.empty()) set_bins(arguments.bins, axes);
  if (arguments.field_range) set_ranges(*arguments.field_range, axes);
  if (arguments.log_axes) {
    set_log(fields_in(*arguments.log_axes, "--log-axes", question), fields, axes);
  }
  return axes;
}

}  // namespace riffle::cli
