// The ranks that read an input together. All they need of MPI is one all-gather, which the caller
// supplies.
//
// No rank is left waiting, because every exchange carries either a result or a failure, and a
// failure is thrown on all ranks. A rank that fails between exchanges sends its failure from
// agree(), and the others receive it in whichever exchange they make next.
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
      transfer(finding, [&](const char* from, size_t size) { mine.append(from, size); });
    }
    std::vector<decltype(inspect(count))> findings;
    findings.reserve(count);
    for (std::string_view bytes : exchange(RIFFLE_OK, mine)) {
      const auto take = [&](char* to, size_t size) { bytes.remove_prefix(bytes.copy(to, size)); };
      while (!bytes.empty()) transfer(findings.emplace_back(), take);
    }
    return findings;
  }

 private:
  std::vector<std::string> exchange(riffle_status status, const std::string& bytes) const;

  Share share_;
  AllGather all_gather_;
};

}  // namespace riffle::importing
