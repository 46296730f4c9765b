#include "formats/import/adios2/bp_directory.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "formats/import/common/binary_file.h"
#include "formats/schema/field_type.h"

namespace riffle::importing {
namespace {

namespace fs = std::filesystem;

// The index, md.idx, starts with a header that has these at the same places in both versions.
constexpr size_t kHeaderSize = 64;
constexpr size_t kBigEndianAt = 36;
constexpr size_t kVersionAt = 37;

bool has_file(const std::string& directory, const char* name) {
  std::error_code ignored;
  return fs::exists(fs::path(directory) / name, ignored);
}

std::string contents_of(const std::string& path) {
  const BinaryFile file(path);
  std::string bytes(file.size(), '\0');
  file.read(0, bytes.data(), bytes.size());
  return bytes;
}

// BP5's mmd.0 is a list of formats, each of which starts with the sizes of its two parts.
bool has_whole_formats(std::string_view bytes) {
  if (bytes.empty()) return false;
  while (bytes.size() >= 16) {
    const auto id = load<uint64_t>(bytes.data()), format = load<uint64_t>(bytes.data() + 8);
    bytes.remove_prefix(16);
    if (id == 0 || id > bytes.size() || format > bytes.size() - id) return false;
    bytes.remove_prefix(id + format);
  }
  return bytes.empty();
}

}  // namespace

bool is_bp_directory(const std::string& path) {
  if (has_file(path, "md.idx") && has_file(path, "md.0")) return true;
  const fs::path extension = fs::path(path).extension();
  if (extension != ".bp" && extension != ".bp4" && extension != ".bp5") return false;
  std::error_code unreadable;
  return has_file(path, "md.idx") || has_file(path, "md.0") || has_file(path, "data.0") ||
         fs::is_empty(path, unreadable) || unreadable;
}

BpDirectory::BpDirectory(std::string directory) : path(std::move(directory)) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (holds) return;
    fail(RIFFLE_DAMAGED, path, " is ADIOS2 output that is unfinished or damaged: ", otherwise);
  };
  require(has_file(path, "md.idx") && has_file(path, "md.0"), "it lacks md.idx or md.0");
  const std::string index = contents_of(path + "/md.idx");
  require(index.size() > kHeaderSize, "its md.idx lists no step");
  version = static_cast<unsigned char>(index[kVersionAt]);
  require(index.starts_with("ADIOS-BP v") && (version == 4 || version == 5),
          "its md.idx is not that of BP4 or BP5");
  is_closed = index[version == 4 ? 38 : 39] != 1;
  if (index[kBigEndianAt] != 0) return;

  if (version == 5) {
    require(has_file(path, "mmd.0") && has_whole_formats(contents_of(path + "/mmd.0")),
            "its mmd.0 is missing or cut short");
  } else {
    // Each step has an entry of the header's size, whose sixth word is where its metadata ends.
    require(index.size() % kHeaderSize == 0, "its md.idx is cut short");
    require(load<uint64_t>(&index[index.size() - kHeaderSize + 40]) <= metadata_size(),
            "its md.0 is cut short");
  }
}

uint64_t BpDirectory::metadata_size() const { return BinaryFile(path + "/md.0").size(); }

bool BpDirectory::seems_compressed() const {
  if (version == 5) return contents_of(path + "/mmd.0").find("MetaArrayOp") != std::string::npos;
  // In BP4, a block's operator follows the byte 11 and the length of its name.
  const std::string metadata = contents_of(path + "/md.0");
  constexpr std::array<std::string_view, 6> kOperators{"blosc", "bzip2", "mgard",
                                                       "png",   "sz",    "zfp"};
  return std::ranges::any_of(kOperators, [&](std::string_view name) {
    return metadata.find(concat('\x0b', static_cast<char>(name.size()), name)) != std::string::npos;
  });
}

}  // namespace riffle::importing
