// Little-endian numbers, varints and length-prefixed strings, written and safely read back.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base/error.h"

namespace riffle {

static_assert(std::endian::native == std::endian::little, "Riffle needs a little-endian machine");

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;
using Buffer = std::vector<uint8_t>;

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;
constexpr size_t kMaxVarintSize = 10;

constexpr uint64_t divide_up(uint64_t a, uint64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

// Records are packed, so their values are unaligned.
template <typename T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

template <typename T>
Bytes bytes_of(std::span<T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

template <typename T>
MutableBytes mutable_bytes_of(std::span<T> values) {
  return {reinterpret_cast<uint8_t*>(values.data()), values.size_bytes()};
}

// Views suitably aligned memory as an array.
template <typename T, typename Byte>
std::span<T> array_of(std::span<Byte> memory) {
  return {reinterpret_cast<T*>(memory.data()), memory.size() / sizeof(T)};
}

inline uint8_t* put_varint(uint8_t* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<uint8_t>(value | 0x80);
  *out++ = static_cast<uint8_t>(value);
  return out;
}

class ByteWriter {
 public:
  void raw(Bytes bytes);
  void varint(uint64_t value);
  template <typename T>
  void fixed(T value) {
    raw(bytes_of(std::span<const T>(&value, 1)));
  }
  void blob(Bytes bytes) {
    varint(bytes.size());
    raw(bytes);
  }
  void text(std::string_view text) { blob(bytes_of(text)); }

  Bytes bytes() const { return buffer_; }
  Buffer take() { return std::move(buffer_); }
  void clear() { buffer_.clear(); }

 private:
  Buffer buffer_;
};

// Fails with RIFFLE_DAMAGED. Whoever knows the file and offset adds them to the message.
[[noreturn]] void malformed(const char* why);

inline void expect(bool holds, const char* otherwise) {
  if (!holds) malformed(otherwise);
}

// Trusts nothing: every read is checked against the bytes that remain.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  Bytes rest() const { return rest_; }

  Bytes raw(uint64_t size) {
    expect(size <= rest_.size(), "a length runs past the end");
    const Bytes bytes = rest_.first(size);
    rest_ = rest_.subspan(size);
    return bytes;
  }

  template <typename T>
  T fixed() {
    return load<T>(raw(sizeof(T)).data());
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed<uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    malformed("a number is too long");
  }

  uint64_t varint_up_to(uint64_t most) {
    const uint64_t value = varint();
    expect(value <= most, "a number is out of range");
    return value;
  }

  uint32_t varint32() {
    return static_cast<uint32_t>(varint_up_to(std::numeric_limits<uint32_t>::max()));
  }

  // The length of a list whose items take at least item_size bytes each, so it is safe to allocate.
  size_t count(size_t item_size) { return varint_up_to(rest_.size() / item_size); }

  Bytes blob() { return raw(varint()); }
  std::string_view text() {
    const Bytes bytes = blob();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

 private:
  Bytes rest_;
};

}  // namespace riffle
