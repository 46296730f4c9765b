#include "formats/dataset/dataset_paths.h"

#include <algorithm>
#include <fstream>

#include "formats/dataset/dataset_directory.h"
#include "formats/dataset/sealed_file.h"

namespace riffle {
namespace {

namespace fs = std::filesystem;

// Without links or dots. The path need not exist.
fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : whole;
}

// The steps' directories, whether or not the catalog lists them.
std::vector<fs::path> step_directories(const fs::path& path) {
  std::vector<fs::path> found;
  ignore_failure([&] {
    const auto files = posix_file_system();
    const DatasetDirectory directory(*files, path);
    for (const StepId& step : directory.list().steps) found.emplace_back(directory.step_path(step));
  });
  return found;
}

bool has_catalog(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path / "catalog", ignored)) return false;
  std::string head(kCatalogMagic.size(), '\0');
  std::ifstream(path / "catalog").read(head.data(), std::ssize(head));
  return head == kCatalogMagic;
}

}  // namespace

bool is_same(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

bool is_dataset(const fs::path& path) {
  return has_catalog(path) || !step_directories(path).empty();
}

fs::path dataset_around(const std::string& given) {
  const fs::path path = resolved(given);
  if (path.filename() == "catalog" && is_dataset(path.parent_path())) return path.parent_path();
  // The name comes first, so that thousands of dumps do not each have their directory listed.
  constexpr size_t kAttemptLength = std::string_view(".0123456789abcdef").size();
  for (const fs::path& step : {path, path.parent_path()}) {
    const std::string name = step.filename();
    if (((name.starts_with("step-") && step.extension().native().size() == kAttemptLength) ||
         (name.starts_with("steps-") &&
          name.size() == std::string_view("steps").size() + kAttemptLength)) &&
        std::ranges::count(step_directories(step.parent_path()), step) > 0) {
      return step.parent_path();
    }
  }
  return {};
}

void refuse_own_output(std::string_view verb, const std::string& dataset,
                       const std::string& output) {
  const fs::path target = resolved(output);
  if (is_same(dataset, target) || is_same(dataset, dataset_around(output))) {
    fail(RIFFLE_INVALID_ARGUMENT, "cannot ", verb, " ", dataset, " into itself, as ", output,
         "; choose another path");
  }
  // Replacing the steps that links lead to would delete them before they are read.
  for (const fs::path& step : step_directories(dataset)) {
    if (is_same(resolved(step / "manifest").parent_path().parent_path(), target)) {
      fail(RIFFLE_INVALID_ARGUMENT, "cannot ", verb, " ", dataset,
           " into itself: its steps are links ", "into ", output, "; choose another path");
    }
  }
}

}  // namespace riffle
