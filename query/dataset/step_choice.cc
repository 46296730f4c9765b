#include "query/dataset/step_choice.h"

#include <algorithm>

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
  using Limits = std::numeric_limits<int64_t>;
  const std::string text = lower_case(trim(steps));
  if (text == "all") return catalog.steps;
  if (text == "last") return steps_between(catalog, Limits::min(), Limits::max(), "'last'").last(1);

  const auto number = [steps](std::string_view digits) {
    if (const auto step = parse_whole<int64_t>(digits)) return *step;
    fail(RIFFLE_INVALID_ARGUMENT, "'", steps,
         "' does not choose steps; write a step's number, A:B, last or all");
  };
  const size_t colon = text.find(':');
  if (colon == std::string::npos) return {&choose_step(catalog, number(text)), 1};

  const std::string_view low = trim(std::string_view(text).substr(0, colon));
  const std::string_view high = trim(std::string_view(text).substr(colon + 1));
  if (low.empty() && high.empty()) return catalog.steps;
  const int64_t first = low.empty() ? Limits::min() : number(low);
  const int64_t last = high.empty() || high == "last" ? Limits::max() : number(high);
  if (first > last) {
    fail(RIFFLE_INVALID_ARGUMENT, "the steps '", steps, "' are reversed; write ", last, ":", first);
  }
  return steps_between(catalog, first, last, "in " + text);
}

const CatalogEntry& choose_step(const Catalog& catalog, int64_t step) {
  return steps_between(catalog, step, step, concat(step)).front();
}

}  // namespace riffle
