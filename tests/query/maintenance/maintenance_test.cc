// Rebuilding a catalog, dropping steps and compacting.
#include <gtest/gtest.h>

#include <filesystem>

#include "formats/base/checksum.h"
#include "formats/dataset/sealed_file.h"
#include "query/maintenance/open_log.h"
#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

namespace fs = std::filesystem;
using Steps = std::vector<int64_t>;

class MaintenanceTest : public testing::Test {
 protected:
  MaintenanceTest() {
    for (int step = 1; step <= 3; ++step) ids.push_back(write(step, step));
  }

  StepId write(int64_t step, uint64_t seed) {
    return data.write(step, particles(data.schema(), 2000, KeyShape::uniform, seed)).id;
  }

  // Leaves a step's files behind through `change`, as a job killed before its tidying would.
  void keeping_files(const StepId& id, const std::function<void()>& change) {
    fs::copy(directory.step_path(id), out);
    change();
    fs::rename(out, directory.step_path(id));
  }

  TestValues rebuild() {
    TestValues report;
    check(riffle_rebuild_catalog(path, report.out()));
    return report;
  }

  riffle_status compact(const std::string& to, Settings settings = {},
                        const char* steps = nullptr) {
    const riffle_options options = options_of(settings);
    return riffle_compact(path, steps, to.c_str(), &options, nullptr, nullptr);
  }

  void expect_rows_in(const std::string& dataset, const Steps& steps) {
    const auto chosen = [&](const RowView& row) {
      return std::ranges::count(steps, row.step()) > 0;
    };
    EXPECT_TRUE(same_in_key_order(data.schema(), TestQuery(open_dataset(dataset)).rows(),
                                  model_rows(data, chosen)));
    EXPECT_EQ(riffle_verify(dataset.c_str(), nullptr, nullptr, nullptr, nullptr), RIFFLE_OK)
        << riffle_last_error();
  }

  TestDataset data{particle_schema(RIFFLE_F32)};
  const DatasetDirectory& directory = data.directory();
  const char* path = data.path().c_str();
  std::string out = data.path() + ".out";
  std::vector<StepId> ids;
};

TEST_F(MaintenanceTest, RebuildsTheSameCatalogFromTheNewestAttempts) {
  keeping_files(ids[1], [&] { write(2, 99); });
  Catalog before = directory.read_catalog();
  before.obsolete.clear();
  TestDataset::flip_bit(directory.catalog_path(), 20);
  EXPECT_EQ(rebuild().text("problems"),
            directory.step_path(ids[1]) + " is left out: the step was written again later\n");
  EXPECT_EQ(directory.read_catalog().encode(), before.encode());
  expect_rows_in(path, {1, 2, 3});
}

TEST_F(MaintenanceTest, RebuildListsEveryStepWithAManifestAndRemovesNothing) {
  fs::remove(directory.catalog_path());
  TestDataset::flip_bit(directory.manifest_path(ids[0]), 30);
  fs::resize_file(directory.log_path(ids[2], 1), 100);
  const TestValues report = rebuild();
  EXPECT_EQ(report.array<int64_t>("steps"), (Steps{2, 3}));
  EXPECT_EQ(std::ranges::count(report.text("problems"), '\n'), 1);
  EXPECT_EQ(directory.list().steps.size(), 3U);
  EXPECT_EQ(riffle_verify(path, "3", nullptr, nullptr, nullptr), RIFFLE_DAMAGED);
  check(riffle_drop(path, "3", nullptr));
  expect_rows_in(path, {2});
}

TEST_F(MaintenanceTest, RebuildKeepsAnIntactCatalog) {
  // As a drop that was killed before it removed anything.
  Catalog catalog = directory.read_catalog();
  catalog.retire([&](const StepId& id) { return id == ids[0]; });
  directory.files().write_file(directory.catalog_path(), catalog.encode());
  fs::remove(directory.manifest_path(ids[1]));
  const TestValues report = rebuild();
  EXPECT_EQ(report.array<int64_t>("steps"), (Steps{2, 3}));
  EXPECT_TRUE(report.text("problems").starts_with(directory.step_path(ids[0])));
}

TEST_F(MaintenanceTest, RebuildRefusesANewerFormatAndWhatIsNoDataset) {
  Buffer file = seal(kCatalogMagic, kFormatVersion + 1, {});
  directory.files().write_file(directory.catalog_path(), file);
  EXPECT_EQ(riffle_rebuild_catalog(path, nullptr), RIFFLE_NEWER_FORMAT);
  EXPECT_EQ(fs::file_size(directory.catalog_path()), file.size());

  fs::create_directory(out);
  EXPECT_EQ(riffle_rebuild_catalog(out.c_str(), nullptr), RIFFLE_NOT_FOUND);
  EXPECT_TRUE(fs::is_empty(out));
}

TEST_F(MaintenanceTest, DropFreesStepsBesideALiveWriter) {
  DatasetWriter writer(directory, data.schema(), IfExists::append, std::nullopt);
  Manifest manifest;
  manifest.id = writer.begin_step(4);
  manifest.logs.resize(1);
  uint64_t bytes = 0;
  for (const StepId& id : {ids[0], ids[1]}) {
    for (const auto& file : fs::directory_iterator(directory.step_path(id)))
      bytes += file.file_size();
  }

  EXPECT_EQ(riffle_drop(path, nullptr, nullptr), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(riffle_drop(path, "8", nullptr), RIFFLE_NOT_FOUND);
  TestValues report;
  check(riffle_drop(path, ":2", report.out()));
  EXPECT_EQ(report.array<int64_t>("steps"), (Steps{1, 2}));
  EXPECT_EQ(report.u64("bytes"), bytes);
  writer.commit(manifest);
  EXPECT_EQ(directory.read_catalog().steps.size(), 2U);
  EXPECT_EQ(directory.list().steps.size(), 2U);
  expect_rows_in(path, {3});
}

TEST_F(MaintenanceTest, CompactWritesDisjointRunsInAnyMemory) {
  data.write(4, particles(data.schema(), 60000, KeyShape::extremes, 4), stored_in_way(1));
  data.write(5, {});
  for (const char* memory : {"4MiB", "128MiB"}) {
    check(compact(out, {{"memory", memory},
                        {"if_exists", "overwrite"},
                        {"layout", memory[0] == '4' ? "columns" : "rows"}}));
    expect_rows_in(out, {1, 2, 3, 4, 5});
    const DatasetDirectory copy(directory.files(), out);
    const Catalog catalog = copy.read_catalog();
    const Manifest manifest = copy.read_manifest(catalog, *catalog.find(4));
    ASSERT_EQ(manifest.logs.size(), 1U);
    Key last = 0;
    for (const riffle::Run& run : OpenLog(copy, manifest, 0).reader().read_runs(catalog.schema)) {
      if (run.kind == RunKind::id || run.kind == RunKind::index) continue;
      EXPECT_EQ(run.kind, RunKind::owned);
      EXPECT_LE(std::exchange(last, run.keys.high), run.keys.low);
    }
  }
  TestValues info;
  check(riffle_step_info(open_dataset(out).get(), 4, info.out()));
  EXPECT_EQ(info.text("placement"), "sorted");
  EXPECT_EQ(info.array<double>("time")[0], TestDataset::time_of(4));
  EXPECT_EQ(info.array<float>("key_max")[0], std::numeric_limits<float>::infinity());
  EXPECT_EQ(info.array<float>("key_min")[0], -std::numeric_limits<float>::infinity());
  EXPECT_GT(info.u64("id_stored_bytes"), 60000U);
}

TEST_F(MaintenanceTest, CompactKeepsAttributesAndAppends) {
  DatasetWriter writer(directory, data.schema(), IfExists::append, std::nullopt);
  writer.attributes().set_text("deck", "sheet");
  Manifest manifest;
  manifest.id = writer.begin_step(9);
  manifest.logs.resize(1);
  manifest.attributes.set_number<uint64_t>("cycle", 12);
  writer.commit(manifest);

  check(compact(out, {}, "3:"));
  EXPECT_EQ(compact(out), RIFFLE_EXISTS);
  check(compact(out, {{"if_exists", "append"}, {"compression", "snappy"}}, "1"));
  expect_rows_in(out, {1, 3});
  TestValues of_dataset;
  TestValues of_step;
  check(riffle_dataset_attributes(open_dataset(out).get(), of_dataset.out()));
  check(riffle_step_attributes(open_dataset(out).get(), 9, of_step.out()));
  EXPECT_EQ(of_dataset.text("deck"), "sheet");
  EXPECT_EQ(of_step.u64("cycle"), 12U);
}

TEST_F(MaintenanceTest, CompactRefusesItsInputUnderAnyName) {
  fs::create_directory_symlink(path, out);
  for (const std::string& name : {data.path(), data.path() + "/.", out}) {
    EXPECT_EQ(compact(name, {{"if_exists", "overwrite"}}), RIFFLE_INVALID_ARGUMENT) << name;
  }
  const fs::path links = out + ".links";
  fs::create_directory(links);
  for (const auto& entry : fs::directory_iterator(path))
    fs::create_symlink(entry, links / entry.path().filename());
  const riffle_options overwrite = options_of({{"if_exists", "overwrite"}});
  EXPECT_EQ(riffle_compact(links.c_str(), nullptr, path, &overwrite, nullptr, nullptr),
            RIFFLE_INVALID_ARGUMENT);
  expect_rows_in(path, {1, 2, 3});
}

TEST_F(MaintenanceTest, CompactLeavesWholeStepsWhenItStops) {
  const riffle_progress cancel = [](void*, uint64_t done, uint64_t total) {
    return 2 * done > total ? 1 : 0;
  };
  EXPECT_EQ(riffle_compact(path, nullptr, out.c_str(), nullptr, cancel, nullptr), RIFFLE_CANCELLED);
  expect_rows_in(out, {1});

  TestDataset::flip_bit(directory.log_path(ids[2], 0), 50);
  EXPECT_EQ(compact(out, {{"if_exists", "overwrite"}}), RIFFLE_DAMAGED);
  expect_rows_in(out, {1, 2});
  EXPECT_EQ(DatasetDirectory(directory.files(), out).list().steps.size(), 2U);
}

}  // namespace
}  // namespace riffle::test
