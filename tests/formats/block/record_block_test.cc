// Blocks of records give back every bit, in every encoding and layout and on every instruction set.
#include "formats/block/record_block.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "formats/block/record_encoder.h"
#include "tests/formats/fails_with.h"
#include "tests/formats/runnable_kernels.h"

namespace riffle {
namespace {

using Random = std::mt19937_64;

template <typename T>
uint64_t bits_of(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}

// Bit patterns of one of the kinds that some mode of packing is made for, now and then with a
// stray.
std::vector<uint64_t> draw_values(riffle_type type, size_t rows, Random& random) {
  const unsigned bits = 8 * std::min<size_t>(type_size(type), 8);
  const uint64_t sign = uint64_t{1} << (bits - 1);
  const auto as_float = [type](double x) {
    return type == RIFFLE_F64 ? bits_of(x) : bits_of(static_cast<float>(x));
  };
  const std::array edges{uint64_t{0},
                         sign,
                         sign - 1,
                         ~uint64_t{0},
                         uint64_t{1},
                         as_float(HUGE_VAL),
                         as_float(HUGE_VAL) + 1,
                         random()};
  const auto edge = [&] { return edges[random() % edges.size()]; };
  const uint64_t base = edge();
  const unsigned drop = 63 - random() % bits;
  const unsigned shift = random() % bits;
  const int exponent = static_cast<int>(random() % 300) - 200;
  const uint64_t kind = random() % 8;
  std::vector<uint64_t> values(rows);
  uint64_t running = base;
  for (uint64_t& value : values) {
    const uint64_t small = random() >> drop;
    const auto whole = static_cast<double>(static_cast<int64_t>(small % (1 << 26)) -
                                           static_cast<int64_t>(random() % 64));
    value = std::array{base,
                       edge(),
                       random(),
                       base + (small << shift),
                       (base + small) ^ (random() & sign),
                       running += small,
                       base - small,
                       as_float(std::ldexp(whole, exponent))}[kind];
  }
  if (random() % 4 == 0) values[random() % rows] = edge();
  return values;
}

Schema draw_schema(Random& random) {
  Schema schema;
  const bool words_only = random() % 3 == 0;
  for (size_t left = 1 + random() % 20; left > 0; --left) {
    const auto type = static_cast<riffle_type>(
        words_only          ? size_t{RIFFLE_F32}
        : random() % 6 == 0 ? RIFFLE_BYTES(1 + random() % 20)
                            : RIFFLE_I8 + random() % (RIFFLE_F64 - RIFFLE_I8 + 1));
    schema.add(concat("f", left), type, "");
  }
  return schema;
}

Buffer draw_records(const Schema& schema, size_t rows, Random& random) {
  Buffer records(rows * schema.record_size());
  for (const Field& field : schema.fields()) {
    const std::vector<uint64_t> values = draw_values(field.type, rows, random);
    for (size_t row = 0; row < rows; ++row) {
      std::memcpy(&records[row * schema.record_size() + field.offset], &values[row],
                  std::min<size_t>(field.size(), 8));
    }
  }
  return records;
}

struct Encoding {
  Compression compression = Compression::packed;
  size_t groups = 1;
  std::vector<FieldHint> hints = {};
};

std::vector<Buffer> encode(const Schema& schema, const Buffer& records, const Encoding& how,
                           const WordKernels& kernels = vector_kernels().words) {
  const size_t rows = records.size() / schema.record_size();
  RecordEncoder encoder(schema, how.hints, how.compression, rows, kernels);
  std::ranges::copy(records, encoder.records());
  encoder.encode(rows, how.groups, true);
  std::vector<Buffer> payloads(how.groups);
  for (size_t group = 0; group < how.groups; ++group)
    payloads[group].assign(encoder.payload(group).begin(), encoder.payload(group).end());
  return payloads;
}

// Rows `first` to `first + count - 1`, as records.
Buffer decode(const Schema& schema, const std::vector<Buffer>& payloads, size_t rows, size_t first,
              size_t count, const WordKernels& kernels = vector_kernels().words) {
  const std::span<const Field> fields = schema.fields();
  Buffer records(count * schema.record_size());
  RecordBlock block(kernels);
  for (size_t field = 0; field < fields.size(); ++field) {
    const size_t group = payloads.size() == 1 ? 0 : field;
    if (field == group)
      block.open(payloads[group], payloads.size() == 1 ? fields : fields.subspan(field, 1), rows);
    const size_t size = fields[field].size();
    Buffer values(count * size);
    block.decode(field - group, first, count, values.data());
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(&records[row * schema.record_size() + fields[field].offset], &values[row * size],
                  size);
    }
  }
  return records;
}

TEST(RecordBlock, GivesBackAnyRowsOfAnyFields) {
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Schema schema = draw_schema(random);
    const size_t rows = 1 + random() % (kMostPackedRows >> random() % 7);
    const Buffer records = draw_records(schema, rows, random);
    Encoding how{seed % 2 == 0 ? Compression::packed : static_cast<Compression>(random() % 3),
                 random() % 2 == 0 ? 1 : schema.fields().size()};
    for (const Field& field : schema.fields())
      how.hints.push_back({random() % 3 == 0, is_float(field.type) && random() % 2 == 0});
    const std::vector<Buffer> payloads = encode(schema, records, how, kBaselineWordKernels);
    for (size_t group = 0; group < how.groups; ++group) {
      ASSERT_LE(payloads[group].size(),
                1 + (how.groups == 1 ? records.size() : rows * schema.fields()[group].size()))
          << seed;
    }
    const size_t first = random() % rows;
    const size_t count = 1 + random() % (rows - first);
    const Bytes part =
        Bytes(records).subspan(first * schema.record_size(), count * schema.record_size());
    for (const VectorKernels* kernels : runnable_kernels()) {
      ASSERT_TRUE(encode(schema, records, how, kernels->words) == payloads) << seed;
      ASSERT_TRUE(decode(schema, payloads, rows, 0, rows, kernels->words) == records) << seed;
      ASSERT_TRUE(
          std::ranges::equal(decode(schema, payloads, rows, first, count, kernels->words), part))
          << seed;
    }
  }
}

// The top 16 bits hold a float's sign and exponent, so this meets every class of value.
TEST(RecordBlock, KeepsEveryPatternOfTheTopSixteenBits) {
  for (riffle_type type = RIFFLE_I8; type <= RIFFLE_F64; ++type) {
    Schema schema;
    schema.add("f", type, "");
    const size_t size = schema.record_size();
    for (uint64_t first = 0; first < 1 << 16; first += 128) {
      Buffer records(128 * size);
      for (uint64_t row = 0; row < 128; ++row) {
        const uint64_t bits = size <= 2 ? first + row : (first + row) << (8 * size - 16);
        std::memcpy(&records[row * size], &bits, size);
      }
      const Encoding how{.hints = {{true, is_float(type)}}};
      ASSERT_TRUE(decode(schema, encode(schema, records, how), 128, 0, 128) == records)
          << type << ' ' << first;
    }
  }
}

TEST(RecordBlock, PacksEachKindOfFieldToItsBits) {
  const auto bits_each = [](riffle_type type, FieldHint hint,
                            const std::function<uint64_t(uint64_t row)>& value) {
    Schema schema;
    schema.add("f", type, "");
    Buffer records(kMostPackedRows * schema.record_size());
    for (size_t row = 0; row < kMostPackedRows; ++row) {
      const uint64_t bits = value(row);
      std::memcpy(&records[row * schema.record_size()], &bits, schema.record_size());
    }
    return 8 * encode(schema, records, {.hints = {hint}})[0].size() / kMostPackedRows;
  };
  EXPECT_EQ(bits_each(RIFFLE_F64, {}, [](uint64_t) { return bits_of(0.1); }), 0U);
  EXPECT_EQ(bits_each(RIFFLE_F32, {}, [](uint64_t row) { return bits_of(0.1F * (row % 3)); }), 2U);
  EXPECT_EQ(bits_each(RIFFLE_I64, {}, [](uint64_t row) { return 5000000000 + row * 37 % 1000; }),
            10U);
  EXPECT_EQ(bits_each(RIFFLE_I32, {}, [](uint64_t row) { return (row * 37 % 100 - 50) * 256; }),
            7U);
  EXPECT_EQ(
      bits_each(RIFFLE_U32, {.is_sorted = true}, [](uint64_t row) { return row * 1000 + row % 2; }),
      1U);
  EXPECT_EQ(bits_each(RIFFLE_F32, {},
                      [](uint64_t row) {
                        return bits_of((row % 2 == 0 ? 1 : -1) * (1 + row / 1024.0F));
                      }),
            11U);
  EXPECT_EQ(bits_each(RIFFLE_F32, {.is_fixed_point = true},
                      [](uint64_t row) { return bits_of((row - 500.0F) / 8); }),
            10U);
}

TEST(RecordBlock, UsesSnappyOnlyWhereItPays) {
  Schema schema;
  schema.add("text", RIFFLE_BYTES(4096), "");
  for (const Compression compression : {Compression::automatic, Compression::snappy}) {
    Buffer records(4096, 7);
    std::vector<Buffer> payloads = encode(schema, records, {compression});
    EXPECT_LT(payloads[0].size(), 500U);
    EXPECT_TRUE(fails_with(RIFFLE_DAMAGED, "wrong", [&] { decode(schema, payloads, 2, 0, 1); }));
    payloads[0].back() = 9;
    EXPECT_TRUE(
        fails_with(RIFFLE_NEWER_FORMAT, "encoding 9", [&] { decode(schema, payloads, 1, 0, 1); }));
    std::ranges::generate(records, Random(1));
    EXPECT_EQ(encode(schema, records, {compression})[0].size(), records.size() + 1);
  }
}

TEST(WordKernels, TestRangesOfIntegersAndFloats) {
  const std::array floats{-HUGE_VALF, -2.0F, -1.0F, -0.0F, 0.0F, 1e-45F,
                          3.0F,       3.5F,  NAN,   -NAN,  1.0F};
  for (const VectorKernels* kernels : runnable_kernels()) {
    std::array<uint8_t, floats.size()> mask{};
    const auto low = static_cast<uint32_t>(-bits_of(1.0F));
    kernels->words.test_range(floats.data(), floats.size(), true, low, bits_of(3.0F) - low,
                              mask.data());
    EXPECT_EQ(mask, (decltype(mask){0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 1}));
    kernels->words.test_range(floats.data(), floats.size(), false, 0, 1, mask.data());
    EXPECT_EQ(mask, (decltype(mask){0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0}));
  }
}

}  // namespace
}  // namespace riffle
