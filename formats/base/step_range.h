// The steps of a dataset or an input that the user asked for.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riffle {

struct StepRange {
  // Reads "N", "A:B" (either end optional), "A:last", "last" or "all".
  static StepRange parse(std::string_view text);

  bool contains(int64_t step) const { return step >= low && step <= high; }

  // Erases an input's steps that were not asked for. Fails, naming the nearest, if that is all of
  // them.
  template <typename Value>
  void narrow(std::map<int64_t, Value>& steps) const {
    std::vector<int64_t> numbers;
    numbers.reserve(steps.size());
    for (const auto& step : steps) numbers.push_back(step.first);
    const StepRange chosen = resolve(numbers);
    std::erase_if(steps, [&](const auto& step) { return !chosen.contains(step.first); });
  }

  StepRange resolve(std::span<const int64_t> ascending) const;

  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();
  bool only_last = false;

  bool operator==(const StepRange&) const = default;
};

}  // namespace riffle
