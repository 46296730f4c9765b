#include "formats/import/hdf5/hdf5_node.h"

#include <algorithm>
#include <array>

namespace riffle::importing {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>, "Riffle needs HDF5 1.10 or later");

constexpr size_t kLargestAttribute = size_t{64} << 10;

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

std::vector<std::string> split_path(const std::string& path) {
  std::vector<std::string> parts;
  for (size_t at = 0; at < path.size();) {
    const size_t end = std::min(path.find('/', at), path.size());
    std::string part = path.substr(at, end - at);
    if (!part.empty() && part != ".") parts.push_back(std::move(part));
    at = end + 1;
  }
  return parts;
}

}  // namespace

Hdf5Node Hdf5Node::open_file(const std::string& file) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or HDF5 prints its stack
  const Hdf5Id access(create_lockless_access());
  const Hdf5Id opened(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
  Hdf5Id root(opened < 0 ? -1 : H5Oopen(opened, "/", H5P_DEFAULT));
  if (root < 0) fail(RIFFLE_DAMAGED, "cannot open ", file, " as HDF5: ", last_cause());
  return {std::move(root), file, "/"};
}

Hdf5Node Hdf5Node::root() const {
  return {Hdf5Id(checked(H5Oopen(id_, "/", H5P_DEFAULT))), file_, "/"};
}

int64_t Hdf5Node::checked(int64_t result) const {
  if (result < 0) fail(RIFFLE_DAMAGED, "cannot read ", where(), ": ", last_cause());
  return result;
}

bool Hdf5Node::has(const std::string& path) const {
  // HDF5 answers only for the last part of a path.
  std::string so_far = ".";
  for (const std::string& part : split_path(path)) {
    so_far += "/" + part;
    if (checked(H5Lexists(id_, so_far.c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

Hdf5Node Hdf5Node::child(const std::string& path) const {
  std::string full = path_;
  for (const std::string& part : split_path(path)) full += full == "/" ? part : "/" + part;
  Hdf5Node node(Hdf5Id(H5Oopen(id_, full.c_str(), H5P_DEFAULT)), file_, full);
  node.checked(node.id_);
  return node;
}

std::vector<std::string> Hdf5Node::children() const {
  std::vector<std::string> names;
  if (is_dataset()) return names;
  checked(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5L_info_t>, &names));
  return names;
}

bool Hdf5Node::is_dataset() const { return H5Iget_type(id_) == H5I_DATASET; }

std::vector<Attribute> Hdf5Node::attributes() const {
  std::vector<std::string> names;
  checked(H5Aiterate2(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5A_info_t>, &names));
  std::vector<Attribute> all;
  for (const std::string& name : names) {
    const bool is_name =
        name.size() <= RIFFLE_MAX_NAME_LENGTH &&
        std::ranges::none_of(name, [](unsigned char c) { return c < 0x20 || c == 0x7f; });
    auto found = is_name ? attribute(name) : std::nullopt;
    if (found) all.push_back(std::move(*found));
  }
  return all;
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
  return text.size() <= kLargestAttribute ? std::optional(text_attribute(name, text))
                                          : std::nullopt;
}

std::optional<std::string> Hdf5Node::text(const std::string& name) const {
  const auto found = attribute(name);
  return found && found->type == RIFFLE_TEXT ? std::optional(found->bytes) : std::nullopt;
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

}  // namespace riffle::importing
