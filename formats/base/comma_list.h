// Lists that are typed with commas between the items.
#pragma once

#include <algorithm>
#include <string_view>

#include "formats/base/function_ref.h"

namespace riffle {

// Gives each item as it was typed, with its blanks. Empty ones count, so there is at least one.
inline void for_each_item(std::string_view list, FunctionRef<void(std::string_view)> visit) {
  for (size_t first = 0, end = 0; first <= list.size(); first = end + 1) {
    end = std::min(list.find(',', first), list.size());
    visit(list.substr(first, end - first));
  }
}

}  // namespace riffle
