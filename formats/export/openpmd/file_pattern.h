// The path of an openPMD series: one file, or with %T or %06T in its name, a file for each step.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace riffle::exporting {

class FilePattern {
 public:
  explicit FilePattern(std::string path);

  bool is_series() const { return digits_ > 0; }
  const std::string& path() const { return path_; }
  std::string name() const { return path_.substr(directory_.size()); }
  std::string path_of(int64_t step) const;

  // An existing file that fits the pattern, and is not that of one of the ascending `steps`.
  std::optional<std::string> find_other(std::span<const int64_t> steps) const;

 private:
  std::string path_;
  std::string directory_;  // empty, or ends with '/'
  std::string before_;
  std::string after_;
  size_t digits_ = 0;  // at least
};

}  // namespace riffle::exporting
