#include "apps/riffle/lists/field_list.h"

#include <algorithm>

#include "formats/base/comma_list.h"
#include "formats/base/words.h"

namespace riffle::lists {
namespace {

struct Item {
  std::string text;
  size_t length;  // as it was typed
};

// The first item, if only double quotes have a meaning.
Item first_name(std::string_view text) {
  std::string name;
  size_t end = 0;
  for (bool in_quotes = false; end < text.size() && (in_quotes || text[end] != ','); ++end) {
    if (text[end] == '"') {
      in_quotes = !in_quotes;
    } else {
      name += text[end];
    }
  }
  return {std::string(trim(name)), end};
}

// What is never closed takes the rest of the text, and the library then says where it is wrong.
Item first_expression(std::string_view text) {
  size_t end = 0;
  for (int depth = 0; end < text.size() && (depth > 0 || text[end] != ','); ++end) {
    const char c = text[end];
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (c == '"' || c == '\'' || c == '`') end = std::min(text.find(c, end + 1), text.size() - 1);
  }
  std::string_view item = trim(text.substr(0, end));
  if (item.starts_with('"') && item.find('"', 1) == item.size() - 1) {
    item = trim(item.substr(1, item.size() - 2));
  }
  return {std::string(item), end};
}

}  // namespace

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> items;
  for_each_item(text, [&](std::string_view item) { items.emplace_back(trim(item)); });
  return items;
}

std::vector<std::string> split_fields(std::string_view text, std::span<const std::string> names) {
  std::vector<std::string> items;
  while (!text.empty()) {
    Item item = first_name(text);
    if (std::ranges::find(names, item.text) == names.end()) item = first_expression(text);
    text.remove_prefix(std::min(item.length + 1, text.size()));
    if (!item.text.empty()) items.push_back(std::move(item.text));
  }
  return items;
}

}  // namespace riffle::lists
