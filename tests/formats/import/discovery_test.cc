// Files and directories in formats that are not read: each is named, and none is misread.
#include "tests/formats/import/input_fixture.h"
#include "tests/formats/import/lammps/lammps_text.h"

namespace riffle::importing {
namespace {

using namespace std::string_literals;

struct Sample {
  std::string format;  // as a message names it
  std::string inner;   // the file's path within a directory, if the format is one
  std::string bytes;
};

std::vector<Sample> samples() {
  const std::string zeros(64, '\0');
  const std::string gadget = packed(256, 0, 2) + std::string(248, '\0') + packed(256, 24) + zeros;
  return {{"ADIOS2", "/md.idx", "ADIOS-BP v2.9.2 Index Table"},
          {"ADIOS2", "", zeros + "ADIOS-BP v2.4.0" + std::string(41, '\0')},
          {"AMReX", "/Header", "HyperCLaw-V1.1\n3\nEx\n"},
          {"AMReX", "/Header", "Version_Two_Dot_One_double\n3\n"},
          {"Gadget", "", gadget},
          {"Gadget", "", "\0\0\0\x08HEAD"s + zeros},
          {"binary2txt", "", packed(int64_t{-10}) + "DUMPCUSTOM" + zeros},
          {"LAMMPS restart", "", "LammpS RestartT" + zeros},
          {"XYZ", "", "2\nAtoms. Timestep: 0\n1 0 0 0\n2 0.5 0.5 0\n"},
          {"XYZ", "", "1\r\n\r\nCu 0 0 1e-3 7\r\n"},
          {"Parquet", "", "PAR1\x15\x04" + zeros + "PAR1"},
          {"zstd", "", "\x28\xb5\x2f\xfd" + zeros},
          {"gzip", "", gzipped(zeros)},
          {".npz", "", "PK\x03\x04" + zeros + "arr_0.npy"}};
}

class Discovery : public InputTest {
 protected:
  void add(const Sample& sample, const std::string& name) const {
    write(name + sample.inner, sample.bytes);
    if (sample.inner == "/md.idx") write(name + "/md.0", "metadata");
  }
};

TEST_F(Discovery, NamesAKnownFormatAndNeverAdvisesOrObeysASchema) {
  const std::vector<std::string> directory = options.paths;
  for (const Sample& sample : samples()) {
    for (const std::string name : {"output", "e.0.0"}) {
      add(sample, name);
      for (const auto& paths : {directory, {path(name)}}) {
        for (const auto& schema :
             {std::optional<InputSchema>(), std::optional(parse_schema("a:u8"))}) {
          options.paths = paths;
          options.schema = schema;
          const std::string error = read(2).error;
          EXPECT_TRUE(mentions(error, {path(name), sample.format}));
          EXPECT_FALSE(mentions(error, {"--schema"})) << error;
        }
      }
      remove(name);
    }
  }
}

TEST_F(Discovery, NotesEveryKnownFormatThatItPassesOver) {
  const Frame frame(0, 2);
  write("dump", frame.text);
  write("log.lammps", "LAMMPS (2 Aug 2023)\nStep Temp E_pair\n0 3 -6.77\n");
  EXPECT_TRUE(read().contents.notes.empty());
  const std::vector<Sample> all = samples();
  for (size_t i = 0; i < all.size(); ++i) add(all[i], concat("other", i, "x"));
  const Outcome outcome = read(2);
  EXPECT_EQ(outcome.records, (RecordsByStep{{0, frame.records}}));
  for (size_t i = 0; i < all.size(); ++i) {
    EXPECT_TRUE(mentions(join(outcome.contents.notes), {concat("other", i, "x"), all[i].format}));
  }
}

TEST_F(Discovery, KnowsAPartOfADirectoryByTheWhole) {
  add(samples().front(), "run.bp5");
  options.paths = {path("run.bp5/md.0")};
  options.schema = parse_schema("a:u8");
  EXPECT_TRUE(mentions(read().error, {"md.0", "ADIOS2"}));
}

TEST_F(Discovery, DoesNotTakeTextForRecords) {
  write("table.csv", "id,energy\n1,0.25\n2,0.5\n3,0.75\n4,1.25\n");
  options.paths = {path("table.csv")};
  EXPECT_FALSE(mentions(read().error, {"--schema"}));
  options.schema = parse_schema("a:u8");
  EXPECT_TRUE(mentions(read().error, {"table.csv is text", ".npy"}));
}

}  // namespace
}  // namespace riffle::importing
