#include "query/dataset/step_choice.h"

#include <algorithm>

#include "formats/base/comma_list.h"
#include "formats/base/step_range.h"
#include "formats/base/words.h"

namespace riffle {
namespace {

// `wanted` says in words what was asked for.
std::span<const CatalogEntry> steps_between(const Catalog& catalog, int64_t first, int64_t last,
                                            std::string_view wanted) {
  const std::vector<CatalogEntry>& steps = catalog.steps;
  const auto begin = std::partition_point(
      steps.begin(), steps.end(), [=](const CatalogEntry& entry) { return entry.id.step < first; });
  const auto end = std::partition_point(
      begin, steps.end(), [=](const CatalogEntry& entry) { return entry.id.step <= last; });
  if (begin != end) return {begin, end};

  std::string nearest = "the dataset has no steps yet";
  if (begin != steps.begin() && begin != steps.end()) {
    nearest = concat("the nearest are ", begin[-1].id.step, " and ", begin->id.step);
  } else if (!steps.empty()) {
    nearest = concat("the nearest is ", (begin == steps.end() ? steps.back() : *begin).id.step);
  }
  fail(RIFFLE_NOT_FOUND, "there is no step ", wanted, "; ", nearest);
}

std::span<const CatalogEntry> steps_in(const Catalog& catalog, const StepRange& range,
                                       std::string_view text) {
  if (range == StepRange()) return catalog.steps;
  if (range.only_last) return steps_between(catalog, range.low, range.high, "'last'").last(1);
  return steps_between(catalog, range.low, range.high,
                       range.low == range.high ? concat(range.low) : concat("in ", trim(text)));
}

// A stride counts step numbers, from A or else from the first step.
void mark_steps(const Catalog& catalog, std::string_view item, std::vector<bool>& chosen) {
  const size_t colon = item.rfind(':');
  const bool has_stride = colon != item.find(':');
  const uint64_t stride =
      has_stride ? parse_number<uint64_t>(item.substr(colon + 1)).value_or(0) : 1;
  if (stride == 0) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", trim(item),
         "' is not a step; the stride of A:B:STRIDE is a whole number above 0");
  }
  StepRange range;
  try {
    range = StepRange::parse(has_stride ? item.substr(0, colon) : item);
  } catch (const Error& error) {
    const bool may_be_list = trim(item).find_first_of(" ;[") != std::string_view::npos;
    fail(error.status(), error.what(), may_be_list ? "; a list is written 0,800,1600" : "");
  }
  const std::span<const CatalogEntry> steps = steps_in(catalog, range, item);
  if (steps.empty()) return;
  const auto origin =
      static_cast<uint64_t>(range.low == StepRange().low ? steps.front().id.step : range.low);
  bool found = false;
  for (const CatalogEntry& entry : steps) {
    if ((static_cast<uint64_t>(entry.id.step) - origin) % stride != 0) continue;
    found = chosen[&entry - catalog.steps.data()] = true;
  }
  if (found) return;
  fail(RIFFLE_NOT_FOUND, "there is no step in ", trim(item),
       "; a stride counts step numbers, and the first step in that range is ",
       steps.front().id.step);
}

}  // namespace

std::vector<CatalogEntry> choose_steps(const Catalog& catalog, std::string_view steps) {
  std::vector<bool> chosen(catalog.steps.size());
  for_each_item(steps, [&](std::string_view item) { mark_steps(catalog, item, chosen); });
  std::vector<CatalogEntry> entries;
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) entries.push_back(catalog.steps[i]);
  }
  return entries;
}

Values describe_steps(std::span<const CatalogEntry> entries) {
  std::vector<int64_t> steps;
  std::vector<double> times;
  std::vector<uint64_t> records;
  for (const CatalogEntry& entry : entries) {
    steps.push_back(entry.id.step);
    times.push_back(entry.time);
    records.push_back(entry.records);
  }
  Values info;
  info.set_array("steps", steps);
  info.set_array("times", times);
  info.set_array("records", records);
  return info;
}

const CatalogEntry& choose_step(const Catalog& catalog, int64_t step) {
  return steps_between(catalog, step, step, concat(step)).front();
}

}  // namespace riffle
