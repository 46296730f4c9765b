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
constexpr size_t kIndexHeaderSize = 64;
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

// What the entries of an index, after its header, promise.
struct IndexExtent {
  uint64_t metadata_end = 0;
  bool is_whole = false;  // rather than ending inside an entry
};

// Each step has an entry of 8 words, the sixth of which is where its metadata ends.
IndexExtent extent_of_bp4(std::string_view entries) {
  constexpr size_t kEntrySize = 64;
  IndexExtent extent;
  for (; entries.size() >= kEntrySize; entries.remove_prefix(kEntrySize)) {
    extent.metadata_end = load<uint64_t>(entries.data() + 40);
  }
  extent.is_whole = entries.empty();
  return extent;
}

// An entry is a letter, a size and a body. A step's starts with its metadata's place and size.
IndexExtent extent_of_bp5(std::string_view entries) {
  constexpr size_t kBodyAt = 9;
  IndexExtent extent;
  while (entries.size() >= kBodyAt) {
    const auto size = load<uint64_t>(entries.data() + 1);
    if (size > entries.size() - kBodyAt) break;
    if (const char* body = entries.data() + kBodyAt; entries.front() == 's' && size >= 16) {
      extent.metadata_end = load<uint64_t>(body) + load<uint64_t>(body + 8);
    }
    entries.remove_prefix(kBodyAt + size);
  }
  extent.is_whole = entries.empty();
  return extent;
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
  require(index.size() > kIndexHeaderSize, "its md.idx lists no step");
  version = static_cast<unsigned char>(index[kVersionAt]);
  require(index.starts_with("ADIOS-BP v") && (version == 4 || version == 5),
          "its md.idx is not that of BP4 or BP5");
  is_closed = index[version == 4 ? 38 : 39] != 1;
  // ADIOS2 is left to judge another byte order, or a minor version of BP5 other than 2.
  if (index[kBigEndianAt] != 0 || (version == 5 && index[kVersionAt + 1] != 2)) return;

  const std::string_view entries = std::string_view(index).substr(kIndexHeaderSize);
  const IndexExtent extent = version == 4 ? extent_of_bp4(entries) : extent_of_bp5(entries);
  require(extent.is_whole || !is_closed, "its md.idx is cut short");
  require(extent.metadata_end <= metadata_size(), "its md.0 is cut short");
  if (version == 4) return;
  require(has_file(path, "mmd.0") && has_whole_formats(contents_of(path + "/mmd.0")),
          "its mmd.0 is missing or cut short");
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
