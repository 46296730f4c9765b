// VPIC dumps, written here from known particles in every variant and byte order.
#include <algorithm>
#include <cmath>

#include "tests/formats/import/input_fixture.h"

namespace riffle::importing {
namespace {

// A file of 3 x 2 x 4 cells, and the records that reading it must give.
struct Dump {
  template <typename... Values>
  void put(Values... values) {
    const auto one = [&](std::string value) {
      if (big_endian) std::ranges::reverse(value);
      bytes += value;
    };
    (one(packed(values)), ...);
  }

  void put_particle(int i) {
    const int ix = 1 + i % 3, iy = 1 + i % 2, iz = 1 + i % 4;
    const float ux = 0.25F * i, uy = -1, uz = 0.5F;
    put(-1.0F, 0.0F, 0.5F, ix + 5 * (iy + 4 * iz), ux, uy, uz, w);
    const double u2 = double{ux} * ux + 1.25;
    expected += packed(static_cast<float>(u2 / (1 + std::sqrt(1 + u2))), 10.0 * rank + 2 * (ix - 1),
                       -3 + 0.5 * (iy - 0.5), 7 + (iz - 0.25), ux, uy, uz, w);
    const auto put_both = [&](auto... values) {
      put(values...);
      expected += packed(values...);
    };
    if (record_size == 48) put_both(int64_t{-i}, int64_t{i} << 40);
    if (record_size == 64) put_both(int64_t{-i}, 1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F * i);
    if (ids) expected += packed(UINT64_MAX - i);
    if (annotation_size == 4) expected += packed(1.5F * i, -1.0F);
    if (annotation_size == 8) expected += packed(1.5 * i, -1.0);
  }

  Dump& build() {
    bytes = "\x08\x02\x04\x04\x08";
    put(uint16_t{0xcafe}, 0xdeadbeef, 1.0F, 1.0, 0, type, step, 3, 2, 4, 0.25F);
    put(2.0F, 0.5F, 1.0F, 10.0F * rank, -3.0F, 7.0F, 1.0F, 1.0F, 0.0F, rank, ranks, species, -1.0F);
    put(record_size, 1, count);
    for (int i = 0; i < count; ++i) put_particle(i);
    if (ids) put(8, 1, count);
    for (int i = 0; ids && i < count; ++i) put(UINT64_MAX - i);
    if (annotation_size != 0) put(annotation_size, 2, count, 2);
    for (int i = 0; i < count; ++i) {
      if (annotation_size == 4) put(1.5F * i, -1.0F);
      if (annotation_size == 8) put(1.5 * i, -1.0);
    }
    return *this;
  }

  bool big_endian = false;
  int32_t record_size = 32;
  bool ids = false;
  int32_t annotation_size = 0;
  float w = 2;
  int32_t type = 3, species = 0, step = 0, rank = 0, ranks = 1, count = 5;
  std::string bytes = {}, expected = {};
};

class Vpic : public InputTest {
 protected:
  std::string add(Dump dump, const std::string& name = "e") const {
    write(concat(name, ".", dump.step, ".", dump.rank), dump.build().bytes);
    return dump.expected;
  }
};

TEST_F(Vpic, DecodesEveryVariantInBothByteOrders) {
  for (int variant = 0; variant < 2 * 3 * 2 * 3; ++variant) {
    Dump dump{.big_endian = variant % 2 == 1,
              .record_size = 32 + 16 * (variant / 2 % 3),
              .ids = variant / 6 % 2 == 1,
              .annotation_size = 4 * (variant / 12),
              .step = 40,
              .ranks = 3};
    std::string expected;
    for (const int count : {17, 0, 30}) {
      dump.count = count;
      expected += add(dump);
      ++dump.rank;
    }
    const Outcome outcome = read(1 + variant % 5);
    ASSERT_EQ(outcome.error, "") << variant;
    EXPECT_TRUE(outcome.records == (RecordsByStep{{40, expected}})) << variant;
    EXPECT_EQ(outcome.contents.steps[0].time, 10);
    EXPECT_EQ(outcome.contents.default_id, dump.ids || dump.record_size > 32 ? "id" : "");
  }
}

TEST_F(Vpic, NamesItsFieldsAndBox) {
  for (const int rank : {0, 1}) add({.ids = true, .annotation_size = 8, .rank = rank, .ranks = 2});
  const Outcome outcome = read();
  EXPECT_EQ(outcome.schema(),
            "energy:f32,x:f64,y:f64,z:f64,ux:f32,uy:f32,uz:f32,w:f32,id:u64,annotation0:f64,"
            "annotation1:f64");
  EXPECT_EQ(outcome.contents.steps.at(0).attributes.at(0).bytes,
            packed(0.0, 16.0, -3.0, -2.0, 7.0, 11.0));
}

TEST_F(Vpic, LosesOnlyTheStepOfAFileCutAtAnyByte) {
  Dump dump{.ids = true, .annotation_size = 4, .step = 9, .count = 2};
  const std::string last_step = add(dump);
  dump.step = 0;
  const std::string whole = dump.build().bytes;
  for (size_t size = 0; size < whole.size(); ++size) {
    write("e.0.0", whole.substr(0, size));
    const Outcome outcome = read();
    EXPECT_EQ(outcome.records, (RecordsByStep{{9, last_step}})) << size;
    EXPECT_TRUE(mentions(join(outcome.contents.losses), {"e.0.0", "cut off"})) << size;
  }
  for (const char* steps : {"1:", "last"}) {
    options.steps = StepRange::parse(steps);
    EXPECT_TRUE(read(2).contents.losses.empty());
  }
  options.steps = StepRange::parse("0");
  EXPECT_TRUE(mentions(read(2).error, {"e.0.0", "cut off"}));
}

TEST_F(Vpic, LosesOnlyTheStepOfAMissingRank) {
  const std::string first = add({.ranks = 2}), second = add({.rank = 1, .ranks = 2});
  add({.step = 9, .ranks = 2});
  for (const char* steps : {"all", "last"}) {
    options.steps = StepRange::parse(steps);
    const Outcome outcome = read(2);
    EXPECT_EQ(outcome.records, (RecordsByStep{{0, first + second}}));
    EXPECT_TRUE(mentions(join(outcome.contents.losses), {"e.9.1 is missing"}));
  }
}

TEST_F(Vpic, SaysWhyAWeightIsNegative) {
  add({});
  EXPECT_TRUE(read().contents.notes.empty());
  const std::string expected = add({.big_endian = true, .w = -0.5F});
  const Outcome outcome = read();
  EXPECT_EQ(outcome.records, (RecordsByStep{{0, expected}}));
  EXPECT_TRUE(mentions(join(outcome.contents.notes), {"w is negative (-0.5", "4.07", "charge"}));
}

TEST_F(Vpic, NamesAMissingOrRepeatedRank) {
  for (const int rank : {0, 1}) add({.rank = rank, .ranks = 3});
  EXPECT_TRUE(mentions(read(2).error, {"e.0.2 is missing", "2 of its 3 ranks"}));
  add({.rank = 1, .ranks = 3}, "T.0/e");
  EXPECT_TRUE(mentions(read().error, {"T.0/e.0.1", "both hold rank 1"}));
}

TEST_F(Vpic, ChoosesASpeciesByNameOrNumberAndPassesOverFieldDumps) {
  add({}, "eparticle");
  const std::string ions = add({.species = 1, .count = 2}, "hparticle");
  add({.type = 1}, "fields");
  EXPECT_TRUE(mentions(read().error, {"--species from: eparticle, hparticle"}));
  for (const char* species : {"hparticle", "1"}) {
    options.species = species;
    EXPECT_EQ(read().records, (RecordsByStep{{0, ions}}));
  }
  options.paths = {path("fields.0.0")};
  EXPECT_TRUE(mentions(read().error, {"fields.0.0", "not of particles"}));
}

TEST_F(Vpic, RefusesAVoxelOutsideTheGrid) {
  std::string bytes = Dump().build().bytes;
  store<int32_t>(&bytes[115 + 3 * 32 + 12], 5 * 4 * 6);
  write("e.0.0", bytes);
  EXPECT_TRUE(mentions(read().error, {"e.0.0", "particle 3", "voxel 120"}));
}

}  // namespace
}  // namespace riffle::importing
