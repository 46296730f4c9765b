#include "formats/block/packed_words.h"

#include <algorithm>

namespace riffle {
namespace {

constexpr uint32_t kFloatBias = 127;
constexpr unsigned kFloatFraction = 23;

// The inverse of WordPacker::try_fixed_point. Integers below 2^24 become floats exactly, so no
// floating-point exception is raised, and the rounding mode does not matter.
void from_fixed_point(uint32_t* words, size_t count, unsigned fraction, uint32_t top_exponent) {
  const uint32_t scale = (top_exponent - kFloatBias - fraction) << fraction;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t sign = words[i] & kWordSign;
    const auto magnitude = static_cast<int32_t>((sign != 0 ? -words[i] : words[i]) & 0xffffff);
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude));
    words[i] = magnitude == 0 ? 0 : ((bits >> (kFloatFraction - fraction)) + scale) | sign;
  }
}

}  // namespace

WordCode WordPacker::code_for(const uint32_t* words, bool is_signed, bool is_float) const {
  const uint32_t keep = is_float ? ~kWordSign : ~uint32_t{0};
  const uint32_t flip = is_signed ? kWordSign : 0;
  const WordRange range = kernels_.range(words, count_, keep, flip);
  const bool both_signs = (range.varying & ~keep) != 0;
  const auto shift = static_cast<uint8_t>(std::countr_zero(range.varying & keep) % 32);
  const auto width = static_cast<unsigned>(std::bit_width((range.greatest - range.least) >> shift));
  return {(range.least ^ flip) | (both_signs ? 0 : words[0] & ~keep),
          static_cast<uint8_t>(width + (both_signs ? 1 : 0)), shift, both_signs};
}

void WordPacker::consider(const Choice& choice) {
  if (size_of(choice) < size_of(best_)) best_ = choice;
}

void WordPacker::try_table(const uint32_t* words) {
  uint32_t* places = spare();
  Choice choice{WordMode::table, {}, places};
  choice.extra_count = kernels_.tabulate(words, count_, choice.extras.data(), places);
  if (choice.extra_count == 0) return;
  choice.code.width = static_cast<uint8_t>(std::bit_width(choice.extra_count - 1));
  consider(choice);
}

void WordPacker::try_deltas(const uint32_t* words) {
  uint32_t* __restrict deltas = spare();
  for (size_t i = 1, end = count_; i < end; ++i) deltas[i] = words[i] - words[i - 1];
  // The first has nothing before it, and may as well be one that widens nothing.
  deltas[0] = deltas[1];
  consider({WordMode::delta, code_for(deltas, true, false), deltas, {words[0] - deltas[0]}, 1});
}

// Each float becomes the integer that its significand would be at the greatest exponent.
void WordPacker::try_fixed_point(const uint32_t* words, unsigned fraction) {
  const uint32_t top_exponent = kernels_.range(words, count_, ~kWordSign, 0).greatest >> fraction;
  const uint32_t leading_one = uint32_t{1} << fraction;
  uint32_t* integers = spare();
  for (size_t i = 0; i < count_; ++i) {
    const uint32_t below = top_exponent - ((words[i] & ~kWordSign) >> fraction);
    const uint32_t significand = words[i] % leading_one + leading_one;
    if (words[i] == 0) {
      integers[i] = 0;
    } else if (below > static_cast<uint32_t>(std::countr_zero(significand))) {
      return;
    } else {
      integers[i] = words[i] >= kWordSign ? -(significand >> below) : significand >> below;
    }
  }
  consider({WordMode::fixed, code_for(integers, true, false), integers, {top_exponent}, 1});
}

void WordPacker::choose(const uint32_t* words, size_t count, riffle_type type, WordHint hint) {
  count_ = count;
  const WordCode code = code_for(words, hint.is_signed, hint.is_float);
  best_ = {code.signed_magnitude ? WordMode::magnitude : WordMode::offset, code, words};
  if (code.width <= 1) return;
  if (hint.is_sorted) try_deltas(words);
  if (hint.is_fixed_point) try_fixed_point(words, fraction_bits(type));
  if (count >= 2 * kOctet) try_table(words);
}

void WordPacker::write_header(uint8_t* out) const {
  out[0] = best_.code.width;
  out[1] = static_cast<uint8_t>(static_cast<unsigned>(best_.mode) << 5 | best_.code.shift);
  store(out + 2,
        best_.mode == WordMode::table ? static_cast<uint32_t>(best_.extra_count) : best_.code.base);
}

size_t WordPacker::pack(uint8_t* stream, size_t bit) const {
  if (best_.code.width > 0) kernels_.pack(best_.words, count_, best_.code, stream, bit);
  return bit + best_.code.width * count_ / kOctet;
}

void PackedWords::restore(const WordKernels& kernels, WordMode mode, Bytes extras, riffle_type type,
                          size_t count, uint32_t* out) {
  std::array<uint32_t, kOctet> own{};
  std::memcpy(own.data(), extras.data(), extras.size());
  if (mode == WordMode::delta) {
    uint32_t word = own[0];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) out[i] = word += out[i];
  } else if (mode == WordMode::table) {
    kernels.look_up(own.data(), out, count);
  } else {
    from_fixed_point(out, count, fraction_bits(type), own[0]);
  }
}

}  // namespace riffle
