// LAMMPS dumps of jobs that were killed, restarted or reset, and dumps with damaged frames.
#include "tests/formats/import/input_fixture.h"
#include "tests/formats/import/lammps/lammps_text.h"

namespace riffle::importing {
namespace {

// Frames whose atoms differ from those of any run with another first ID.
struct Frames {
  Frames(std::initializer_list<int> steps, int64_t first_id) {
    for (const int step : steps) {
      const Frame frame(step, 3, first_id);
      text += frame.text;
      records[step] = frame.records;
    }
  }

  std::string text;
  RecordsByStep records;
};

RecordsByStep overlaid(RecordsByStep earlier, RecordsByStep later) {
  later.merge(earlier);
  return later;
}

RecordsByStep joined(RecordsByStep first_rank, const RecordsByStep& second_rank) {
  for (auto& [step, records] : first_rank) records += second_rank.at(step);
  return first_rank;
}

using LammpsRestart = InputTest;

TEST_F(LammpsRestart, SaysWhichRunGivesWhichStepsAndPicksOne) {
  const Frames first({0, 10, 20, 30, 40}, 1), second({0, 5, 10}, 100);
  write("dump", first.text + second.text);
  const Outcome both = read(2);
  EXPECT_EQ(both.records, overlaid(first.records, second.records));
  EXPECT_TRUE(mentions(join(both.contents.notes), {"2 runs", "run 1 gives 3 steps from 20 to 40",
                                                   "run 2 gives 3 steps from 0 to 10", "--run N"}));
  options.steps = StepRange::parse("20:");
  EXPECT_TRUE(read().contents.notes.empty());

  options.steps = {};
  options.lammps_run = 1;
  EXPECT_EQ(read(2).records, first.records);
  options.lammps_run = 2;
  EXPECT_EQ(read(2).records, second.records);
  options.steps = StepRange::parse("last");
  EXPECT_EQ(read().records, (RecordsByStep{{10, second.records.at(10)}}));
  for (const uint64_t run : {0, 3}) {
    options.lammps_run = run;
    EXPECT_TRUE(mentions(read().error, {concat("no run ", run), "has 2"}));
  }
}

TEST_F(LammpsRestart, ReadsADumpThatWasKilledAtAnyByteAndThenAppendedTo) {
  for (const std::string lead : {"", "ITEM: TIME\n2.5\n", "ITEM: UNITS\nlj\nITEM: TIME\n2.5\n"}) {
    const Frames first({0, 10, 20}, 1), second({20, 30, 40}, 100);
    const std::string killed = replaced(lead, "2.5", "9.75") + Frame(30, 3).text;
    for (size_t size = 1; size < killed.size(); ++size) {
      write("dump", concat(first.text, killed.substr(0, size), lead, second.text));
      const Outcome outcome = read(1 + size % 3);
      ASSERT_EQ(outcome.error + join(outcome.contents.losses), "") << size;
      EXPECT_EQ(outcome.records, overlaid(first.records, second.records)) << size;
      EXPECT_EQ(outcome.contents.steps.at(2).time, lead.empty() ? 20 : 2.5) << size;
      EXPECT_TRUE(mentions(join(outcome.contents.notes), {"run 2 gives 3 steps"})) << size;
    }
  }
}

TEST_F(LammpsRestart, LosesAKilledFrameOnlyIfNoRestartWritesItAgain) {
  const Frames first({0, 10}, 1), again({20, 30}, 100), later({30}, 100);
  const std::string killed = first.text + header(20, 3) + "1 0.5\n2 0.";
  write("a.dump", killed);
  write("b.dump", again.text);
  const Outcome rewritten = read();
  EXPECT_EQ(rewritten.records, overlaid(first.records, again.records));
  EXPECT_TRUE(rewritten.contents.losses.empty());
  EXPECT_TRUE(mentions(join(rewritten.contents.notes), {"a.dump is cut off", "later step 20"}));
  options.lammps_run = 1;
  EXPECT_TRUE(mentions(join(read().contents.losses), {"a.dump is cut off"}));

  options.lammps_run.reset();
  remove("b.dump");
  write("a.dump", killed + later.text);
  const Outcome lost = read();
  EXPECT_EQ(lost.records, overlaid(first.records, later.records));
  EXPECT_TRUE(mentions(join(lost.contents.losses), {"step 20 should have 3 rows", "has 1"}));
  options.partial_frame = true;
  EXPECT_EQ(read().records.at(20), packed(int64_t{1}, 0.5));
}

TEST_F(LammpsRestart, NeverJoinsTheRanksOfDifferentRuns) {
  const Frames left({0, 10, 20, 30}, 1), right({0, 10, 20, 30}, 11);
  const Frames new_left({20, 30, 40}, 101), new_right({20, 30, 40}, 111);
  const RecordsByStep expected =
      overlaid(joined(left.records, right.records), joined(new_left.records, new_right.records));
  // Each rank was killed at its own place after step 10.
  for (size_t left_size = Frames({0, 10}, 1).text.size(); left_size <= left.text.size();
       left_size += 41) {
    for (const Frames& kept :
         {Frames({0, 10}, 11), Frames({0, 10, 20}, 11), Frames({0, 10, 20, 30}, 11)}) {
      write("dump.0", left.text.substr(0, left_size) + new_left.text);
      write("dump.1", kept.text + new_right.text);
      const Outcome outcome = read(2);
      EXPECT_EQ(outcome.error + join(outcome.contents.losses), "") << left_size;
      EXPECT_EQ(outcome.records, expected) << left_size;
    }
  }
  write("dump.0", left.text + new_left.text);
  write("dump.1", right.text + Frames({20}, 111).text);
  const Outcome outcome = read();
  EXPECT_EQ(outcome.records.at(30), left.records.at(30) + right.records.at(30));
  EXPECT_TRUE(mentions(join(outcome.contents.losses), {"dump.1 is cut off before step 30"}));
}

TEST_F(LammpsRestart, FollowsARestartThatAppendsOnMoreRanks) {
  const Frames left({0, 10, 20, 30}, 1), right({0, 10, 20, 30}, 11);
  const Frames first({20, 30}, 101), second({20, 30}, 111), third({20, 30}, 1);
  write("dump.0", left.text + first.text);
  write("dump.1", right.text + second.text);
  write("dump.2", third.text);
  const RecordsByStep before = joined(left.records, right.records);
  const Outcome outcome = read(2);
  EXPECT_EQ(outcome.records,
            overlaid(before, joined(joined(first.records, second.records), third.records)));
  EXPECT_TRUE(outcome.contents.losses.empty());
  EXPECT_FALSE(mentions(join(outcome.contents.notes), {"IDs repeat"}));
  options.lammps_run = 1;
  EXPECT_EQ(read().records, before);
}

TEST_F(LammpsRestart, FollowsARestartThatAppendsOnFewerRanks) {
  const Frames left({0, 10, 20}, 1), right({0, 10, 20}, 4);
  const Frame again(10, 6), later(30, 5);
  write("dump.0", left.text + again.text + later.text);
  write("dump.1", right.text);
  const RecordsByStep before = joined(left.records, right.records);
  const Outcome outcome = read(2);
  EXPECT_EQ(outcome.records, overlaid(before, {{10, again.records}, {30, later.records}}));
  EXPECT_TRUE(outcome.contents.losses.empty());
  EXPECT_TRUE(mentions(join(outcome.contents.notes), {"dump.1 ends", "fewer ranks"}));

  // With atoms missing, the second rank's file has been cut off.
  write("dump.0", left.text + Frame(10, 3).text);
  EXPECT_EQ(read().records, before);
  EXPECT_TRUE(mentions(join(read().contents.losses), {"dump.1 is cut off before step 10"}));
}

TEST_F(LammpsRestart, PassesOverFilesThatARestartOnFewerRanksLeftBehind) {
  RecordsByStep expected;
  for (const int step : {0, 10, 20, 30}) {
    const Frame left(step, 3, 1), right(step, 3, 4);
    write(concat("dump.", step, ".0"), left.text);
    write(concat("dump.", step, ".1"), right.text);
    expected[step] = left.records + right.records;
  }
  const auto restart = [&](std::initializer_list<int> steps, int atoms) {
    for (const int step : steps) {
      const Frame all(step, atoms);
      write(concat("dump.", step, ".0"), all.text);
      expected[step] = all.records;
    }
    const Outcome outcome = read(2);
    EXPECT_EQ(outcome.records, expected);
    return join(outcome.contents.notes);
  };
  EXPECT_TRUE(mentions(restart({10, 20}, 6), {"2 step(s) from 10 to 20", "dump.10.1"}));
  EXPECT_TRUE(mentions(restart({10, 20, 30, 40, 50}, 7), {"3 step(s) from 10 to 30"}));
}

TEST_F(LammpsRestart, NeverTakesOneRankThatWasNotOverwrittenForARun) {
  const Frames left({20, 30}, 1), right({20, 30}, 4);
  write("dump.0", left.text);
  write("dump.1", right.text);
  write("dump.2", Frames({0, 10, 20}, 5).text);
  const Outcome outcome = read(2);
  EXPECT_EQ(outcome.records, joined(left.records, right.records));
  EXPECT_TRUE(mentions(join(outcome.contents.losses), {"dump.2 is the only", "overwritten"}));
}

TEST_F(LammpsRestart, KeepsARankThatHoldsOnlyNewAtoms) {
  const Frames left({0, 10}, 1);
  const Frame added(10, 2, 4);
  write("dump.0", left.text);
  write("dump.1", header(0, 0) + added.text);
  EXPECT_EQ(read().records.at(10), left.records.at(10) + added.records);
}

TEST_F(LammpsRestart, SuggestsARunIfTheirColumnsDiffer) {
  write("dump", Frames({0, 10}, 1).text + header(0, 1, "id x") + "1 2\n");
  EXPECT_TRUE(mentions(read().error, {"columns change", "one of the 2 runs with --run"}));
  options.lammps_run = 2;
  EXPECT_EQ(read().records, (RecordsByStep{{0, packed(int64_t{1}, 2.0)}}));
}

TEST_F(LammpsRestart, LosesOnlyTheStepOfADamagedFrame) {
  const Frames before({0}, 1), after({20}, 1);
  const std::string sound = Frame(10, 3).text;
  for (const std::string& frame :
       {replaced(sound, "TIMESTEP\n10", "TIMESTEP\nten"), replaced(sound, "ATOMS\n3", "ATOMS\n2"),
        replaced(sound, "ATOMS\n3", "ATOMS\n-"), replaced(sound, "0 2\n", ""),
        replaced(sound, "ITEM: ATOMS", "ITEM: ATMS"), replaced(sound, " id c_ke", ""),
        replaced(sound, "ITEM: NUMBER OF ATOMS\n3\n", "")}) {
    write("dump", before.text + frame + after.text);
    options.steps = {};
    const Outcome outcome = read(2);
    EXPECT_EQ(outcome.records, overlaid(before.records, after.records)) << frame;
    EXPECT_TRUE(mentions(join(outcome.contents.losses), {"dump, line "})) << frame;
    for (const char* steps : {"0", "20", "last"}) {
      options.steps = StepRange::parse(steps);
      EXPECT_TRUE(read().contents.losses.empty()) << steps << frame;
    }
  }
}

TEST_F(LammpsRestart, LosesOnlyTheStepOfAFileThatCannotBeRead) {
  const Frames before({0}, 1), after({20}, 1);
  write("dump.0", before.text);
  write("dump.20", after.text);
  std::string gzip = gzipped(Frame(10, 3000).text);
  gzip[gzip.size() - 6] ^= 1;
  const std::map<std::string, std::string> causes{
      {gzip, "cannot decompress"},
      {header(10, 1) + std::string(2 << 20, '\0'), "a line of more than"},
      {"\x28\xb5\x2f\xfd", "zstd"}};
  for (const auto& [bytes, cause] : causes) {
    write("dump.10", bytes);
    const Outcome outcome = read(2);
    EXPECT_EQ(outcome.records, overlaid(before.records, after.records)) << cause;
    EXPECT_TRUE(mentions(join(outcome.contents.losses), {"dump.10", cause}));
  }
}

}  // namespace
}  // namespace riffle::importing
