// The LAMMPS reader. The first byte chooses how much of a sound dump precedes the rest, so that
// fuzzing reaches the rows without a corpus.
#include <array>

#include "tests/fuzz/input_harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr std::array<std::string_view, 6> kParts{
      "ITEM: UNITS\nmetal\nITEM: TIME\n0.5\nITEM: TIMESTEP\n",
      "10\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS",
      " xy xz yz pp pp pp\n0 1 0\n0 1 0\n0 1 0\nITEM: ATOMS ",
      "id element x\n",
      "1 Cu 0.5\n2 Fe 1e-3\n",
      "ITEM: TIMESTEP\n20\nITEM: NUMBER OF ATOMS\n1\nITEM: ATOMS "};
  if (size == 0) return 0;
  std::string text;
  for (size_t i = 0; i < data[0] % (kParts.size() + 1); ++i) text += kParts[i];
  text.append(reinterpret_cast<const char*>(data) + 1, size - 1);
  riffle::importing::read_as_input(text);
  return 0;
}
