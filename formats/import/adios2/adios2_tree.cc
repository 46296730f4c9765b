#include "formats/import/adios2/adios2_tree.h"

#include <algorithm>

#include "formats/import/tree/tree_node.h"

namespace riffle::importing {
namespace {

constexpr std::string_view kDataSuffix = "/__data__";
constexpr const char* kSchemaAttribute = "__openPMD_internal/openPMD2_adios2_schema";
constexpr uint64_t kSchemaOf2021 = 20210209;
constexpr const char* kGroupTable = "__openPMD_groups";

std::string prefix_of(const std::string& path) { return path == "/" ? path : path + "/"; }

bool has_below(const std::set<std::string>& names, const std::string& path) {
  const std::string prefix = prefix_of(path);
  const auto next = names.lower_bound(prefix);
  return next != names.end() && next->starts_with(prefix);
}

struct Entries {
  std::vector<std::string> leaves;
  std::vector<std::string> branches;
};

// What lies directly below a path. It takes time for each entry, and none for the names below them.
Entries entries_of(const std::set<std::string>& names, const std::string& path) {
  const std::string prefix = prefix_of(path);
  Entries entries;
  for (auto at = names.lower_bound(prefix); at != names.end() && at->starts_with(prefix);) {
    const size_t slash = at->find('/', prefix.size());
    if (slash == std::string::npos) {
      entries.leaves.push_back(at++->substr(prefix.size()));
    } else {
      entries.branches.push_back(at->substr(prefix.size(), slash - prefix.size()));
      at = names.lower_bound(at->substr(0, slash) + static_cast<char>('/' + 1));
    }
  }
  return entries;
}

}  // namespace

Adios2Tree::Adios2Tree(const std::string& path, Adios2Engine::Mode mode)
    : engine_(path, mode), shows_all_(mode == Adios2Engine::Mode::kAllFrames) {
  if (shows_all_) {
    list_names();
  } else if (!seek(0)) {
    fail(RIFFLE_DAMAGED, path, " is ADIOS2 output that is unfinished: it has no complete step");
  }
}

bool Adios2Tree::can_show(const std::string& path, std::optional<uint64_t> frame) const {
  if (path != engine_.directory().path || engine_.has_failed() || is_at_end_) return false;
  return frame ? !shows_all_ && *frame + 1 >= frames_begun_ : shows_all_;
}

bool Adios2Tree::seek(uint64_t frame) {
  if (frames_begun_ > frame) return true;
  for (; frames_begun_ <= frame; ++frames_begun_) {
    is_at_end_ = !engine_.next_frame();
    if (is_at_end_) return false;
  }
  list_names();
  return true;
}

void Adios2Tree::list_names() {
  attributes_ = engine_.attribute_names();
  datasets_ = engine_.variable_names();
  attributes_are_variables_ = attributes_.contains(kSchemaAttribute) &&
                              engine_.attribute(kSchemaAttribute).value_or(Attribute()).bytes ==
                                  number_attribute<uint64_t>("", {kSchemaOf2021}).bytes;
  if (!attributes_are_variables_) return;

  attributes_.clear();
  for (const std::string& name : std::exchange(datasets_, {})) {
    if (name.ends_with(kDataSuffix)) {
      datasets_.insert(name.substr(0, name.size() - kDataSuffix.size()));
    } else {
      attributes_.insert(name);
    }
  }
  for (const std::string& name : attribute_names("/")) {
    root_attributes_["/" + name] = attribute_in_variable("/" + name);
  }
  for (const auto& [name, value] : root_attributes_) attributes_.insert(name);
}

// The table lists no datasets, so a dataset of an earlier frame is stale by not being in it.
bool Adios2Tree::is_stale(const std::string& path) {
  const std::string root = concat(kGroupTable, "/"), entry = kGroupTable + path;
  if (shows_all_ || !attributes_.contains(root)) return false;
  if (!attributes_.contains(entry)) return true;
  return engine_.attribute(entry).value_or(Attribute()).bytes !=
         engine_.attribute(root).value_or(Attribute()).bytes;
}

bool Adios2Tree::exists(const std::string& path) {
  if (path == "/" || datasets_.contains(path) || has_below(datasets_, path)) return true;
  return has_below(attributes_, path) && !is_stale(path);
}

std::vector<std::string> Adios2Tree::children(const std::string& path) {
  if (datasets_.contains(path)) return {};
  const Entries of_datasets = entries_of(datasets_, path);
  std::set<std::string> names(of_datasets.leaves.begin(), of_datasets.leaves.end());
  names.insert(of_datasets.branches.begin(), of_datasets.branches.end());
  for (const std::string& name : entries_of(attributes_, path).branches) {
    if (exists(prefix_of(path) + name)) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::optional<std::string> Adios2Tree::variable_of(const std::string& path) const {
  if (!datasets_.contains(path)) return std::nullopt;
  return attributes_are_variables_ ? concat(path, kDataSuffix) : path;
}

std::vector<std::string> Adios2Tree::attribute_names(const std::string& path) const {
  return entries_of(attributes_, path).leaves;
}

std::optional<Attribute> Adios2Tree::attribute(const std::string& path, const std::string& name) {
  const std::string full = prefix_of(path) + name;
  if (!attributes_.contains(full)) return std::nullopt;
  std::optional<Attribute> found;
  if (const auto kept = root_attributes_.find(full); kept != root_attributes_.end()) {
    found = kept->second;
  } else {
    found = attributes_are_variables_ ? attribute_in_variable(full) : engine_.attribute(full);
  }
  if (found) found->name = name;
  return found;
}

std::optional<Attribute> Adios2Tree::attribute_in_variable(const std::string& name) {
  const auto [type, shapes] = engine_.variable(name);
  if (type == RIFFLE_TEXT) return text_attribute(name, engine_.read_text(name));
  const std::vector<size_t> shape(shapes.back().begin(), shapes.back().end());
  const size_t count = shape.empty() ? 1 : shape.front();
  if (type == 0 || shape.size() > 1 || count == 0 || count > kLargestAttribute) return std::nullopt;
  Attribute numbers{name, type, std::string(count * type_size(type), '\0')};
  engine_.read(name, shapes.size() - 1, std::vector<size_t>(shape.size()), shape,
               numbers.bytes.data());
  return numbers;
}

// ADIOS2 reads and decompresses a whole block for any part of it, so the parts should be few.
uint64_t Adios2Tree::read_ahead(Interval rows) {
  constexpr uint64_t kMostRows = uint64_t{4} << 20;
  if (rows.begin < expected_.begin || rows.end >= expected_.end) return rows.end;
  if (!is_compressed_) is_compressed_ = engine_.directory().seems_compressed();
  return *is_compressed_ ? std::clamp(rows.begin + kMostRows, rows.end, expected_.end) : rows.end;
}

}  // namespace riffle::importing
