// The loops that pack, unpack and test arrays of 32-bit words. Like the other vector kernels, they
// are compiled once for each instruction set. Counts of words are multiples of kOctet.
//
// Packed words form a stream of eight parallel bit strings, lowest bit first. Word i of an array
// goes to string i % 8, and the strings take turns every 32 bits, so that one vector instruction
// serves all eight.
#pragma once

#include <cstddef>
#include <cstdint>

namespace riffle {

constexpr size_t kOctet = 8;
constexpr uint32_t kWordSign = 0x80000000;

// A word is base + (number << shift), modulo 2^32. If `signed_magnitude` is set, the number's
// lowest bit is first taken off, and becomes the word's highest.
struct WordCode {
  uint32_t base;
  uint8_t width;  // of the numbers: 0 to 32
  uint8_t shift;
  bool signed_magnitude;
};

struct WordRange {
  uint32_t least;
  uint32_t greatest;
  uint32_t varying;  // the bits in which the words themselves differ
};

struct WordKernels {
  // Takes eight adjacent words from each row: word j of row i goes to out[j * stride + i].
  void (*transpose)(const uint8_t* rows, size_t row_size, size_t count, uint32_t* out,
                    size_t stride);

  // Of (word & keep) ^ flip.
  WordRange (*range)(const uint32_t* words, size_t count, uint32_t keep, uint32_t flip);

  // If the words have at most eight values, lists them in `table`, gives each word's place in it,
  // and returns their number; otherwise 0. There are at least 16 words.
  size_t (*tabulate)(const uint32_t* words, size_t count, uint32_t* table, uint32_t* places);
  // Replaces each place with its entry in a table of eight.
  void (*look_up)(const uint32_t* table, uint32_t* places, size_t count);

  // Each string is `bit` bits long so far, and has zeros up to the next multiple of 32 above that.
  // The same holds afterwards. The width is not 0.
  void (*pack)(const uint32_t* words, size_t count, WordCode code, uint8_t* stream, size_t bit);
  // Reads only the turns of the stream that hold these words. `out` may have any alignment.
  void (*unpack)(const uint8_t* stream, size_t bit, size_t count, WordCode code, void* out);

  // Sets mask[i] to whether (key - low) modulo 2^32 is at most `width`, for any count. The key of a
  // float is its magnitude with its sign, and that of an integer the word itself.
  void (*test_range)(const void* words, size_t count, bool are_floats, uint32_t low, uint32_t width,
                     uint8_t* mask);
};

extern const WordKernels kBaselineWordKernels;
#if defined(__x86_64__)
extern const WordKernels kAvx2WordKernels;
extern const WordKernels kAvx512WordKernels;
#endif

}  // namespace riffle
