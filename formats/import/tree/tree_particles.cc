#include "formats/import/tree/tree_particles.h"

#include <algorithm>

namespace riffle::importing {

void TreeOutline::add_column(Field column) {
  while (std::ranges::count(columns, column.name, &Field::name) > 0) column.name += '_';
  columns.push_back(std::move(column));
}

std::vector<std::string> axes_of(const std::vector<uint64_t>& shape) {
  if (shape.size() < 2 || shape[1] == 1) return {""};
  if (shape[1] == 3) return {"x", "y", "z"};
  std::vector<std::string> axes(shape[1]);
  for (size_t i = 0; i < axes.size(); ++i) axes[i] = concat(i);
  return axes;
}

std::string objection_to(const TreeNode& dataset) {
  const std::vector<uint64_t> shape = dataset.shape();
  if (shape.empty() || shape.size() > 2) {
    return concat(dataset.where(), " has ", shape.size(),
                  " dimensions, but particle data has one or two");
  }
  if (shape.size() == 2 && shape[1] > RIFFLE_MAX_FIELDS) {
    return concat(dataset.where(), " has ", shape[1], " columns, but a record has at most ",
                  RIFFLE_MAX_FIELDS, " fields");
  }
  if (dataset.value_type() == 0) {
    return dataset.where() + " holds neither real numbers nor text or bytes of a fixed size";
  }
  return "";
}

std::string CommonLength::add(uint64_t length, const TreeNode& column) {
  if (first_.empty()) {
    first_ = column.path();
    length_ = length;
  }
  if (length == length_) return "";
  return concat(column.where(), " has ", length, " particles but ", first_, " has ", length_);
}

bool wants_energy(const InputOptions& options) {
  return !options.appended_to || options.appended_to->find("energy") != nullptr;
}

}  // namespace riffle::importing
