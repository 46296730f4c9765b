// What a catalog, a manifest or a run's description holds beyond its fixed fields. Parts have
// names, so a later Riffle can add some without a new format version.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/base/bytes.h"

namespace riffle {

// What a reader does with a part whose name it does not know.
enum class Need : uint8_t {
  optional = 0,  // passes over it
  required = 1,  // refuses the file
};

class NamedParts {
 public:
  bool empty() const { return parts_.empty(); }
  void add(std::string_view name, Need need, Bytes data = {});
  // The data is these varints.
  void add_numbers(std::string_view name, Need need, std::initializer_list<uint64_t> numbers);
  // Removes a part that the caller understands, and returns its data.
  std::optional<Buffer> take(std::string_view name);
  // Call it once the known parts are taken. Fails with RIFFLE_NEWER_FORMAT if a required one is
  // left.
  void expect_none_required() const;

  void encode(ByteWriter& out) const;
  // Format 1 ends where the parts would begin, and so has none.
  static NamedParts decode(ByteReader& in);

 private:
  struct Part {
    std::string name;
    Need need;
    Buffer data;
  };
  std::vector<Part> parts_;
};

}  // namespace riffle
