#include "formats/base/bytes.h"

namespace riffle {

void ByteWriter::raw(Bytes bytes) { buffer_.insert(buffer_.end(), bytes.begin(), bytes.end()); }

void ByteWriter::varint(uint64_t value) {
  std::array<uint8_t, kMaxVarintSize> digits;
  raw({digits.data(), put_varint(digits.data(), value)});
}

void malformed(const char* why) { throw Error(RIFFLE_DAMAGED, why); }

}  // namespace riffle
