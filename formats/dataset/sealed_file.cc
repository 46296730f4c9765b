#include "formats/dataset/sealed_file.h"

#include <algorithm>

#include "formats/base/checksum.h"

namespace riffle {

Buffer seal(std::string_view magic, uint32_t version, Bytes body) {
  ByteWriter out;
  out.raw(bytes_of(magic));
  out.fixed(version);
  out.raw(body);
  out.fixed(hash_bytes(out.bytes()));
  return out.take();
}

Unsealed unseal(std::string_view magic, Bytes file) {
  expect(file.size() >= magic.size() + sizeof(kFormatVersion) + kChecksumSize, "it is cut off");
  const Bytes covered = file.first(file.size() - kChecksumSize);
  ByteReader in(covered);
  expect(std::ranges::equal(in.raw(magic.size()), bytes_of(magic)), "it is another kind of file");
  const auto version = in.fixed<uint32_t>();
  const bool intact = hash_bytes(covered) == sealed_checksum(file);
  if (version > kFormatVersion) {
    fail(intact ? RIFFLE_NEWER_FORMAT : RIFFLE_DAMAGED, intact ? "" : "its checksum is wrong, and ",
         "it has format version ", version, ", newer than the ", kFormatVersion,
         " that this Riffle reads; upgrade Riffle");
  }
  expect(intact && version > 0, "its checksum is wrong");
  return {version, in.rest()};
}

}  // namespace riffle
