// A group or dataset of an HDF5 file that is being read. Failures become Errors that name it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/hdf5/hdf5_access.h"
#include "formats/import/common/input_schema.h"
#include "formats/import/common/share.h"

namespace riffle::importing {

class Hdf5Node {
 public:
  // The root group. A file stays open for as long as any of its nodes, and is not locked.
  static Hdf5Node open_file(const std::string& file);

  Hdf5Node root() const;
  const std::string& file() const { return file_; }
  const std::string& path() const { return path_; }
  std::string where() const { return file_ + ":" + path_; }

  // A path may have several parts, and is taken from this group even if it starts with '/'.
  bool has(const std::string& path) const;
  Hdf5Node child(const std::string& path) const;
  std::vector<std::string> children() const;  // by name
  bool is_dataset() const;

  // Texts and numbers that fit a Riffle attribute. The texts of an array are joined by spaces.
  std::vector<Attribute> attributes() const;
  std::optional<Attribute> attribute(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;

  template <typename T>
  std::vector<T> numbers(const std::string& name) const {
    std::vector<T> values;
    const auto found = attribute(name);
    if (!found) return values;
    if (!is_numeric(found->type)) {
      fail(RIFFLE_DAMAGED, "attribute '", name, "' of ", where(), " is not a number");
    }
    visit_numeric(found->type, [&]<typename Stored>(Stored) {
      for (size_t at = 0; at < found->bytes.size(); at += sizeof(Stored)) {
        values.push_back(static_cast<T>(load<Stored>(&found->bytes[at])));
      }
    });
    return values;
  }

  // A scalar, or the first element of an array.
  template <typename T = double>
  std::optional<T> number(const std::string& name) const {
    const std::vector<T> values = numbers<T>(name);
    return values.empty() ? std::nullopt : std::optional(values.front());
  }

  // For a dataset. One without a dataspace has the shape {0}.
  std::vector<uint64_t> shape() const;
  riffle_type value_type() const;  // 0 unless it holds numbers, or fixed-size text or bytes
  // `column` counts only if there are two dimensions.
  void read(Interval rows, size_t column, riffle_type as, void* to) const;

 private:
  Hdf5Node(Hdf5Id id, std::string file, std::string path)
      : id_(std::move(id)), file_(std::move(file)), path_(std::move(path)) {}
  int64_t checked(int64_t result) const;

  Hdf5Id id_;
  std::string file_;
  std::string path_;
};

}  // namespace riffle::importing
