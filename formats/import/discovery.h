// Decides which of the files behind the user's paths are the input, and accounts for the others.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "formats/import/common/input.h"

namespace riffle::importing {

enum class Format { kUnknown, kVpic, kHeaderless, kLammps, kOpenPmd, kH5Part, kNpy };

// What the content of a file shows, even if its format is unknown. Only opaque content can be
// headerless records.
enum class Content { kOpaque, kText, kSignature };

struct InputFile {
  std::string path;
  bool named_by_user = false;  // rather than found in a directory
  uint64_t size = 0;
  bool gzip = false;
  Format format = Format::kUnknown;
  Content content = Content::kOpaque;
  std::string objection = {};  // why it cannot be read, if the content gives a hint

  auto members() { return std::tie(path, named_by_user, size, gzip, format, content, objection); }
};

// Collective, inside Team::agree(). Gives at least one file, and all have the same format.
std::vector<InputFile> discover(const InputOptions& options, const Team& team,
                                std::vector<std::string>& notes);

}  // namespace riffle::importing
