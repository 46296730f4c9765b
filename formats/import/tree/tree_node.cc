#include "formats/import/tree/tree_node.h"

#include <algorithm>

namespace riffle::importing {

std::string TreeNode::path_of(const std::string& relative) const {
  std::string full = path_;
  for (size_t at = 0; at < relative.size();) {
    const size_t end = std::min(relative.find('/', at), relative.size());
    const std::string part = relative.substr(at, end - at);
    if (!part.empty() && part != ".") full += full == "/" ? part : "/" + part;
    at = end + 1;
  }
  return full;
}

TreeNode TreeNode::at(std::string path) const {
  std::shared_ptr<const Backend> backend = backend_->open(path);
  return {std::move(backend), file_, std::move(path)};
}

std::vector<Attribute> TreeNode::attributes() const {
  std::vector<Attribute> all;
  for (const std::string& name : backend_->attribute_names()) {
    const bool is_name =
        name.size() <= RIFFLE_MAX_NAME_LENGTH &&
        std::ranges::none_of(name, [](unsigned char c) { return c < 0x20 || c == 0x7f; });
    auto found = is_name ? attribute(name) : std::nullopt;
    if (found) all.push_back(std::move(*found));
  }
  return all;
}

std::optional<Attribute> TreeNode::attribute(const std::string& name) const {
  auto found = backend_->attribute(name);
  return found && found->bytes.size() <= kLargestAttribute ? std::move(found) : std::nullopt;
}

std::optional<std::string> TreeNode::text(const std::string& name) const {
  const auto found = attribute(name);
  return found && found->type == RIFFLE_TEXT ? std::optional(found->bytes) : std::nullopt;
}

}  // namespace riffle::importing
