#include "apps/replay/dataset_paths.h"

#include <algorithm>

#include "formats/dataset/dataset_paths.h"

namespace riffle::replay {
namespace {

namespace fs = std::filesystem;

bool recognise(const std::vector<std::string>& inputs, const std::string& output) {
  for (const std::string& path : inputs) {
    if (const fs::path whole = dataset_around(path); !whole.empty()) {
      fail(RIFFLE_INVALID_ARGUMENT, path, " is a part of the dataset ", whole.native(),
           "; name the dataset, and choose its steps with --step");
    }
  }
  const auto dataset = std::ranges::find_if(inputs, is_dataset);
  if (dataset == inputs.end()) return false;
  for (const std::string& path : inputs) {
    if (is_same(path, *dataset)) continue;
    if (std::error_code ignored; !fs::exists(path, ignored)) {
      fail(RIFFLE_INVALID_ARGUMENT, "there is no input '", path,
           "'; join the items of a list with commas, and no blanks");
    }
    fail(RIFFLE_INVALID_ARGUMENT, *dataset, " is a Riffle dataset, which must be the only input; ",
         "replay ", path, " by itself, with --if-exists append");
  }
  refuse_own_output("replay", *dataset, output);
  return true;
}

}  // namespace

bool is_dataset_input(const std::vector<std::string>& inputs, const std::string& output,
                      const importing::Team& team) {
  bool found = false;
  // One rank looks, so that all take the same path even if they see the files differently.
  team.agree(
      [&] { found = team.survey(1, [&](size_t) -> int { return recognise(inputs, output); })[0]; });
  return found;
}

}  // namespace riffle::replay
