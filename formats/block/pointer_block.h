// A block of a pointer run or an ID run: sorted keys, each with a tag, and the run's table that
// says what the tags point to.
#pragma once

#include <vector>

#include "formats/block/bit_packing.h"

namespace riffle {

constexpr size_t kPointerBlockRows = 1024;

constexpr size_t most_pointer_block_size(size_t count) {
  return 2 + count * sizeof(uint32_t) + most_sorted_size(count);
}

// Every tag fits tag_width bits, at most 32. Returns the payload's size.
size_t encode_pointer_block(std::span<const Key> keys, std::span<const uint64_t> tags,
                            unsigned tag_width, uint8_t* out);

// Views a payload of `count` entries. Keys and tags decode apart, as most queries need only one.
class PointerBlock {
 public:
  PointerBlock(Bytes payload, size_t count);

  size_t size() const { return count_; }
  // Each fills size() numbers.
  void keys(Key* out) const;
  void tags(uint64_t* out) const;
  uint32_t tag(size_t entry) const;

 private:
  size_t count_;
  unsigned tag_width_;
  Bytes tags_;
  Bytes keys_;
};

// In a pointer run, `number` is a run's position in that log's footer; in an ID run or a further
// index, the number of a block of records in that log.
struct Target {
  uint32_t log = 0;
  uint32_t number = 0;

  auto operator<=>(const Target&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Tags count through stretches of consecutive targets. Several tags may have the same target.
class TargetTable {
 public:
  static constexpr size_t kStretchMemory = 12;

  // Adds `count` consecutive targets, and returns the tag of the first.
  uint32_t add(Target first, uint32_t count);
  void reserve(size_t stretches) { stretches_.reserve(stretches); }
  void clear();

  uint32_t tag_count() const { return tag_count_; }
  size_t stretch_count() const { return stretches_.size(); }
  // Fails with RIFFLE_DAMAGED for a tag that the table lacks.
  Target resolve(uint64_t tag) const;

  Buffer encode() const;
  // The logs are not checked against the manifest.
  static TargetTable decode(Bytes payload);

 private:
  struct Stretch {
    uint32_t first_tag;
    Target first;
  };
  static_assert(sizeof(Stretch) == kStretchMemory);

  std::vector<Stretch> stretches_;
  uint32_t tag_count_ = 0;
};

}  // namespace riffle
