// A file behind the user's paths, the formats that it may have, and the reader of each.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "formats/import/common/input.h"

namespace riffle::importing {

enum class Format { kUnknown, kVpic, kHeaderless, kLammps, kOpenPmd, kH5Part, kNpy };

// What a file's first bytes show, even if its format is unknown: nothing, plain text, or some
// format's signature. Only opaque content can be headerless records.
enum class Content { kOpaque, kText, kSignature };

struct InputFile {
  std::string path;
  bool named_by_user = false;  // rather than found in a directory
  uint64_t size = 0;
  bool is_bp = false;  // a directory of ADIOS2's
  bool gzip = false;
  Format format = Format::kUnknown;
  Content content = Content::kOpaque;
  std::string objection = {};  // why it cannot be read, if that is known

  auto members() {
    return std::tie(path, named_by_user, size, is_bp, gzip, format, content, objection);
  }
};

// Collective, inside Team::agree(). There is at least one file.
using Reader = std::unique_ptr<Input>(const std::vector<InputFile>& files,
                                      const InputOptions& options, const Team& team);

Reader open_vpic, open_headerless, open_lammps, open_npy, open_openpmd, open_h5part;

}  // namespace riffle::importing
