// Lists that are typed as one option's value, with commas between the items.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::lists {

// The items of a list of numbers or ranges, trimmed. Empty ones keep their place.
std::vector<std::string> split_at_commas(std::string_view text);

// The items of a list such as `id, hypot(x,z),"a,b"`, without the empty ones. A comma in brackets
// or quotes does not end an item, and double quotes around a whole item are removed. One of `names`
// is an item whatever it holds, so a field may be named it's or f(.
std::vector<std::string> split_fields(std::string_view text, std::span<const std::string> names);

}  // namespace riffle::lists
