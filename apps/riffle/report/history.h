// What the manifests say about how each step was written.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "apps/handles/handles.h"

namespace riffle::report {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct StepFacts {
  int64_t step = 0;
  double time = 0;
  std::string placement;
  uint64_t records = 0;
  uint64_t ranks = 0;
  uint64_t rounds = 0;
  uint64_t renegotiations = 0;
  uint64_t unrouted_records = 0;
  uint64_t shuffled_bytes = 0;
  uint64_t stored_bytes = 0;
  uint64_t id_shuffled_bytes = 0;
  uint64_t id_stored_bytes = 0;
  double key_min = kMissing;
  double key_max = kMissing;
  double hot_threshold = kMissing;
  double fullest = kMissing;  // an owner's records over the mean
  double emptiest = kMissing;
  std::vector<double> cuts;  // those at History::shares
};

// Its size does not grow with steps x ranks: it keeps a few cuts a step, and one step's owners.
struct History {
  explicit History(const api::Dataset& dataset);

  std::vector<double> each(const std::function<double(const StepFacts&)>& value) const;
  uint64_t total(uint64_t StepFacts::*count) const;

  std::vector<api::Field> fields;
  api::Field key;
  std::string id;
  std::string weight;                // if every step has indexed the same one
  std::set<std::string> precisions;  // of the steps that were rounded
  uint64_t record_size = 0;
  std::vector<int64_t> step_numbers;
  std::vector<StepFacts> steps;
  uint64_t most_ranks = 0;
  size_t shares = 0;  // cut i has about (i + 1) / shares of a step's owners below it

  // The step with the fullest owner, and its owners' records; none if no record was routed.
  size_t least_balanced = 0;
  std::vector<double> owner_records;
};

}  // namespace riffle::report
