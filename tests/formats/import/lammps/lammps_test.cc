// LAMMPS dumps, written here from known atoms.
#include <cmath>

#include "tests/formats/import/input_fixture.h"
#include "tests/formats/import/lammps/lammps_text.h"

namespace riffle::importing {
namespace {

std::string attribute(const std::vector<Attribute>& attributes, const std::string& name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? "absent" : found->bytes;
}

using Lammps = InputTest;

TEST_F(Lammps, GivesEachRowToOneRankInPlainAndGzipFiles) {
  const Frame first(0, 30000), empty(10, 0), last(20, 3);
  const std::string text = first.text + empty.text + last.text;
  for (const std::string& bytes :
       {text, gzipped(text), gzipped(first.text) + gzipped(empty.text + last.text)}) {
    write("dump", bytes);
    for (const size_t ranks : {1, 2, 7}) {
      const Outcome outcome = read(ranks);
      ASSERT_EQ(outcome.error, "");
      EXPECT_TRUE(outcome.records ==
                  (RecordsByStep{{0, first.records}, {10, ""}, {20, last.records}}));
      EXPECT_TRUE(outcome.contents.notes.empty() && outcome.contents.losses.empty());
    }
  }
}

TEST_F(Lammps, ReadsTheSameFromFilesThatPeopleHaveSaved) {
  const Frame first(0, 40), second(10, 25);
  const std::string clean = first.text + second.text;
  const std::vector<std::string> forms{replaced(clean, "\n", "\r\n"),
                                       "\xef\xbb\xbf" + clean,
                                       replaced(clean, " ", "\t"),
                                       replaced(clean, " ", ";"),
                                       replaced(clean, " ", ","),
                                       replaced(clean, "\n", "  \n\n \t\n  "),
                                       replaced(clean, "\n", "\n# x\n"),
                                       replaced(clean, "ITEM: ATOMS", "Item: atoms"),
                                       "Run 7, cold slab\n" + clean,
                                       clean.substr(0, clean.size() - 1),
                                       replaced(clean, "\n1 0\n", "\n1.0 +0E0\n")};
  for (size_t i = 0; i < forms.size(); ++i) {
    write("dump", forms[i]);
    for (const size_t ranks : {1, 5}) {
      const Outcome outcome = read(ranks);
      EXPECT_EQ(outcome.error + join(outcome.contents.losses), "") << i;
      EXPECT_EQ(outcome.schema(), "id:i64,c_ke:f64") << i;
      EXPECT_TRUE(outcome.records == (RecordsByStep{{0, first.records}, {10, second.records}}))
          << i;
    }
  }
}

TEST_F(Lammps, KeepsTheCompleteFramesOfAFileCutAtAnyByte) {
  const Frame first(0, 20), second(1000, 3);
  const size_t last_value = second.text.rfind(' ') + 1;
  for (size_t size = 1; size < second.text.size() - 1; ++size) {
    write("dump", first.text + second.text.substr(0, size));
    const Outcome outcome = read(1 + size % 3);
    ASSERT_EQ(outcome.error, "") << size;
    EXPECT_EQ(outcome.records.at(0), first.records);
    // Part of the very last number can be a number, and then all that can be done is to say so.
    if (size > last_value && outcome.contents.losses.empty()) {
      EXPECT_TRUE(mentions(join(outcome.contents.notes), {"line 41 has no line ending"})) << size;
    } else {
      EXPECT_EQ(outcome.records.size(), 1U) << size;
      EXPECT_TRUE(mentions(join(outcome.contents.losses), {"dump is cut off at line"})) << size;
    }
  }
  write("dump", first.text + second.text.substr(0, last_value));
  options.steps = StepRange::parse("0");
  EXPECT_TRUE(read().contents.losses.empty());
  options.steps = StepRange::parse("1000");
  EXPECT_TRUE(mentions(read().error, {"cut off at line 41, inside step 1000"}));
}

TEST_F(Lammps, KeepsTheWholeRowsOfACutFrameOnRequest) {
  const Frame frame(10, 30);
  options.partial_frame = true;
  for (size_t size = header(10, 30).size() + 1; size <= frame.text.rfind(' '); size += 5) {
    const std::string text = frame.text.substr(0, size);
    const size_t rows = std::ranges::count(text, '\n') - 9;
    write("dump", text);
    const Outcome outcome = read(1 + size % 3);
    EXPECT_EQ(outcome.records, (RecordsByStep{{10, frame.records.substr(0, 16 * rows)}})) << size;
    EXPECT_TRUE(outcome.contents.losses.empty());
    ASSERT_EQ(outcome.contents.notes.size(), 1U);
    EXPECT_TRUE(mentions(outcome.contents.notes[0], {concat("has ", rows, " of its 30 rows")}));
  }
}

TEST_F(Lammps, KeepsTheCompleteFramesOfACutGzipFileAndRefusesADamagedOne) {
  const Frame first(0, 20), second(10, 20);
  std::string bytes = gzipped(first.text + second.text);
  for (size_t lost = 1; lost < 100; ++lost) {
    write("dump.gz", bytes.substr(0, bytes.size() - lost));
    const Outcome outcome = read();
    EXPECT_TRUE(mentions(join(outcome.contents.losses), {"dump.gz is cut off"})) << lost;
    EXPECT_EQ(outcome.records.at(0), first.records);
    EXPECT_TRUE(!outcome.records.contains(10) || outcome.records.at(10) == second.records);
  }
  bytes[bytes.size() - 6] ^= 1;
  write("dump.gz", bytes);
  EXPECT_TRUE(mentions(read().error, {"cannot decompress", "dump.gz"}));
}

TEST_F(Lammps, TypesColumnsByNameAndLabel) {
  write("dump", header(0, 2, "id type element q time i_flag c_s[1]") +
                    "1 oxygen O 0 0 -1 0\n9007199254740993 long_hydrogen H 0.5 2 1 -inf\n");
  const Outcome outcome = read(2);
  EXPECT_EQ(outcome.schema(),
            "id:i64,type:bytes16,element:bytes16,q:f64,time_:f64,i_flag:i64,c_s[1]:f64");
  const auto text = [](std::string word) { return word.append(16 - word.size(), '\0'); };
  EXPECT_EQ(outcome.records.at(0), packed(int64_t{1}) + text("oxygen") + text("O") +
                                       packed(0.0, 0.0, int64_t{-1}, 0.0) +
                                       packed(int64_t{9007199254740993}) + text("long_hydrogen") +
                                       text("H") + packed(0.5, 2.0, int64_t{1}, -HUGE_VAL));
  EXPECT_EQ(outcome.contents.default_id, "id");
}

TEST_F(Lammps, KeepsLabelsWholeWhateverTheyHold) {
  const auto text = [](std::string word) { return word.append(16 - word.size(), '\0'); };
  std::string rows, expected;
  int64_t id = 0;
  for (const char* label : {"1", "N,1", "C;a", "O2\"", "+N", "13C", "2-butanol,long"}) {
    for (int i = 0; i < 20; ++i) {
      rows += concat(++id, " ", label, " 0.5\n");
      expected += packed(id) + text(label) + packed(0.5);
    }
  }
  write("dump", header(0, 140, "id typelabel a,b") + rows);
  for (const size_t ranks : {1, 4}) {
    const Outcome outcome = read(ranks);
    EXPECT_EQ(outcome.schema(), "id:i64,typelabel:bytes16,a,b:f64");
    EXPECT_TRUE(outcome.records == (RecordsByStep{{0, expected}})) << outcome.error;
  }
  for (const char* row : {"7,Cu,0.5", "7, Cu, 0.5", "7 ;Cu ;0.5", "7 \"Cu\" 0.5", "7 Cu, 0.5"}) {
    write("dump", header(0, 1, "id,name,x") + row + "\n");
    const std::string record = packed(int64_t{7}) + text("Cu").substr(0, 8) + packed(0.5);
    EXPECT_EQ(read().records, (RecordsByStep{{0, record}})) << row;
  }
}

TEST_F(Lammps, NeverRoundsAnInteger) {
  const std::string first =
      header(0, 2, "ID tag q") + "1 5 1e300\n2 9007199254740993 9007199254740994\n";
  write("dump", first);
  const Outcome outcome = read();
  EXPECT_EQ(outcome.schema(), "ID:i64,tag:i64,q:f64");
  EXPECT_EQ(outcome.records.at(0), packed(int64_t{1}, int64_t{5}, 1e300, int64_t{2},
                                          int64_t{9007199254740993}, 9007199254740994.0));
  write("dump", first + header(1, 1, "ID tag q") + "1 2 -9007199254740993\n");
  EXPECT_TRUE(mentions(read().error, {"line 21", "'q'", "would round"}));
}

TEST_F(Lammps, TakesTheTimeThatSpparksWritesBesideTheStep) {
  const Frame frame(1, 2);
  write("dump", replaced(frame.text, "TIMESTEP\n1\n", "TIMESTEP\n1       0.25\n"));
  const Outcome outcome = read();
  EXPECT_EQ(outcome.records, (RecordsByStep{{1, frame.records}}));
  EXPECT_EQ(outcome.contents.steps.at(0).time, 0.25);
  write("dump", replaced(frame.text, "TIMESTEP\n1\n", "TIMESTEP\n1,000\n"));
  EXPECT_TRUE(mentions(read().error, {"line 1", "one value"}));
}

TEST_F(Lammps, ReadsEveryHeaderForm) {
  const std::string box = "pp pp ff\n0 1\n0 2\n-3 3\n";
  write("dump", "ITEM: UNITS\nmetal\nITEM: TIME\n0.25\n" + Frame(0, 1).text +
                    replaced(Frame(1, 1).text, box, "xy xz yz pp ss fm\n0 1 7\n0 2 8\n0 3 9\n") +
                    replaced(Frame(2, 1).text, box, "abc origin\n1 0 0 7\n0 2 0 8\n0 0 3 9\n") +
                    replaced(Frame(3, 1).text, "ATOMS", "ENTRIES"));
  const Contents contents = read().contents;
  ASSERT_EQ(contents.steps.size(), 4U);
  EXPECT_EQ(attribute(contents.attributes, "units"), "metal");
  EXPECT_EQ(contents.steps[0].time, 0.25);
  EXPECT_EQ(attribute(contents.steps[0].attributes, "box_bounds"),
            packed(0.0, 1.0, 0.0, 2.0, -3.0, 3.0));
  EXPECT_EQ(attribute(contents.steps[1].attributes, "box_tilt"), packed(7.0, 8.0, 9.0));
  EXPECT_EQ(attribute(contents.steps[1].attributes, "boundary"), "pp ss fm");
  EXPECT_EQ(attribute(contents.steps[2].attributes, "box_origin"), packed(7.0, 8.0, 9.0));
  EXPECT_EQ(contents.steps[3].records, 1U);
}

TEST_F(Lammps, FollowsColumnsThatMoveAndAsksAboutOnesThatGo) {
  const std::string moved = header(0, 1, "id x y") + "1 2 3\n" + header(5, 1, "y id x") + "6 4 5\n";
  write("dump", moved);
  EXPECT_EQ(read().records.at(5), packed(int64_t{4}, 5.0, 6.0));
  write("dump", moved + header(9, 1, "z y id") + "0 8 7\n");
  EXPECT_TRUE(mentions(read().error, {"'z' is in step 9", "line 29", "--common-columns"}));
  options.common_columns = true;
  const Outcome outcome = read();
  EXPECT_EQ(outcome.records, (RecordsByStep{{0, packed(int64_t{1}, 3.0)},
                                            {5, packed(int64_t{4}, 6.0)},
                                            {9, packed(int64_t{7}, 8.0)}}));
  EXPECT_TRUE(mentions(outcome.contents.notes.at(0), {"x, z"}));
}

TEST_F(Lammps, GivesTheLineOfWhatIsWrong) {
  const auto error_with = [&](const std::string& rows) {
    write("dump", Frame(0, 50).text + header(1, 2) + rows + Frame(2, 1).text);
    const Outcome outcome = read(3);
    return outcome.error + join(outcome.contents.losses);
  };
  EXPECT_TRUE(mentions(error_with("1 2\n\n2 1.2x\n"), {"dump, line 71", "'1.2x'", "'c_ke'"}));
  EXPECT_TRUE(mentions(error_with("1.5 2\n2 3\n"), {"line 69", "not a 64-bit integer"}));
  EXPECT_TRUE(mentions(error_with("1.23457e+06 2\n2 3\n"), {"line 69", "all its digits"}));
  EXPECT_TRUE(mentions(error_with("1 2\n2\n"), {"line 70", "1 values for 2 columns"}));
  EXPECT_TRUE(mentions(error_with("1;2,5\n2;3\n"), {"line 69", "decimals with a point"}));
  EXPECT_TRUE(mentions(error_with("1 2\n"), {"line 68", "should have 2 rows", "has 1"}));
  write("dump", replaced(Frame(0, 2).text, "\n", "\r"));
  EXPECT_TRUE(mentions(read().error, {"CR alone"}));
}

TEST_F(Lammps, JoinsTheFilesOfRanksAndDropsAStepThatOneLacks) {
  RecordsByStep expected;
  for (int rank = 0; rank < 11; ++rank) {
    const Frame first(0, rank, 100 * rank), second(10, 5, 100 * rank);
    write(concat("run2.", rank, ".dump"), first.text + second.text);
    expected[0] += first.records;
    expected[10] += second.records;
  }
  write("log.lammps", "Step Temp\n");
  EXPECT_TRUE(read(4).records == expected);

  expected.erase(10);
  write("run2.3.dump", Frame(0, 3, 300).text);
  const Outcome outcome = read(4);
  EXPECT_TRUE(outcome.records == expected);
  EXPECT_TRUE(mentions(join(outcome.contents.losses), {"run2.3.dump is cut off before step 10"}));
  remove("run2.3.dump");
  EXPECT_TRUE(mentions(read().error, {"rank 3 is missing"}));
}

TEST_F(Lammps, DropsALastStepWhoseRankFileIsEmptyOrAbsent) {
  for (const int step : {900, 1000}) {
    for (const int rank : {0, 1, 2}) write(concat("dump.", step, ".", rank), Frame(step, 2).text);
  }
  EXPECT_EQ(read(2).contents.steps.at(1).records, 6U);
  write("dump.1000.2", "");
  const Outcome empty = read(2);
  EXPECT_EQ(empty.records.size(), 1U);
  EXPECT_TRUE(mentions(join(empty.contents.losses), {"dump.1000.2 is empty"}));
  remove("dump.1000.2");
  const Outcome absent = read(2);
  EXPECT_EQ(absent.records.size(), 1U);
  EXPECT_TRUE(mentions(join(absent.contents.losses), {"step 1000 has 2 file(s)"}));
}

TEST_F(Lammps, DropsAStepWithFewerRankFilesThanThoseAroundIt) {
  for (const int step : {900, 1000, 1100}) {
    for (const int rank : {0, 1, 2}) write(concat("dump.", step, ".", rank), Frame(step, 2).text);
  }
  remove("dump.1000.0");
  remove("dump.1000.1");
  const Outcome outcome = read(2);
  EXPECT_TRUE(outcome.records.size() == 2 && !outcome.records.contains(1000));
  EXPECT_TRUE(mentions(join(outcome.contents.losses), {"step 1000 has 1 file(s)"}));

  remove("dump.1000.2");
  remove("dump.900.2");
  options.steps = StepRange::parse("900");
  EXPECT_TRUE(mentions(join(read().contents.notes), {"step 900 has 2", "step 1100 has 3"}));
}

TEST_F(Lammps, TellsNumberedRunsFromRanksWhereItCan) {
  const std::string text = Frame(0, 2).text;
  write("seed0.dump", text);
  write("seed1.dump", Frame(0, 2, 3).text);
  EXPECT_TRUE(
      mentions(join(read().contents.notes), {"took 2 files", "dump; if they are replicas"}));
  write("seed1.dump", text);
  const Outcome replicas = read();
  EXPECT_EQ(replicas.records.at(0), Frame(0, 2).records + Frame(0, 2).records);
  EXPECT_TRUE(mentions(join(replicas.contents.notes), {"ID 1 is in more than one", "replicas"}));
  write("seed1.dump", replaced(text, "-3 3", "-4 4"));
  EXPECT_TRUE(mentions(read().error, {"seed1.dump", "different boxes"}));
  write("run0/dump", text);
  write("run1/dump", text);
  options.paths = {path("run0/dump"), path("run1/dump")};
  EXPECT_TRUE(mentions(read().error, {"run1/dump", "name the files of one dump"}));
}

TEST_F(Lammps, MentionsADumpThatItCannotReadInADirectory) {
  write("a.dump", Frame(0, 2).text);
  write("b.dump", replaced(Frame(10, 2).text, "\n", "\r"));
  write("log.lammps", "Step Temp\n");
  EXPECT_TRUE(mentions(join(read().contents.notes), {"passed over", "b.dump", "CR alone"}));
}

TEST_F(Lammps, LetsARestartReplaceAStepButNeverMergesTwoDumps) {
  const Frame first(0, 2), again(10, 3), last(20, 2);
  write("run0.dump", first.text + Frame(10, 4).text);
  write("run1.dump", again.text + last.text);
  const Outcome outcome = read();
  EXPECT_EQ(outcome.records,
            (RecordsByStep{{0, first.records}, {10, again.records}, {20, last.records}}));
  EXPECT_TRUE(
      mentions(join(outcome.contents.notes), {"more than once", "from 10 to 20", "run1.dump"}));
  write("copy.dump", first.text);
  EXPECT_TRUE(mentions(read().error, {"copy.dump", "run0.dump", "name the files of one dump"}));
}

}  // namespace
}  // namespace riffle::importing
