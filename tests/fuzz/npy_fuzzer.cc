// The .npy reader. The first byte chooses the version and how much of a sound header precedes the
// rest, which continues the header up to its first line feed and then gives the rows.
#include <algorithm>
#include <array>

#include "tests/fuzz/input_harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr std::array<std::string_view, 5> kParts{"{'fortran_order': True, ",
                                                   "'shape': (2,), 'descr': ", "[('step', '|i1'), ",
                                                   "('x', '>f4', (2,)), ", "]}\n"};
  if (size == 0) return 0;
  std::string text;
  for (size_t i = 0; i < data[0] / 3 % (kParts.size() + 1); ++i) text += kParts[i];
  text.append(reinterpret_cast<const char*>(data) + 1, size - 1);

  const char version = static_cast<char>(1 + data[0] % 3);
  const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
  const std::string_view length_bytes(reinterpret_cast<const char*>(&length), version == 1 ? 2 : 4);
  riffle::importing::read_as_input(riffle::concat("\x93NUMPY", version, '\0', length_bytes, text));
  return 0;
}
