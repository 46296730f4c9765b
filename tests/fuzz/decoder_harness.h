// For the fuzzers of Riffle's own formats, whose input stands for bytes that passed their checksum.
#pragma once

#include <cstdlib>

#include "formats/base/bytes.h"

namespace riffle {

inline void insist(bool holds) {
  if (!holds) std::abort();
}

// Whether `decode` accepts its input. It may refuse it only as damaged or too new.
template <typename Decode>
bool accepted(Decode decode) {
  try {
    decode();
    return true;
  } catch (const Error& error) {
    insist(error.status() == RIFFLE_DAMAGED || error.status() == RIFFLE_NEWER_FORMAT);
    return false;
  }
}

// Whatever decodes must encode to bytes that decode to the same again.
template <typename Decode>
void check_round_trip(Bytes bytes, Decode decode) {
  Buffer encoded;
  if (!accepted([&] { encoded = decode(bytes).encode(); })) return;
  insist(decode(encoded).encode() == encoded);
}

}  // namespace riffle
