// The VPIC reader. The first byte chooses the byte order and how much of a sound header precedes
// the rest, so that fuzzing reaches the records without a corpus.
#include <algorithm>
#include <array>

#include "tests/fuzz/input_harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // From the version to the count of particles, with 0 for each float.
  constexpr std::array<int32_t, 23> kHeader{0, 3, 7, 4, 4, 4, 0, 0, 0,  0, 0, 0,
                                            0, 0, 0, 0, 0, 1, 0, 0, 32, 1, 1};
  if (size == 0) return 0;
  std::string bytes = "\x08\x02\x04\x04\x08";
  const auto put = [&bytes, big_endian = data[0] % 2 == 1](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    if (big_endian) std::reverse(bytes.end() - sizeof(value), bytes.end());
  };
  put(uint16_t{0xcafe});
  put(0xdeadbeef);
  put(1.0F);
  put(1.0);
  std::for_each_n(kHeader.begin(), std::min<size_t>(data[0] / 8, kHeader.size()), put);
  bytes.append(reinterpret_cast<const char*>(data) + 1, size - 1);
  riffle::importing::read_as_input(bytes);
  return 0;
}
