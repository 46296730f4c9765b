// The IDs that `riffle track` follows: a plain list, or a table with the id column.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/riffle/lists/list_file.h"

namespace riffle::lists {

// No one type spans -2^63 to 2^64-1. Both lists ascend, without repeats.
struct IdList {
  std::vector<int64_t> negative;
  std::vector<uint64_t> others;

  size_t size() const { return negative.size() + others.size(); }
};

// A table's IDs are in the column `id_field`, or failing that "id". A lone column under another
// heading is taken too, unless that is one of `other_columns`, or names a column and
// `is_expression`.
IdList read_id_list(ListFile& lines, const std::string& id_field,
                    std::span<const std::string> other_columns,
                    const std::function<bool(const std::string&)>& is_expression = {});

// IDs separated by commas, semicolons or white space.
IdList parse_id_list(std::string_view text);

}  // namespace riffle::lists
