// Damaged and unusual .npy files. What NumPy itself writes is tested in tests/replay.
#include "tests/formats/import/input_fixture.h"
#include "tests/formats/import/lammps/lammps_text.h"

namespace riffle::importing {
namespace {

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string header =
      concat("{'descr': ", type, ", 'fortran_order': False, 'shape': ", shape, ", }  \n");
  return "\x93NUMPY" + packed(uint16_t{1}, static_cast<uint16_t>(header.size())) + header + data;
}

using Npy = InputTest;

TEST_F(Npy, LosesOnlyTheStepOfAFileCutAtAnyByte) {
  const std::string records = packed(0.5, 7, 1.5, 8);
  const std::string whole = npy("[('energy', '<f8'), ('id', '<i4')]", "(2L,)", records);
  write("p_20.npy", whole);
  for (size_t size = 0; size < whole.size(); ++size) {
    write("p_10.npy", whole.substr(0, size));
    const Outcome outcome = read(1 + size % 3);
    EXPECT_EQ(outcome.records, (RecordsByStep{{20, records}})) << size;
    EXPECT_TRUE(mentions(join(outcome.contents.losses), {"p_10.npy"})) << size;
  }
}

TEST_F(Npy, SharesOutStepsWhoseRowsAreInterleaved) {
  std::string rows;
  RecordsByStep expected;
  for (int i = 0; i < 1000; ++i) {
    const auto step = static_cast<int16_t>(i * i % 7 - 1);
    rows += packed(i, step, 0.5 * i);
    expected[step] += packed(i, 0.5 * i);
  }
  write("rows.npy", npy("[('id', '<i4'), ('step', '<i2'), ('x', '<f8')]", "(1000,)", rows));
  for (const size_t ranks : {1, 3}) EXPECT_TRUE(read(ranks).records == expected);
}

TEST_F(Npy, SaysWhatIsWrongWithAHeader) {
  const auto error_with = [&](const std::string& type, const std::string& shape) {
    write("p.npy", npy(type, shape, packed(1.0, 2.0)));
    return read().error;
  };
  EXPECT_TRUE(mentions(error_with("'<f8'", "(1,)"), {"p.npy has 8 bytes after its 1 rows"}));
  EXPECT_TRUE(mentions(error_with("'<f8'", "(2305843009213693954,)"), {"cut off"}));
  EXPECT_TRUE(mentions(error_with("'<f8'", "(1, 99999999999)"), {"rows are too long"}));
  EXPECT_TRUE(mentions(error_with("'<f8'", "(-2,)"), {"length '-2'"}));
  EXPECT_TRUE(mentions(error_with("'<f8'", "()"), {"0 dimensions"}));
  EXPECT_TRUE(mentions(error_with("[('a', '|O')]", "(2,)"), {"'a' has the type '|O'", "astype"}));
  EXPECT_TRUE(mentions(error_with("[('a', '<f8', (0,))]", "(2,)"), {"no elements"}));
  EXPECT_TRUE(mentions(error_with("[('', '|V8')]", "(2,)"), {"no named field"}));
  EXPECT_TRUE(mentions(error_with(std::string(999, '['), "(2,)"), {"p.npy", "numpy.save"}));
}

TEST_F(Npy, GivesWayToASimulationsOutputInTheSameDirectory) {
  const Frame frame(0, 2);
  write("dump", frame.text);
  write("result.npy", npy("'<f8'", "(1,)", packed(1.0)));
  const Outcome outcome = read();
  EXPECT_EQ(outcome.records, (RecordsByStep{{0, frame.records}}));
  EXPECT_TRUE(mentions(join(outcome.contents.notes), {"result.npy is a NumPy array"}));
}

}  // namespace
}  // namespace riffle::importing
