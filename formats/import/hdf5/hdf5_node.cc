#include "formats/import/hdf5/hdf5_node.h"

#include <algorithm>
#include <array>

#include "formats/hdf5/hdf5_access.h"

namespace riffle::importing {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>, "Riffle needs HDF5 1.10 or later");

// The innermost entry of HDF5's error stack is the one that names the cause.
std::string last_cause() {
  std::string cause = "HDF5 gave no reason";
  const auto visit = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, visit, &cause);
  std::erase(cause, '\n');
  return cause;
}

template <typename Info>
herr_t collect_name(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

// 0 for a type that Riffle has no field for.
riffle_type field_type_of(hid_t type) {
  const size_t size = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_ENUM:
      return field_type_of(Hdf5Id(H5Tget_super(type)));
    case H5T_INTEGER:
      if (size > 8) return 0;
      return (H5Tget_sign(type) == H5T_SGN_NONE ? RIFFLE_U8 : RIFFLE_I8) + std::bit_width(size - 1);
    case H5T_FLOAT:
      return size <= 4 ? RIFFLE_F32 : RIFFLE_F64;
    case H5T_STRING:
    case H5T_OPAQUE:
      return H5Tis_variable_str(type) > 0 || size > RIFFLE_MAX_RECORD_SIZE ? 0 : RIFFLE_BYTES(size);
    default:
      return 0;
  }
}

class Hdf5Node final : public TreeNode::Backend {
 public:
  Hdf5Node(Hdf5Id id, std::string file, std::string path)
      : id_(std::move(id)), file_(std::move(file)), path_(std::move(path)) {
    checked(id_);
  }

  bool exists(const std::string& path) const override;
  std::shared_ptr<const Backend> open(const std::string& path) const override {
    return std::make_shared<Hdf5Node>(Hdf5Id(H5Oopen(id_, path.c_str(), H5P_DEFAULT)), file_, path);
  }
  std::vector<std::string> children() const override;
  bool is_dataset() const override;
  std::vector<std::string> attribute_names() const override;
  std::optional<Attribute> attribute(const std::string& name) const override;
  std::vector<uint64_t> shape() const override;
  riffle_type value_type() const override;
  void read(Interval rows, size_t column, riffle_type as, void* to) const override;

 private:
  std::string where() const { return file_ + ":" + path_; }
  int64_t checked(int64_t result) const;

  Hdf5Id id_;
  std::string file_;
  std::string path_;
};

int64_t Hdf5Node::checked(int64_t result) const {
  if (result < 0) fail(RIFFLE_DAMAGED, "cannot read ", where(), ": ", last_cause());
  return result;
}

bool Hdf5Node::exists(const std::string& path) const {
  // HDF5 answers only for the last part of a path.
  for (size_t end = 1; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    if (checked(H5Lexists(id_, path.substr(0, end).c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

std::vector<std::string> Hdf5Node::children() const {
  std::vector<std::string> names;
  if (is_dataset()) return names;
  checked(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5L_info_t>, &names));
  return names;
}

bool Hdf5Node::is_dataset() const { return H5Iget_type(id_) == H5I_DATASET; }

std::vector<std::string> Hdf5Node::attribute_names() const {
  std::vector<std::string> names;
  checked(H5Aiterate2(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5A_info_t>, &names));
  return names;
}

std::optional<Attribute> Hdf5Node::attribute(const std::string& name) const {
  if (checked(H5Aexists(id_, name.c_str())) == 0) return std::nullopt;
  const Hdf5Id handle(checked(H5Aopen(id_, name.c_str(), H5P_DEFAULT)));
  const Hdf5Id type(checked(H5Aget_type(handle)));
  const Hdf5Id space(checked(H5Aget_space(handle)));
  const size_t count = checked(H5Sget_simple_extent_npoints(space));
  const size_t size = H5Tget_size(type);
  if (count == 0 || size > kLargestAttribute / count) return std::nullopt;

  if (H5Tget_class(type) != H5T_STRING) {
    const riffle_type numeric = field_type_of(type);
    if (!is_numeric(numeric)) return std::nullopt;
    Attribute numbers{name, numeric, std::string(count * type_size(numeric), '\0')};
    checked(H5Aread(handle, hdf5_number_type(numeric), numbers.bytes.data()));
    return numbers;
  }

  std::string stored(count * size, '\0');
  checked(H5Aread(handle, type, stored.data()));
  const bool holds_pointers = H5Tis_variable_str(type) > 0;
  std::string text;
  for (size_t at = 0; at < stored.size(); at += size) {
    if (at > 0) text += ' ';
    if (!holds_pointers) {
      text.append(&stored[at], strnlen(&stored[at], size));
    } else if (char* allocated = load<char*>(&stored[at])) {
      text += allocated;
      H5free_memory(allocated);
    }
  }
  return text_attribute(name, text);
}

std::vector<uint64_t> Hdf5Node::shape() const {
  const Hdf5Id space(checked(H5Dget_space(id_)));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int64_t dimensions = checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.begin() + dimensions};
}

riffle_type Hdf5Node::value_type() const {
  return field_type_of(Hdf5Id(checked(H5Dget_type(id_))));
}

void Hdf5Node::read(Interval rows, size_t column, riffle_type as, void* to) const {
  const std::array<hsize_t, H5S_MAX_RANK> start{rows.begin, column}, sizes{rows.size(), 1};
  const hsize_t count = rows.size();
  const Hdf5Id file_space(checked(H5Dget_space(id_)));
  checked(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(),
                              nullptr));
  const Hdf5Id memory_space(checked(H5Screate_simple(1, &count, nullptr)));
  const Hdf5Id type(checked(is_numeric(as) ? H5Tcopy(hdf5_number_type(as)) : H5Dget_type(id_)));
  if (H5Tget_size(type) != type_size(as))
    fail(RIFFLE_DAMAGED, where(), " changed while being read");
  checked(H5Dread(id_, type, memory_space, file_space, H5P_DEFAULT, to));
}

}  // namespace

TreeNode open_hdf5(const std::string& file) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or HDF5 prints its stack
  const Hdf5Id access(create_lockless_access());
  const Hdf5Id opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
  Hdf5Id root(opened < 0 ? -1 : H5Oopen(opened, "/", H5P_DEFAULT));
  if (root < 0) fail(RIFFLE_DAMAGED, "cannot open ", file, " as HDF5: ", last_cause());
  return {std::make_shared<Hdf5Node>(std::move(root), file, "/"), file};
}

}  // namespace riffle::importing
