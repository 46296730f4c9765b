// Options as the user gave them, and their reading as typed values.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "formats/base/bytes.h"

namespace riffle {

// Names and choices match in any case, and blanks around values do not count. Each getter returns
// `fallback` for an option that is not set, and fails with a message that names a wrong one.
class Options {
 public:
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);

  // Fails, with a suggestion, if an option has none of these names.
  void allow_only(std::initializer_list<std::string_view> names) const;

  std::optional<std::string_view> text(std::string_view name) const;
  // The position of the value among the choices; the first is the default.
  size_t choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  bool flag(std::string_view name) const;
  int64_t integer(std::string_view name, int64_t fallback, int64_t least, int64_t most) const;
  // Bytes, such as "4096", "64MiB", "64M" (the same) or "1.5GB" (powers of ten).
  uint64_t size(std::string_view name, uint64_t fallback, uint64_t least) const;

  // Fails with "option NAME is 'VALUE'; EXPECTATION".
  [[noreturn]] void reject(std::string_view name, std::string_view expectation) const;

  void encode(ByteWriter& out) const;
  static Options decode(ByteReader& in);

 private:
  struct Option {
    std::string name;
    std::string value;
  };
  std::vector<Option> options_;
};

}  // namespace riffle
