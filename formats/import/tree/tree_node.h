// A group or dataset of a file that is being read, in HDF5 or ADIOS2. Failures become Errors that
// name it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/import/common/input_schema.h"
#include "formats/import/common/share.h"

namespace riffle::importing {

inline constexpr size_t kLargestAttribute = size_t{64} << 10;

class TreeNode {
 public:
  // One node in its library's terms. Paths start at the root, as in "/data/0".
  class Backend {
   public:
    virtual ~Backend() = default;

    virtual bool exists(const std::string& path) const = 0;
    virtual std::shared_ptr<const Backend> open(const std::string& path) const = 0;
    virtual std::vector<std::string> children() const = 0;
    virtual bool is_dataset() const = 0;
    virtual std::vector<std::string> attribute_names() const = 0;
    virtual std::optional<Attribute> attribute(const std::string& name) const = 0;
    virtual std::vector<uint64_t> shape() const = 0;
    virtual riffle_type value_type() const = 0;
    virtual void read(Interval rows, size_t column, riffle_type as, void* to) const = 0;
    virtual void expect_rows(Interval /*rows*/) const {}
  };

  // A file stays open for as long as any of its nodes.
  TreeNode(std::shared_ptr<const Backend> backend, std::string file, std::string path = "/")
      : backend_(std::move(backend)), file_(std::move(file)), path_(std::move(path)) {}

  TreeNode root() const { return at("/"); }
  const std::string& file() const { return file_; }
  const std::string& path() const { return path_; }
  std::string where() const { return file_ + ":" + path_; }

  // A path may have several parts, and is taken from this group even if it starts with '/'.
  bool has(const std::string& path) const { return backend_->exists(path_of(path)); }
  TreeNode child(const std::string& path) const { return at(path_of(path)); }
  std::vector<std::string> children() const { return backend_->children(); }  // by name
  bool is_dataset() const { return backend_->is_dataset(); }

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
  std::vector<uint64_t> shape() const { return backend_->shape(); }
  // 0 unless it holds numbers, or fixed-size text or bytes.
  riffle_type value_type() const { return backend_->value_type(); }
  // `column` counts only if there are two dimensions.
  void read(Interval rows, size_t column, riffle_type as, void* to) const {
    backend_->read(rows, column, as, to);
  }
  // Says that these rows of the file's datasets will be read in order, so it may read ahead.
  void expect_rows(Interval rows) const { backend_->expect_rows(rows); }

 private:
  std::string path_of(const std::string& relative) const;
  TreeNode at(std::string path) const;

  std::shared_ptr<const Backend> backend_;
  std::string file_;
  std::string path_;
};

}  // namespace riffle::importing
