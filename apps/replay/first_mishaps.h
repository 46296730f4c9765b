// Mishaps that are worth one note each, whichever ranks meet them and however often.
#pragma once

#include <vector>

#include "formats/import/common/team.h"

namespace riffle::replay {

class FirstMishaps {
 public:
  explicit FirstMishaps(size_t kinds) : states_(kinds) {}

  void add(size_t kind) {
    if (states_[kind] == State::kNone) states_[kind] = State::kHappened;
  }

  // Collective, inside Team::agree(). The kinds that any rank has met for the first time.
  std::vector<size_t> take(const importing::Team& team) {
    std::vector<size_t> kinds;
    for (const auto& theirs : team.survey(team.share().ranks, [&](size_t) { return states_; })) {
      for (size_t kind = 0; kind < states_.size(); ++kind) {
        if (theirs[kind] != State::kHappened || states_[kind] == State::kNoted) continue;
        states_[kind] = State::kNoted;
        kinds.push_back(kind);
      }
    }
    return kinds;
  }

 private:
  enum class State : char { kNone, kHappened, kNoted };

  std::vector<State> states_;
};

}  // namespace riffle::replay
