// Bit packing, pointer blocks, target tables, the envelope, and the vector kernels.
#include <numeric>
#include <random>

#include "formats/base/checksum.h"
#include "formats/base/strided.h"
#include "formats/block/pointer_block.h"
#include "formats/dataset/sealed_file.h"
#include "tests/formats/fails_with.h"
#include "tests/formats/runnable_kernels.h"

namespace riffle {
namespace {

Buffer random_bytes(size_t size) {
  std::mt19937 random(size);
  Buffer bytes(size);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
  return bytes;
}

TEST(BitPacking, PutsEachBitWhereTheFormatSays) {
  std::mt19937_64 random(2);
  for (unsigned width = 0; width <= 64; width = width == 56 ? 64 : width + 1) {
    for (const size_t count : {1, 7, 8, 9, 64, 77}) {
      std::vector<uint64_t> values(count);
      Buffer expected(packed_size(count, width));
      for (size_t i = 0; i < count; ++i) {
        values[i] = width == 0 ? 0 : random() >> (64 - width);
        for (size_t bit = 0; bit < width; ++bit) {
          expected[(i * width + bit) / 8] |= (values[i] >> bit & 1) << (i * width + bit) % 8;
        }
      }
      Buffer packed(expected.size() + kPackingSlack);
      packed.resize(pack_bits(values, width, packed.data()) - packed.data());
      ASSERT_EQ(packed, expected) << width << " bits, " << count << " values";

      std::vector<uint64_t> unpacked(count, 1);
      ByteReader in(expected);
      unpack_bits(in, width, unpacked);
      ASSERT_EQ(unpacked, values) << width << " bits, " << count << " values";
    }
  }
}

TEST(PointerBlock, KeepsKeysOfAnySpreadAndTheirTags) {
  std::mt19937_64 random(3);
  for (unsigned shift = 0; shift < 64; ++shift) {
    const size_t count = 1 + random() % kPointerBlockRows;
    const unsigned tag_width = shift % 33;
    std::vector<Key> keys(count);
    std::vector<uint64_t> tags(count);
    for (Key& key : keys) key = random() >> shift;
    for (uint64_t& tag : tags) tag = random() % (uint64_t{1} << tag_width);
    std::sort(keys.begin(), keys.end());
    Buffer payload(most_pointer_block_size(count));
    payload.resize(encode_pointer_block(keys, tags, tag_width, payload.data()));

    const PointerBlock block(payload, count);
    std::vector<uint64_t> decoded(count);
    block.keys(decoded.data());
    ASSERT_EQ(decoded, keys);
    block.tags(decoded.data());
    ASSERT_EQ(decoded, tags);
    for (size_t i = 0; i < count; ++i) ASSERT_EQ(block.tag(i), tags[i]);
  }
}

TEST(TargetTable, JoinsPiecesOfOneSliceAndResolvesEveryTag) {
  const std::pair<Target, uint32_t> stretches[] = {{{3, 10}, 5}, {{3, 14}, 2}, {{3, 16}, 1},
                                                   {{3, 11}, 1}, {{3, 30}, 2}, {{0, 32}, 1}};
  TargetTable built;
  std::vector<std::pair<uint32_t, Target>> expected;
  for (const auto& [first, count] : stretches) {
    const uint32_t tag = built.add(first, count);
    for (uint32_t i = 0; i < count; ++i)
      expected.push_back({tag + i, {first.log, first.number + i}});
  }
  const TargetTable table = TargetTable::decode(built.encode());
  EXPECT_EQ(table.stretch_count(), 3U);
  for (const auto& [tag, target] : expected) EXPECT_EQ(table.resolve(tag), target);
  EXPECT_TRUE(fails_with(RIFFLE_DAMAGED, "no target", [&] { table.resolve(table.tag_count()); }));
}

TEST(SealedFile, NoticesEveryFlipAndCut) {
  const Buffer body = random_bytes(20);
  const Buffer file = seal(kCatalogMagic, 1, body);
  EXPECT_TRUE(std::ranges::equal(unseal(kCatalogMagic, file).body, body));
  EXPECT_TRUE(fails_with(RIFFLE_DAMAGED, "another kind", [&] { unseal(kManifestMagic, file); }));
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    Buffer flipped = file;
    flipped[bit / 8] ^= 1 << bit % 8;
    EXPECT_TRUE(fails_with(RIFFLE_DAMAGED, "", [&] { unseal(kCatalogMagic, flipped); }));
    EXPECT_TRUE(
        fails_with(RIFFLE_DAMAGED, "", [&] { unseal(kCatalogMagic, Bytes(file).first(bit / 8)); }));
  }
}

TEST(VectorKernels, AllComputeTheSameXxh3) {
  for (const VectorKernels* kernels : runnable_kernels()) {
    EXPECT_EQ(kernels->xxh3("", 0), 0x2d06800538d394c2U);  // xxHash's own test vector
    for (const size_t size : {3, 100, 241, 8193}) {
      const Buffer bytes = random_bytes(size);
      EXPECT_EQ(kernels->xxh3(bytes.data(), size), kBaselineKernels.xxh3(bytes.data(), size));
    }
  }
}

TEST(VectorKernels, GatherRowsOfAnySize) {
  std::vector<uint32_t> order(300);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(4));
  for (size_t size = 1; size <= 130; ++size) {
    const Buffer rows = random_bytes(size * order.size());
    Buffer expected;
    for (const uint32_t row : order)
      expected.insert(expected.end(), &rows[row * size], &rows[row * size] + size);
    for (const VectorKernels* kernels : runnable_kernels()) {
      for (const size_t known : {size_t{0}, order.size()}) {
        Buffer out(rows.size());
        kernels->gather(rows.data(), size, order.data(), order.size(), known, out.data());
        ASSERT_EQ(out, expected) << size;
      }
    }
  }
}

TEST(StridedValues, InterleaveAnyColumnsIntoRows) {
  std::mt19937 random(9);
  for (int trial = 0; trial < 400; ++trial) {
    constexpr std::array<size_t, 12> kSizes = {4, 4, 4, 4, 4, 4, 8, 8, 8, 1, 2, 300};
    const size_t first = random() % 5;
    const size_t count = random() % 300;
    std::vector<Buffer> arrays(1 + random() % 12);
    std::vector<StridedValues> columns;
    for (Buffer& array : arrays) {
      const size_t size = kSizes[random() % kSizes.size()];
      // Most are plain arrays. The others have gaps, run backwards, or repeat one value.
      const auto step = static_cast<ptrdiff_t>(size);
      const ptrdiff_t stride =
          random() % 6 > 0 ? step : std::array<ptrdiff_t, 3>{step + 4, -step, 0}[random() % 3];
      const size_t span = (std::max<size_t>(first + count, 1) - 1) * std::abs(stride);
      array.resize(span + size);
      for (uint8_t& byte : array) byte = static_cast<uint8_t>(random());
      columns.push_back({&array[stride < 0 ? span : 0], stride, size});
    }
    Buffer expected;
    for (size_t row = first; row < first + count; ++row) {
      for (const StridedValues& column : columns) {
        expected.insert(expected.end(), column[row], column[row] + column.size);
      }
    }
    expected.resize(expected.size() + 16);
    Buffer rows(expected.size());
    interleave(columns, first, count, rows.data());
    ASSERT_EQ(rows, expected) << "trial " << trial;
  }
}

TEST(VectorKernels, StreamAtAnyAlignment) {
  const Buffer from = random_bytes(500);
  for (const VectorKernels* kernels : runnable_kernels()) {
    for (size_t offset = 0; offset < 70; ++offset) {
      const size_t size = offset * 7;
      Buffer expected(600);
      std::copy_n(from.begin(), size, &expected[offset]);
      Buffer out(600);
      kernels->stream(from.data(), size, &out[offset]);
      ASSERT_EQ(out, expected);
    }
  }
}

}  // namespace
}  // namespace riffle
