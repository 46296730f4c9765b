// Bounds on a result, from bounds on its operands. They may be too wide, but never too narrow.
#pragma once

#include <span>

#include "formats/log/zone_map.h"
#include "query/arithmetic/operation.h"

namespace riffle {

struct Interval {
  static constexpr Wide kInfinity = std::numeric_limits<Wide>::infinity();

  // Of the values that are not NaN, with -0 as 0. Both ends are included.
  Wide low = -kInfinity;
  Wide high = kInfinity;
  bool has_nan = true;
  bool is_whole = false;  // none has a fraction, and they come from arithmetic on integers

  static Interval of_zone(riffle_type type, const Zone& zone);
  static Interval of_type(riffle_type type) { return of_zone(type, {KeyRange(), true}); }

  bool empty() const { return low > high; }
  bool contains(Wide value) const { return low <= value && value <= high; }
  bool lies_within(Wide least, Wide greatest) const { return least <= low && high <= greatest; }
};

// `of_integers` says that the operation is that of integer_result.
Interval bound_result(Operation operation, std::span<const Interval> operands, bool of_integers);

}  // namespace riffle
