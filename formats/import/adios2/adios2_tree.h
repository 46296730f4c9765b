// The tree that openPMD-api lays over ADIOS2's flat names, in any of its schemas.
//
// Usually a dataset is a variable, an attribute is an attribute, and a group is whatever their
// names pass through. Attributes outlive their frame, so a variable-based series also has a table
// of the frame in which each group was last written. In the schema of 2021, which openPMD-api 0.14
// and 0.15 use for such series, attributes are variables, and a dataset's name ends in /__data__.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/import/adios2/adios2_engine.h"
#include "formats/import/common/share.h"

namespace riffle::importing {

class Adios2Tree {
 public:
  Adios2Tree(const std::string& path, Adios2Engine::Mode mode);

  // Goes forward to a frame. False if there is no such frame.
  bool seek(uint64_t frame);
  // Whether this shows the frame, or all frames for none, or can get there by seek().
  bool can_show(const std::string& path, std::optional<uint64_t> frame) const;

  bool exists(const std::string& path);
  std::vector<std::string> children(const std::string& path);
  // The variable of a dataset. A group has none.
  std::optional<std::string> variable_of(const std::string& path) const;
  std::vector<std::string> attribute_names(const std::string& path) const;
  std::optional<Attribute> attribute(const std::string& path, const std::string& name);

  // The end of the rows to read, when `rows` are asked for.
  uint64_t read_ahead(Interval rows);
  void expect_rows(Interval rows) { expected_ = rows; }
  Adios2Engine& engine() { return engine_; }

 private:
  void list_names();
  std::optional<Attribute> attribute_in_variable(const std::string& name);
  bool is_stale(const std::string& path);

  Adios2Engine engine_;
  bool shows_all_;
  uint64_t frames_begun_ = 0;
  bool is_at_end_ = false;

  std::set<std::string> datasets_;
  std::set<std::string> attributes_;
  bool attributes_are_variables_ = false;
  // Where attributes are variables, only the first frame has those of the root.
  std::map<std::string, std::optional<Attribute>> root_attributes_;

  Interval expected_;
  std::optional<bool> is_compressed_;
};

}  // namespace riffle::importing
