// Headerless records, and what all formats share: finding files, species, steps and keys.
#include "formats/import/common/choices.h"
#include "tests/formats/import/input_fixture.h"

namespace riffle::importing {
namespace {

std::string records(uint64_t first, uint64_t count) {
  std::string bytes;
  for (uint64_t id = first; id < first + count; ++id) bytes += packed(0.5F * id, id);
  return bytes;
}

template <typename Work>
std::string failure_of(const Work& work) {
  std::string message;
  catch_all(work, [&](riffle_status, const char* text) { message = text; });
  return message;
}

class Headerless : public InputTest {
 protected:
  Headerless() { options.schema = parse_schema("energy:f32,id:u64"); }
};

TEST_F(Headerless, OrdersStepsAndRanksByNumberOnAnyNumberOfRanks) {
  for (int rank = 0; rank < 12; ++rank) {
    write(concat("T.200/e.200.", rank), records(10 * rank, 10));
    write(concat("T.1000/e.1000.", rank), records(7, rank == 11 ? 3 : 0));
  }
  write("README", "not records");
  for (const size_t ranks : {1, 2, 5, 16}) {
    const Outcome outcome = read(ranks);
    EXPECT_EQ(outcome.records, (RecordsByStep{{200, records(0, 120)}, {1000, records(7, 3)}}));
    EXPECT_EQ(outcome.contents.steps.at(0).number, 200);
  }
}

TEST_F(Headerless, ReadsAFileThatIsNamedTwiceOnce) {
  write("e.5.0", records(0, 4));
  options.paths.push_back(path("./e.5.0"));
  EXPECT_EQ(read().records, (RecordsByStep{{5, records(0, 4)}}));
}

TEST_F(Headerless, TakesASingleFileOfAnyName) {
  write("particles.bin", records(0, 4));
  options.paths = {path("particles.bin")};
  EXPECT_EQ(read(3).records, (RecordsByStep{{0, records(0, 4)}}));
}

TEST_F(Headerless, NamesWhatIsCutOffOrMissing) {
  write("e.0.0", records(0, 4));
  write("e.0.2", records(0, 4));
  EXPECT_TRUE(mentions(read(2).error, {"e.0.1 is missing"}));
  write("e.0.1", records(0, 4) + "x");
  EXPECT_TRUE(mentions(read(2).error, {"e.0.1 has 49 bytes", "12-byte records"}));
  write("e.0.1", "");
  write("e.1.0", records(0, 1));
  EXPECT_TRUE(mentions(read().contents.notes.at(0), {"step 1 has 1 file(s) but step 0 has 3"}));
  options.steps = StepRange::parse("last");
  EXPECT_TRUE(mentions(join(read().contents.notes), {"step 1 has 1 file(s) but step 0 has 3"}));
  options.paths = {path("absent")};
  EXPECT_TRUE(mentions(read(2).error, {"absent", "No such file"}));
}

TEST_F(Headerless, LosesOnlyTheStepOfABadFileUnlessTheSchemaIsInDoubt) {
  for (const int step : {0, 1, 2, 3}) {
    for (const int rank : {0, 1}) write(concat("e.", step, ".", rank), records(4 * rank, 4));
  }
  write("e.1.1", records(0, 4) + "x");
  remove("e.2.0");
  const Outcome outcome = read(2);
  EXPECT_EQ(outcome.records, (RecordsByStep{{0, records(0, 8)}, {3, records(0, 8)}}));
  EXPECT_TRUE(mentions(join(outcome.contents.losses), {"e.1.1 has 49 bytes", "e.2.0 is missing"}));
  write("e.0.0", "x");
  EXPECT_TRUE(mentions(read().error, {"2 steps have such files", "correct --schema"}));
  options.steps = StepRange::parse("last");
  EXPECT_EQ(read().records, (RecordsByStep{{3, records(0, 8)}}));
}

TEST_F(Headerless, ReadsRecordsThatStartAsOtherFormatsDo) {
  options.schema = parse_schema("id:u32");
  for (const std::string start : {"\x1f\x8b\x01\x01", "BZh9", "PAR1", "PK\x03\x04", "12\n\n"}) {
    std::string bytes = start;
    for (int i = 0; i < 100; ++i) bytes += packed(256);
    write("e.0.0", bytes);
    write("e.0.1", bytes.substr(4));
    EXPECT_EQ(read().records, (RecordsByStep{{0, bytes + bytes.substr(4)}})) << start;
  }
}

TEST_F(Headerless, AsksForASchemaAndASpecies) {
  write("electron.0.0", records(0, 1));
  write("ion.0.0", records(1, 1));
  EXPECT_TRUE(mentions(read().error, {"--species", "electron, ion"}));
  options.species = "ions";
  EXPECT_TRUE(mentions(read().error, {"did you mean 'ion'?"}));
  options.species = "ion";
  EXPECT_EQ(read().records, (RecordsByStep{{0, records(1, 1)}}));
  options.schema.reset();
  EXPECT_TRUE(mentions(read().error, {"electron.0.0", "--schema"}));
}

TEST_F(Headerless, SelectsSteps) {
  for (const int step : {-5, 10, 20, 30}) write(concat("e.", step, ".0"), records(0, 1));
  const auto chosen = [&](const char* text) {
    options.steps = StepRange::parse(text);
    const Outcome outcome = read();
    std::string steps;
    for (const Step& step : outcome.contents.steps) steps += concat(step.number, " ");
    return steps + outcome.error;
  };
  EXPECT_EQ(chosen("all"), "-5 10 20 30 ");
  EXPECT_EQ(chosen(" Last"), "30 ");
  EXPECT_EQ(chosen("-5"), "-5 ");
  EXPECT_EQ(chosen("10:20"), "10 20 ");
  EXPECT_EQ(chosen("11:"), "20 30 ");
  EXPECT_EQ(chosen("11:last"), "20 30 ");
  EXPECT_EQ(chosen(":10"), "-5 10 ");
  EXPECT_EQ(chosen("15"), "the input has no step 15; nearest: 10 and 20");
  for (const char* wrong : {"", "1.5", "3:1", "1:2:3", "first"}) {
    EXPECT_NE(failure_of([&] { StepRange::parse(wrong); }), "") << wrong;
  }
}

TEST(Schema, IsReadAsPeopleTypeIt) {
  const InputSchema schema =
      parse_schema("\xef\xbb\xbf energy : F32 ; time:f64:s,\r\npad:bytes3, ");
  const std::vector<Field> expected{{"energy", RIFFLE_F32, "", 0},
                                    {"time_", RIFFLE_F64, "s", 4},
                                    {"pad", RIFFLE_BYTES(3), "", 12}};
  EXPECT_TRUE(schema.fields == expected);
  EXPECT_EQ(schema.record_size, 15U);

  const auto failure = [](const char* text) { return failure_of([&] { parse_schema(text); }); };
  EXPECT_TRUE(mentions(failure("energy"), {"'energy' is not NAME:TYPE"}));
  EXPECT_TRUE(mentions(failure("energy:f32 id:u64"), {"f32 id"}));
  EXPECT_TRUE(mentions(failure("energy:float"), {"unknown type 'float'"}));
  EXPECT_TRUE(mentions(failure("a:f32,a:f64"), {"'a' appears twice"}));
  EXPECT_TRUE(mentions(failure("a:f32,b:bytes32768"), {"'b' does not fit"}));
  EXPECT_TRUE(mentions(failure(" , "), {"at least one field"}));
}

TEST(Key, IsEnergyOrTheOnlyCandidate) {
  EXPECT_EQ(choose_key(parse_schema("x:f64,energy:f32")), "energy");
  EXPECT_EQ(choose_key(parse_schema("flag:u8,x:f64,pad:bytes8")), "x");
  EXPECT_TRUE(mentions(failure_of([] { choose_key(parse_schema("x:f64,flag:u8,y:i32")); }),
                       {"--key from: x, y"}));
}

}  // namespace
}  // namespace riffle::importing
