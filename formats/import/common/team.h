// The ranks that read an input together. All they need of MPI is one all-gather, which the caller
// supplies.
//
// No rank is left waiting, because every exchange carries either a result or a failure, and a
// failure is thrown on all ranks. A rank that fails between exchanges reports it in agree(), and
// that report meets whichever exchange the others have reached.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "formats/base/error.h"
#include "formats/import/common/share.h"
#include "formats/import/common/wire.h"

namespace riffle::importing {

class Team {
 public:
  // Gives every rank's bytes, in rank order.
  using AllGather = std::function<std::vector<std::string>(const std::string& mine)>;

  Team();  // of one
  Team(Share share, AllGather all_gather) : share_(share), all_gather_(std::move(all_gather)) {}

  Share share() const { return share_; }

  // Collective. Runs `work`; if it throws on any rank, every rank throws the same Error.
  void agree(const std::function<void()>& work) const;

  // Collective, inside agree(). Gives every rank inspect(0) to inspect(count - 1), each of which
  // is computed on one rank only.
  template <typename Inspect>
  auto survey(size_t count, const Inspect& inspect) const {
    std::string mine;
    const Interval part = share_.of(count);
    for (size_t i = part.begin; i < part.end; ++i) {
      auto finding = inspect(i);
      pack(mine, finding);
    }
    std::vector<decltype(inspect(count))> findings;
    findings.reserve(count);
    for (std::string_view bytes : exchange(RIFFLE_OK, mine)) {
      while (!bytes.empty()) unpack(bytes, findings.emplace_back());
    }
    return findings;
  }

 private:
  std::vector<std::string> exchange(riffle_status status, const std::string& bytes) const;

  Share share_;
  AllGather all_gather_;
};

}  // namespace riffle::importing
