// Named texts and arrays of numbers, in name order: attributes, and facts about a step or query.
#pragma once

#include <string>
#include <vector>

#include "formats/base/bytes.h"
#include "formats/schema/key_order.h"

namespace riffle {

struct Value {
  std::string name;
  riffle_type type = 0;  // numeric, or RIFFLE_TEXT
  size_t count = 0;
  std::vector<uint64_t> storage;  // aligned for any type, and followed by a NUL

  Bytes bytes() const { return bytes_of(std::span(storage)).first(count * type_size(type)); }
};

class Values {
 public:
  // Each setter replaces an earlier value of the same name.
  void set(std::string_view name, riffle_type type, const void* data, size_t count);
  void set_text(std::string_view name, std::string_view text) {
    set(name, RIFFLE_TEXT, text.data(), text.size());
  }
  template <typename T>
  void set_number(std::string_view name, T number) {
    set(name, type_of<T>(), &number, 1);
  }
  template <typename T>
  void set_array(std::string_view name, const std::vector<T>& numbers) {
    set(name, type_of<T>(), numbers.data(), numbers.size());
  }
  // Stores the values of `type` that the keys stand for.
  void set_keys(std::string_view name, riffle_type type, std::span<const Key> keys);
  void set_all(const Values& other);

  // As set, for a user's attribute: checks it against the rules and limits.
  void set_attribute(std::string_view name, riffle_type type, const void* data, size_t count);

  const std::vector<Value>& all() const { return values_; }
  const Value* find(std::string_view name) const;

  void encode(ByteWriter& out) const;
  static Values decode(ByteReader& in);

 private:
  size_t position(std::string_view name) const;

  std::vector<Value> values_;
  size_t size_ = 0;  // of all names and data
};

}  // namespace riffle
