// What the user must settle when an input can be read in more than one way.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/import/common/input.h"

namespace riffle::importing {

// The wanted species, or the only one. Otherwise fails with the list.
std::string choose_species(const std::set<std::string>& present, const std::string& wanted);

// For formats that have no species.
void refuse_species(const InputOptions& options, const Contents& contents);

// The field named "energy", or the only one that can be a key. Otherwise fails with the list, and
// with the reason why there is no energy if one is given.
std::string choose_key(const InputSchema& schema, const std::string& why_no_energy = "");

// `name` if the schema has such a field that can be an id, and otherwise "".
std::string usual_id(const InputSchema& schema, std::string_view name = "id");

// Reconciles the columns that each step lists for itself. They keep the first step's order.
class ColumnChoice {
 public:
  // With `widen`, a column whose numeric type changes gets the common_type(), rather than fail.
  explicit ColumnChoice(bool keep_common, bool widen = false)
      : keep_common_(keep_common), widen_(widen) {}

  // `where` names the step and its place in a file. The columns of a step without records are
  // ignored, unless no step has any.
  void add(const std::vector<Field>& columns, uint64_t records, const std::string& where);

  // Sets the schema, whose fields are in the order of columns(), and notes what was left out.
  void apply(Contents& contents) const;
  const std::vector<Field>& columns() const { return columns_; }

 private:
  void leave_out(const std::string& name, const std::string& with, const std::string& without);

  bool keep_common_;
  bool widen_;
  bool settled_ = false;
  std::string first_;
  std::vector<Field> columns_;
  std::set<std::string> left_out_;
};

}  // namespace riffle::importing
