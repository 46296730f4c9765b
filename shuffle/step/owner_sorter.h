// What a step of placement `sorted` needs from its caller: cuts that are known beforehand, and a
// sort of all that one rank owns.
#pragma once

#include "formats/base/bytes.h"
#include "libpartition/cut.h"

namespace riffle {

// What its functions throw fails the step on all ranks. They run inside the writer's calls, so they
// must not communicate.
class OwnerSorter {
 public:
  // One cut fewer than there are ranks, ascending, and the same on every rank.
  virtual std::span<const Cut> table() const = 0;
  // Takes whole records, which may be unaligned.
  virtual void add(Bytes records) = 0;
  // After the last add: gives the next records in key order, and returns how many. It fills `room`
  // unless they are the last.
  virtual size_t take(MutableBytes room) = 0;
  // On the root, before the commit: fails unless the step should have this many records.
  virtual void check_total(uint64_t records) const = 0;

 protected:
  ~OwnerSorter() = default;
};

}  // namespace riffle
