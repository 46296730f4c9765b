#include "formats/schema/values.h"

#include <algorithm>

#include "formats/schema/schema.h"

namespace riffle {
namespace {

bool is_value_type(riffle_type type) { return is_numeric(type) || type == RIFFLE_TEXT; }

size_t size_of(const Value* value) {
  return value == nullptr ? 0 : value->name.size() + value->bytes().size();
}

}  // namespace

size_t Values::position(std::string_view name) const {
  const auto before = [name](const Value& value) { return value.name < name; };
  return std::partition_point(values_.begin(), values_.end(), before) - values_.begin();
}

const Value* Values::find(std::string_view name) const {
  const size_t at = position(name);
  return at < values_.size() && values_[at].name == name ? &values_[at] : nullptr;
}

void Values::set(std::string_view name, riffle_type type, const void* data, size_t count) {
  const size_t size = count * type_size(type);
  Value value{std::string(name), type, count, std::vector<uint64_t>(size / sizeof(uint64_t) + 1)};
  if (size > 0) std::memcpy(value.storage.data(), data, size);

  const Value* old = find(name);
  const size_t new_size = size_ - size_of(old) + size_of(&value);
  const auto at = values_.begin() + static_cast<ptrdiff_t>(position(name));
  if (old != nullptr) {
    *at = std::move(value);
  } else {
    values_.insert(at, std::move(value));
  }
  size_ = new_size;
}

void Values::set_keys(std::string_view name, riffle_type type, std::span<const Key> keys) {
  const size_t size = type_size(type);
  Buffer data(keys.size() * size);
  for (size_t i = 0; i < keys.size(); ++i) store_key(type, keys[i], &data[i * size]);
  set(name, type, data.data(), keys.size());
}

void Values::set_all(const Values& other) {
  for (const Value& value : other.values_) {
    set(value.name, value.type, value.storage.data(), value.count);
  }
}

void Values::set_attribute(std::string_view name, riffle_type type, const void* data,
                           size_t count) {
  check_name("the attribute name", name);
  if (!is_value_type(type)) {
    fail(RIFFLE_INVALID_ARGUMENT, "attribute '", name, "' is neither text nor numbers");
  }
  if (data == nullptr && count > 0) {
    fail(RIFFLE_INVALID_ARGUMENT, "the data of attribute '", name, "' is NULL");
  }
  const size_t others = size_ - size_of(find(name));
  if (count > RIFFLE_MAX_ATTRIBUTE_BYTES ||
      others + name.size() + count * type_size(type) > RIFFLE_MAX_ATTRIBUTE_BYTES) {
    fail(RIFFLE_INVALID_ARGUMENT, "attribute '", name,
         "' takes the attributes past their limit of ", RIFFLE_MAX_ATTRIBUTE_BYTES, " bytes");
  }
  set(name, type, data, count);
}

void Values::encode(ByteWriter& out) const {
  out.varint(values_.size());
  for (const Value& value : values_) {
    out.text(value.name);
    out.varint(static_cast<uint64_t>(value.type));
    out.blob(value.bytes());
  }
}

Values Values::decode(ByteReader& in) {
  Values values;
  for (size_t left = in.count(3); left > 0; --left) {
    const std::string_view name = in.text();
    const auto type = static_cast<riffle_type>(in.varint32());
    const Bytes data = in.blob();
    expect(is_value_type(type) && data.size() % type_size(type) == 0, "a value has a wrong type");
    expect(values.values_.empty() || values.values_.back().name < name, "values are out of order");
    values.set(name, type, data.data(), data.size() / type_size(type));
  }
  return values;
}

}  // namespace riffle
