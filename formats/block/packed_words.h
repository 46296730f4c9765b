// One 32-bit word of every record in a packed block: all of a narrow field, or half of a wide one.
// It has a header, its numbers in the block's stream, and perhaps some extra words.
#pragma once

#include <array>
#include <utility>

#include "formats/base/bytes.h"
#include "formats/base/vector_kernels.h"
#include "formats/schema/field_type.h"

namespace riffle {

constexpr size_t kMostPackedRows = 1024;
constexpr size_t kWordHeaderSize = 6;

enum class WordMode : uint8_t {
  offset = 0,     // from the least word; constant if the width is 0
  magnitude = 1,  // the same for a float's magnitude, with its sign apart
  delta = 2,      // the same for each word's distance from the one before
  table = 3,      // a place among up to eight values
  fixed = 4,      // floats that are whole multiples of one power of two, as those integers
};

// What is known of a word beforehand. It only saves trying modes that cannot pay.
struct WordHint {
  bool is_signed = false;
  bool is_float = false;  // the word has a float's sign and exponent
  bool is_sorted = false;
  bool is_fixed_point = false;
};

constexpr size_t words_of(riffle_type type) { return type_size(type) == 8 ? 2 : 1; }
// The bits below the exponent in a float's highest word.
constexpr unsigned fraction_bits(riffle_type type) { return type == RIFFLE_F64 ? 20 : 23; }
constexpr size_t whole_octets(size_t rows) { return divide_up(rows, kOctet) * kOctet; }
// The bytes of a stream whose strings have this many bits.
constexpr size_t stream_size(size_t bits) { return divide_up(bits, 32) * kOctet * 4; }

// Chooses the mode that packs some words best.
class WordPacker {
 public:
  explicit WordPacker(const WordKernels& kernels) : kernels_(kernels) {}

  // `count` is a multiple of kOctet. The words must stay as they are until they are packed.
  void choose(const uint32_t* words, size_t count, riffle_type type, WordHint hint);

  void write_header(uint8_t* out) const;
  // Returns the strings' new length; see WordKernels::pack.
  size_t pack(uint8_t* stream, size_t bit) const;
  Bytes extras() const { return bytes_of(std::span(best_.extras).first(best_.extra_count)); }
  // What the words take in the block.
  size_t size() const { return kWordHeaderSize + size_of(best_); }

 private:
  struct Choice {
    WordMode mode = WordMode::offset;
    WordCode code{};
    const uint32_t* words = nullptr;  // that the code applies to
    std::array<uint32_t, kOctet> extras{};
    size_t extra_count = 0;
  };

  size_t size_of(const Choice& choice) const {
    return choice.code.width * count_ / 8 + choice.extra_count * sizeof(uint32_t);
  }
  uint32_t* spare() { return spares_[best_.words == spares_[0].data() ? 1 : 0].data(); }
  void consider(const Choice& choice);
  WordCode code_for(const uint32_t* words, bool is_signed, bool is_float) const;
  void try_table(const uint32_t* words);
  void try_deltas(const uint32_t* words);
  void try_fixed_point(const uint32_t* words, unsigned fraction);

  const WordKernels& kernels_;
  size_t count_ = 0;
  Choice best_;
  // Words as other modes see them: the best choice's so far, and those being tried.
  alignas(64) std::array<std::array<uint32_t, kMostPackedRows>, 2> spares_;
};

// Views packed words.
class PackedWords {
 public:
  // `bit` and `extra` count what earlier words take of each string and of the extra words; they are
  // advanced past this one's. Fails with RIFFLE_DAMAGED for a header that makes no sense.
  PackedWords(const uint8_t* header, size_t rows, size_t& bit, size_t& extra);

  // Whether every word depends on those before it.
  bool is_sequential() const { return mode_ == WordMode::delta; }
  // Both `first` and `count` are multiples of kOctet, and `first` is 0 if the words are sequential.
  void unpack(const WordKernels& kernels, const uint8_t* stream, const uint8_t* extras,
              riffle_type type, size_t first, size_t count, uint32_t* out) const {
    // Stored a member at a time, the code would stall the call that loads it whole.
    static_assert(offsetof(WordCode, width) == 4 && offsetof(WordCode, signed_magnitude) == 6);
    const uint64_t rest = width_ | shift_ << 8 | (mode_ == WordMode::magnitude ? 1 << 16 : 0);
    const auto code = std::bit_cast<WordCode>(base_ | rest << 32);
    kernels.unpack(stream, bit_ + first / kOctet * width_, count, code, out);
    if (mode_ < WordMode::delta) return;
    restore(kernels, mode_, {extras + extra_ * sizeof(uint32_t), extra_count_ * sizeof(uint32_t)},
            type, count, out);
  }

 private:
  // Turns a mode's numbers back into words. It is static so that a view can stay in registers.
  static void restore(const WordKernels& kernels, WordMode mode, Bytes extras, riffle_type type,
                      size_t count, uint32_t* out);

  WordMode mode_;
  uint32_t base_;
  uint32_t width_;
  uint32_t shift_;
  uint32_t extra_count_;
  uint32_t bit_;
  uint32_t extra_;
};

inline PackedWords::PackedWords(const uint8_t* header, size_t rows, size_t& bit, size_t& extra)
    : mode_(static_cast<WordMode>(header[1] >> 5)),
      base_(load<uint32_t>(header + 2)),
      width_(header[0]),
      shift_(header[1] % 32),
      extra_count_(mode_ >= WordMode::delta ? 1 : 0),
      bit_(static_cast<uint32_t>(bit)),
      extra_(static_cast<uint32_t>(extra)) {
  if (mode_ == WordMode::table) extra_count_ = std::exchange(base_, 0);
  expect(width_ <= 32 && mode_ <= WordMode::fixed && extra_count_ <= kOctet,
         "a packed field has an impossible header");
  bit += width_ * divide_up(rows, kOctet);
  extra += extra_count_;
}

}  // namespace riffle
