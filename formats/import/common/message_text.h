// Lists and quotations in messages about an input.
#pragma once

#include <functional>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::importing {

// "a, b, c", cut short if the list is very long.
template <typename Items, typename NameOf = std::identity>
std::string join(const Items& items, NameOf name_of = {}) {
  constexpr size_t kMostListed = 40;
  std::string list;
  size_t count = 0;
  for (const auto& item : items) {
    if (++count <= kMostListed)
      list += concat(list.empty() ? "" : ", ", std::invoke(name_of, item));
  }
  return count > kMostListed ? concat(list, " and ", count - kMostListed, " more") : list;
}

// Safe to print, whatever the file held.
inline std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 60;
  text = trim(text);
  std::string shown = "'";
  for (const char c : text.substr(0, kLongest)) shown += c >= ' ' && c <= '~' ? c : '?';
  return shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace riffle::importing
