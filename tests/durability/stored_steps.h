// A dataset of small steps, for tests of what writers and maintenance do to its directory.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "formats/dataset/dataset_writer.h"
#include "tests/query/test_values.h"

namespace riffle::test {

namespace fs = std::filesystem;
using Steps = std::vector<int64_t>;

class StoredSteps : public testing::Test {
 protected:
  StepId write(int64_t step) {
    return data.write(step, particles(data.schema(), 2000, KeyShape::uniform, ++seed)).id;
  }

  DatasetWriter open(IfExists if_exists, std::optional<int64_t> resume_after = {}) const {
    return {directory, data.schema(), if_exists, resume_after};
  }

  static Manifest begin_empty(DatasetWriter& writer, int64_t step) {
    Manifest manifest;
    manifest.id = writer.begin_step(step);
    manifest.logs.resize(1);
    return manifest;
  }

  static void commit_empty(DatasetWriter& writer, int64_t step) {
    Manifest manifest = begin_empty(writer, step);
    writer.commit(manifest);
  }

  // The dataset has the records of just these steps, as they were written last.
  void expect_rows(const Steps& steps) {
    const auto chosen = [&](const RowView& row) {
      return std::ranges::count(steps, row.step()) > 0;
    };
    EXPECT_TRUE(same_in_key_order(data.schema(), TestQuery(open_dataset(path)).rows(),
                                  model_rows(data, chosen)));
    EXPECT_EQ(riffle_verify(path, nullptr, nullptr, nullptr, nullptr), RIFFLE_OK)
        << riffle_last_error();
  }

  size_t entries() const { return directory.files().list(path).size(); }

  TestDataset data{particle_schema(RIFFLE_F32)};
  const DatasetDirectory& directory = data.directory();
  const char* path = data.path().c_str();
  std::string outside = data.path() + ".outside";
  uint64_t seed = 0;
};

}  // namespace riffle::test
