#include "formats/export/openpmd/file_pattern.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::exporting {

FilePattern::FilePattern(std::string path)
    : path_(std::move(path)), directory_(path_.substr(0, path_.rfind('/') + 1)) {
  constexpr size_t kMostDigits = 20;
  for (size_t at = path_.find('%'); at != std::string::npos; at = path_.find('%', at + 1)) {
    const size_t end = path_.find_first_not_of("0123456789", at + 1);
    if (end == std::string::npos) continue;
    if (at >= directory_.size() && (path_.substr(end, 2) == "d." || path_.substr(end, 2) == "t.")) {
      fail(RIFFLE_INVALID_ARGUMENT, "'", path_,
           "' would be one file of that very name; the step's number is %T, as in data_%06T.h5");
    }
    if (path_[end] != 'T') continue;
    const auto digits = parse_number<size_t>(concat('0', path_.substr(at + 1, end - at - 1)));
    if (is_series() || at < directory_.size() || !digits || *digits > kMostDigits) {
      fail(RIFFLE_INVALID_ARGUMENT, "'", path_, "' must have its %T once, in the file's own name ",
           "and with at most ", kMostDigits, " digits, as in out/data_%06T.h5");
    }
    digits_ = std::max<size_t>(*digits, 1);
    before_ = path_.substr(directory_.size(), at - directory_.size());
    after_ = path_.substr(end + 1);
  }
}

std::string FilePattern::path_of(int64_t step) const {
  const std::string number = concat(step);
  const std::string zeros(digits_ - std::min(digits_, number.size()), '0');
  return concat(directory_, before_, zeros, number, after_);
}

std::optional<std::string> FilePattern::find_other(std::span<const int64_t> steps) const {
  if (!is_series()) return std::nullopt;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(directory_ + ".", unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    const size_t fixed = before_.size() + after_.size();
    if (name.size() <= fixed || !name.starts_with(before_) || !name.ends_with(after_)) continue;
    const auto step = parse_number<int64_t>(name.substr(before_.size(), name.size() - fixed));
    if (step &&
        (!std::ranges::binary_search(steps, *step) || path_of(*step) != directory_ + name)) {
      return directory_ + name;
    }
  }
  return std::nullopt;
}

}  // namespace riffle::exporting
