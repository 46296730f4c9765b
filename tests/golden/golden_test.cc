#include <gtest/gtest.h>

#include "formats/dataset/dataset_directory.h"
#include "tests/golden/goldens.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

TEST(Golden, EveryDatasetIsReadWhole) {
  for (const Golden& golden : goldens()) {
    SCOPED_TRACE(golden.name);
    EXPECT_NO_THROW(check_dataset(golden.path(RIFFLE_GOLDEN_FOLDER), golden.type, golden.contents));
  }
}

TEST(Golden, ACatalogWithAPageIsReadWhole) {
  const Golden golden = paged_golden();
  const std::string path = golden.path(RIFFLE_GOLDEN_FOLDER);
  EXPECT_NO_THROW(check_records(path, golden.type, golden.contents));
  EXPECT_EQ(DatasetDirectory(*posix_file_system(), path).read_catalog_head().pages.size(), 1U);
}

// They have every placement and layout, in both formats. Each --gtest_repeat draws new ones.
TEST(Golden, RandomAnalysesAgreeWithTheModel) {
  static Random random(1);
  for (const Golden& golden : goldens()) {
    const Reader reader(golden.path(RIFFLE_GOLDEN_FOLDER), "threads=2 memory=4MiB");
    for (const auto& [step, recipe] : golden.contents) {
      SCOPED_TRACE(testing::Message() << golden.name << ", step " << step);
      const Records records(golden.type, recipe);
      for (int left = (golden.making == Making::in_turns ? 20 : 150) / kThinning; left > 0;
           --left) {
        EXPECT_NO_THROW(ask_for_an_analysis({reader, step, records}, random));
      }
    }
  }
}

TEST(Golden, AttributesAndTimesAreRead) {
  for (const Golden& golden : goldens()) {
    SCOPED_TRACE(golden.name);
    const Reader reader(golden.path(RIFFLE_GOLDEN_FOLDER));
    EXPECT_EQ(text_in(made(riffle_values_destroy, riffle_dataset_attributes, reader.get()), "deck"),
              kGoldenDeck);
    for (const auto& [step, recipe] : golden.contents) {
      const auto attributes =
          made(riffle_values_destroy, riffle_step_attributes, reader.get(), step);
      EXPECT_EQ(array_in<uint64_t>(attributes, "seed").at(0), recipe.seed);
      EXPECT_EQ(array_in<double>(reader.step_info(step), "time").at(0) * 2, step);
    }
  }
}

TEST(Golden, EachStatesItsFormat) {
  std::vector<uint64_t> versions;
  for (const Golden& golden : goldens()) {
    const Reader reader(golden.path(RIFFLE_GOLDEN_FOLDER));
    const auto info = made(riffle_values_destroy, riffle_dataset_info, reader.get());
    versions.push_back(array_in<uint64_t>(info, "format_version").at(0));
    EXPECT_EQ(reader.fact(reader.steps().at(0), "format_version"), versions.back());
  }
  EXPECT_EQ(versions, (std::vector<uint64_t>{1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2}));
}

TEST(Golden, TheyCoverEveryKindOfRunAndSharedFiles) {
  const auto files = posix_file_system();
  std::array<uint64_t, kKindsInManifest> entries{};
  uint32_t most_slots = 0;
  size_t indexes = 0;
  for (const Golden& golden : goldens()) {
    const DatasetDirectory directory(*files, golden.path(RIFFLE_GOLDEN_FOLDER));
    const Catalog catalog = directory.read_catalog();
    for (const CatalogEntry& entry : catalog.steps) {
      const Manifest manifest = directory.read_manifest(catalog, entry);
      for (size_t kind = 0; kind < kKindsInManifest; ++kind) {
        entries[kind] += manifest.count_of(static_cast<RunKind>(kind));
      }
      indexes += manifest.indexes.size();
      most_slots = std::max(most_slots, manifest.logs[0].place.slots);
    }
  }
  for (size_t kind = 0; kind < kKindsInManifest; ++kind)
    EXPECT_GT(entries[kind], 0U) << "kind " << kind;
  EXPECT_GT(indexes, 0U);
  EXPECT_GT(most_slots, 1U);
}

}  // namespace
}  // namespace riffle::model
