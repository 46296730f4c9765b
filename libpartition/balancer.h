// Decides, round after round of one step, whether a table still balances, and cuts a new one when
// it does not. It sees only exact tallies of the keys about to be sent, and their summary.
//
// What must balance is each owner's load over the step so far. So a table that is slightly off is
// kept, and the surplus that it builds up is worked off by the next one.
#pragma once

#include <span>
#include <vector>

#include "libpartition/summary.h"

namespace riffle {

struct RoundOutlook {
  bool last = false;  // no round follows that could correct an imbalance
  double slack = 0;   // records that any owner may hold beyond the tolerance
};

// Allocates only when it is constructed.
class Balancer {
 public:
  static constexpr size_t kMemoryPerOwner = 4 * sizeof(double);

  explicit Balancer(size_t owners);

  // Whether the loads stay within tolerance if each owner takes its count in `tally`.
  bool tolerates(std::span<const uint64_t> tally, RoundOutlook outlook) const;

  // Fills a table of one cut fewer than there are owners.
  void cut(const Summary& summary, RoundOutlook outlook, std::span<Cut> table);

  // Given the tally under the table just cut from `summary`, corrects for the summary's error.
  // Returns false, and leaves the table, if that is not worth another tally.
  bool refine(const Summary& summary, std::span<const uint64_t> tally, std::span<Cut> table);

  // Adds the round to the owners' loads.
  void charge(std::span<const uint64_t> tally);

  double mean_load() const { return total_ / static_cast<double>(loads_.size()); }

 private:
  void fill(const Summary& summary, std::span<Cut> table) const;

  std::vector<double> loads_;
  double total_ = 0;
  size_t rounds_ = 0;
  // For each owner, the keys that should lie below its upper cut, and where in the summary that
  // cut was taken.
  std::vector<double> wanted_;
  std::vector<double> positions_;
  std::vector<double> corrected_;
  size_t refinements_ = 0;
};

}  // namespace riffle
