// The steps that are lost to damage. Only those that were asked for are reported.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "formats/import/common/input.h"

namespace riffle::importing {

class StepLosses {
 public:
  // Some or all of the steps from `first` to `last` are lost.
  void add(int64_t first, int64_t last, std::string why) {
    losses_.emplace(first, Loss{last, std::move(why)});
  }

  // Keeps only the wanted steps in `whole`, and adds the losses among the wanted steps to
  // `contents`. Fails if no step is left.
  template <typename Value>
  void narrow(std::map<int64_t, Value>& whole, const StepRange& wanted, Contents& contents) const {
    const int64_t low = wanted.only_last && !whole.empty() ? whole.rbegin()->first : wanted.low;
    for (const auto& [first, loss] : losses_) {
      if (first <= wanted.high && loss.last >= low) contents.losses.push_back(loss.why);
    }
    const auto first_wanted = whole.lower_bound(low);
    const bool none = first_wanted == whole.end() || !wanted.contains(first_wanted->first);
    if (none && !contents.losses.empty()) fail(RIFFLE_DAMAGED, contents.losses.front());
    wanted.narrow(whole);
  }

 private:
  struct Loss {
    int64_t last;
    std::string why;
  };

  std::multimap<int64_t, Loss> losses_;  // by their first step
};

}  // namespace riffle::importing
