#include "query/dataset/step_choice.h"

#include <algorithm>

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

}  // namespace

std::span<const CatalogEntry> choose_steps(const Catalog& catalog, std::string_view steps) {
  const StepRange range = StepRange::parse(steps);
  if (range == StepRange()) return catalog.steps;
  if (range.only_last) return steps_between(catalog, range.low, range.high, "'last'").last(1);
  return steps_between(catalog, range.low, range.high,
                       range.low == range.high ? concat(range.low) : concat("in ", trim(steps)));
}

const CatalogEntry& choose_step(const Catalog& catalog, int64_t step) {
  return steps_between(catalog, step, step, concat(step)).front();
}

}  // namespace riffle
