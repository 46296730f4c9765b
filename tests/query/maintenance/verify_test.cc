#include "query/maintenance/verify.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <numeric>

#include "formats/dataset/bounds_file.h"
#include "libindex/arena.h"
#include "libindex/id_entries.h"
#include "libindex/pointer_run_builder.h"
#include "libindex/run_reader.h"
#include "query/maintenance/open_log.h"
#include "tests/query/test_values.h"

namespace riffle::test {
namespace {

std::string problems_of(const TestDataset& data, size_t memory = kVerifyMemory) {
  std::string text;
  for (const std::string& line :
       verify_dataset(data.directory().files(), data.path(), "all", {}, memory).problems) {
    text += line + "\n";
  }
  return text;
}

// One source run in two logs that share a file with an unused slot. A test may falsify anything
// before it is written; every checksum comes out right.
struct Forgery {
  struct IdEntry {
    uint32_t log;
    bool local;
    NarrowPair pair;
  };

  struct IndexEntry {
    Key value;
    uint32_t log;
    uint64_t block;
  };

  // With `mixed`, every third ID goes to a local run.
  explicit Forgery(bool mixed = false) : order(700), keys(order.size()) {
    const KeyedSchema& schema = data.schema();
    records = particles(schema, order.size(), KeyShape::uniform, 1);
    const auto key_of_row = [&](uint32_t row) -> Key {
      return key_at<float>(&records[row * schema.record_size() + schema.key_field().offset]);
    };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, key_of_row);
    std::ranges::transform(order, keys.begin(), key_of_row);
    const StridedValues mass = schema.fields()[kMassField].in(records.data(), schema.record_size());
    for (const uint32_t row : order) masses.push_back(load<double>(mass[row]));
    const std::vector<uint64_t> sorted_ids(order.begin(), order.end());
    for_each_id_entry(
        sorted_ids, rows_in_block(schema.record_size(), Layout::rows),
        [&](IdHash hash, uint32_t block) {
          const bool local = mixed && ids.size() % 3 == 0;
          ids.push_back({local ? 0 : hash.owner(2), local, {hash.fingerprint(), block}});
        });
  }

  void index_x() {
    const Schema& schema = data.schema();
    manifest.indexes.push_back({kXField, {}});
    const StridedValues x = schema.fields()[kXField].in(records.data(), schema.record_size());
    for (size_t i = 0; i < order.size(); ++i) {
      entries.push_back(
          {key_at<float>(x[order[i]]), 0, i / rows_in_block(schema.record_size(), Layout::rows)});
    }
  }

  void write_log(uint32_t number) {
    const KeyedSchema& schema = data.schema();
    Arena arena(kMiB);
    LogWriter log(data.directory().files(),
                  data.directory().log_address(manifest.id, number, {0, 2 * number, 3}),
                  WriteMode::shared, arena.take(LogWriter::kLeastMemory));
    const MutableBytes pairs = arena.take(64 * kKiB);
    const MutableBytes scratch = arena.take(64 * kKiB);
    if (number == 0) {
      const RecordStorage storage{.compression = Compression::none, .weight = manifest.weight};
      run = RecordRunBuilder(schema, storage, {}, log, workers)
                .write(RunKind::source, Layout::rows, records.data(), order, {});
    }
    for (const RunKind kind : {RunKind::pointer, RunKind::id, RunKind::local_id}) {
      PointerRunBuilder builder(schema, kind, pairs, scratch, log, workers);
      if (kind == RunKind::pointer && number == 1) {
        if (manifest.weight)
          builder.carry(schema.fields()[*manifest.weight], arena.take(128 * kKiB));
        builder.add_keys(target, keys, bytes_of(std::span(masses)).data());
      }
      for (const IdEntry& entry : ids) {
        const RunKind wanted = entry.local ? RunKind::local_id : RunKind::id;
        if (entry.log == number && kind == wanted) builder.add_ids(0, {&entry.pair, 1});
      }
      builder.flush();
    }
    if (!manifest.indexes.empty()) {
      PointerRunBuilder builder(schema, RunKind::index, pairs, scratch, log, workers, kXField);
      for (const IndexEntry& entry : entries) {
        if (number == 1)
          builder.add_keys({entry.log, 0}, {&entry.value, 1}, nullptr, {&entry.block, 1});
      }
      builder.flush();
      manifest.indexes[0].logs.push_back(builder.totals());
    }
    manifest.logs.push_back(log.finish());
  }

  const TestDataset& commit() {
    DatasetWriter writer(data.directory(), data.schema(), IfExists::append, std::nullopt);
    manifest.id = writer.begin_step(7);
    manifest.records = order.size();
    write_log(0);
    write_log(1);
    writer.commit(manifest);
    return data;
  }

  // Changes a byte of a frame in a log, and mends its checksum.
  void rewrite(Extent frame, size_t at, uint8_t bits = 1, uint32_t log = 0) {
    Buffer bytes = OpenLog(data.directory(), manifest, log).reader().read_frame(frame);
    bytes[at] ^= bits;
    const uint64_t checksum =
        frame_checksum(hash_bytes(bytes), log_salt(manifest.id.attempt, log), frame.offset);
    bytes.resize(frame.size);
    store(&bytes[frame.size - kChecksumSize], checksum);
    const auto file = data.directory().files().create(log_path(), WriteMode::shared);
    manifest.logs[log].place.for_each_piece(
        frame.offset, Bytes(bytes),
        [&](uint64_t to, Bytes piece) { file->write_all(to, piece, log_path()); });
  }

  std::string log_path() const { return data.directory().log_path(manifest.id, 0); }

  TestDataset data{particle_schema(RIFFLE_F32)};
  Workers workers{1};
  Buffer records;
  std::vector<uint32_t> order;
  std::vector<Key> keys;
  std::vector<double> masses;  // that the pointers carry, if the manifest has a weight
  Target target;
  std::vector<IdEntry> ids;
  std::vector<IndexEntry> entries;
  Manifest manifest;
  Run run;
};

TEST(Verify, PassesEveryKindOfRunInAnyMemory) {
  for (const riffle_type type : kKeyTypes) {
    TestDataset data(particle_schema(type, type == RIFFLE_F64 ? 500 : 0));
    int64_t step = 0;
    for (const KeyShape shape : kKeyShapes) {
      Buffer records = particles(data.schema(), 3000, shape, ++step);
      for (size_t at = 0; step % 2 == 0 && at < records.size(); at += data.schema().record_size()) {
        store<uint64_t>(&records[at + data.schema().id_field()->offset], at % 61);
      }
      data.write(step, records, stored_in_way(step + type, {.pointer_run_rows = 150}));
    }
    data.write(-1, {});
    EXPECT_EQ(problems_of(data), "");
    EXPECT_EQ(problems_of(data, 200), "");
  }
}

TEST(Verify, NoticesAFlipAnywhereInAnyFile) {
  Forgery forgery;
  const TestDataset& data = forgery.commit();
  ASSERT_EQ(problems_of(data), "");
  uint64_t bytes = 0;
  for (const std::string& path : {forgery.log_path(), data.directory().catalog_path(),
                                  data.directory().manifest_path(forgery.manifest.id)}) {
    const uint64_t size = std::filesystem::file_size(path);
    bytes += size;
    for (uint64_t offset = 0; offset < size; offset += 1 + size / 600) {
      TestDataset::flip_bit(path, offset);
      EXPECT_MENTIONS(problems_of(data), path + " is damaged at offset ") << offset;
      TestDataset::flip_bit(path, offset);
    }
    for (const uint64_t wrong_size : {size + 1, size - 1}) {
      std::filesystem::copy_file(path, path + ".kept");
      std::filesystem::resize_file(path, wrong_size);
      EXPECT_MENTIONS(problems_of(data), path + " is damaged at offset ");
      std::filesystem::rename(path + ".kept", path);
    }
  }
  EXPECT_EQ(verify_dataset(data.directory().files(), data.path(), "7").bytes, bytes);
}

TEST(Verify, ComparesAFurtherIndexWithTheRecords) {
  using Entries = std::vector<Forgery::IndexEntry>;
  const auto problems_after = [](const std::function<void(Entries&)>& falsify) {
    Forgery forgery;
    forgery.index_x();
    falsify(forgery.entries);
    return problems_of(forgery.commit());
  };
  EXPECT_EQ(problems_after([](Entries&) {}), "");
  for (const auto& falsify : std::vector<std::function<void(Entries&)>>{
           [](Entries& e) { e[5].value ^= 1; }, [](Entries& e) { e[5] = e[6]; },
           [](Entries& e) { std::swap(e[5].block, e[600].block); },
           [](Entries& e) { e[5].log = 1; }}) {
    EXPECT_MENTIONS(problems_after(falsify), "the index of 'x'");
  }
  EXPECT_MENTIONS(problems_after([](Entries& e) { e[5].log = 2; }), "does not exist");
}

TEST(Verify, SeesThroughRightChecksums) {
  const auto problems_after = [](const std::function<void(Forgery&)>& falsify, bool mixed = false) {
    Forgery forgery(mixed);
    falsify(forgery);
    std::string problems = problems_of(forgery.commit());
    EXPECT_EQ(problems_of(forgery.data, 1), problems);
    return problems;
  };
  EXPECT_MENTIONS(problems_after([](Forgery& f) { std::swap(f.order[3], f.order[9]); }),
                  "out of order");
  const auto swap_blocks = [](Forgery& f) {
    const size_t rows = rows_in_block(f.data.schema().record_size(), Layout::rows);
    std::swap_ranges(&f.order[0], &f.order[rows], &f.order[rows]);
  };
  EXPECT_MENTIONS(problems_after(swap_blocks), "out of range");
  EXPECT_MENTIONS(problems_after([](Forgery& f) { ++f.keys[300]; }), "pointers to a run");
  EXPECT_MENTIONS(problems_after([](Forgery& f) { f.target.number = 1; }), "no source run");
  EXPECT_MENTIONS(problems_after([](Forgery& f) { f.target.log = 2; }), "does not exist");

  const std::vector<std::function<void(Forgery&)>> wrong_ids = {
      [](Forgery& f) { f.ids.pop_back(); }, [](Forgery& f) { f.ids.push_back(f.ids.back()); },
      [](Forgery& f) { f.ids[1].log ^= 1; }, [](Forgery& f) { f.ids[1] = f.ids[2]; },
      [](Forgery& f) { std::swap(f.ids[1].pair.tag, f.ids[400].pair.tag); },
      // The lowest bit that a run of 128 to 255 entries keeps.
      [](Forgery& f) { f.ids[1].pair.key ^= 1U << 17; }, [](Forgery& f) { f.ids.clear(); }};
  for (const bool mixed : {false, true}) {
    EXPECT_EQ(problems_after([](Forgery&) {}, mixed), "");
    for (const auto& falsify : wrong_ids) {
      EXPECT_MENTIONS(problems_after(falsify, mixed), "the ID index disagrees");
    }
  }
  EXPECT_MENTIONS(problems_after([](Forgery& f) { f.ids.back().pair.tag = 99; }), "does not exist");
  EXPECT_MENTIONS(problems_after([](Forgery& f) { f.ids[0].log = 1; }, true), "another log");
}

TEST(Verify, ChecksZoneMapsAndBlockIndexes) {
  Forgery forgery;
  const TestDataset& data = forgery.commit();
  const Extent map = zone_map_extent(data.schema(), forgery.run, 4);
  forgery.rewrite(map, 8);
  EXPECT_MENTIONS(problems_of(data), "the zone map of 'y' is wrong for block 1");
  forgery.rewrite(map, 8);

  const BlockIndex index =
      read_block_index(OpenLog(data.directory(), forgery.manifest, 0).reader(), forgery.run);
  forgery.rewrite(index.extent(1), data.schema().key_field().offset);
  EXPECT_MENTIONS(problems_of(data), "a block disagrees with its index");
}

TEST(Verify, ChecksWeightsAndTheirSums) {
  for (const bool wrong_weight : {false, true}) {
    Forgery forgery;
    forgery.manifest.weight = kMassField;
    if (wrong_weight) ++forgery.masses[300];
    const TestDataset& data = forgery.commit();
    if (wrong_weight) {
      EXPECT_MENTIONS(problems_of(data), "pointers to a run");
      continue;
    }
    ASSERT_EQ(problems_of(data), "");
    const OpenLog owner(data.directory(), forgery.manifest, 1);
    forgery.rewrite(owner.reader().read_runs(data.schema())[0].sums(), 5, 1, 1);
    EXPECT_MENTIONS(problems_of(data), "the sum of weights is wrong for block 0");
  }
}

TEST(Verify, ChecksTheBoundsOfRunsAndLogs) {
  Forgery forgery;
  const TestDataset& data = forgery.commit();
  const Extent footer = forgery.manifest.logs[0].footer();
  const Buffer page = OpenLog(data.directory(), forgery.manifest, 0).reader().read_frame(footer);
  const Buffer& bounds = forgery.run.bounds;
  forgery.rewrite(
      footer, std::search(page.begin(), page.end(), bounds.begin(), bounds.end()) - page.begin());
  EXPECT_MENTIONS(problems_of(data), "a run's bounds of 'cell' are wrong");

  TestDataset other(particle_schema(RIFFLE_F32));
  const Manifest manifest = other.write(1, particles(other.schema(), 3000, KeyShape::uniform, 1));
  other.directory().files().remove(other.directory().bounds_path(manifest.id));
  EXPECT_MENTIONS(problems_of(other), "bounds is missing");
  BoundsWriter(other.directory(), manifest.id).add(ZoneMap(RIFFLE_I16, manifest.logs.size()));
  EXPECT_MENTIONS(problems_of(other), "the bounds of 'cell' are wrong for log 0");
}

TEST(Verify, ChecksTargetsThatNoPointerUses) {
  Forgery forgery;
  const TestDataset& data = forgery.commit();
  const OpenLog owner(data.directory(), forgery.manifest, 1);
  // The table's one stretch grows from one target to three.
  forgery.rewrite(owner.reader().read_runs(data.schema())[0].side(), 3, 2, 1);
  EXPECT_MENTIONS(problems_of(data), "a pointer leads to no source run");
}

TEST(Verify, GoesOnAndNamesEachDamagedFile) {
  TestDataset data(particle_schema(RIFFLE_F32));
  const Buffer records = particles(data.schema(), 5000, KeyShape::uniform, 1);
  const DatasetDirectory& directory = data.directory();
  const StepId first = data.write(1, records).id;
  const StepId second = data.write(2, records).id;
  data.write(3, records);
  TestDataset::flip_bit(directory.log_path(first, 0), 100);
  TestDataset::flip_bit(directory.log_path(first, 0), 20000);
  directory.files().remove(directory.log_path(first, 2));
  directory.files().remove(directory.manifest_path(second));
  directory.files().make_directory(directory.step_path({4, 4}), Access::by_umask);

  TestValues report;
  EXPECT_EQ(riffle_verify(data.path().c_str(), nullptr, nullptr, nullptr, report.out()),
            RIFFLE_DAMAGED);
  const std::string problems = report.text("problems");
  EXPECT_EQ(report.u64("problem_count"), 4U) << problems;
  EXPECT_EQ(report.u64("records"), 15000U);
  EXPECT_MENTIONS(problems, "step 1: " + directory.log_path(first, 0) + " is damaged at offset 0:");
  EXPECT_MENTIONS(problems, "step 1: " + directory.log_path(first, 2) + " is missing");
  EXPECT_MENTIONS(problems, "step 2: " + directory.manifest_path(second) + " is missing");
  EXPECT_EQ(riffle_verify(data.path().c_str(), "last", nullptr, nullptr, nullptr), RIFFLE_OK);
  EXPECT_EQ(riffle_verify(data.path().c_str(), "9", nullptr, nullptr, nullptr), RIFFLE_NOT_FOUND);

  directory.files().remove(directory.catalog_path());
  EXPECT_MENTIONS(problems_of(data), directory.catalog_path() + " is missing");
  EXPECT_MENTIONS(problems_of(data), directory.log_path(first, 2) + " is missing");
}

TEST(Verify, TakesNoChangeBesideItForDamage) {
  TestDataset data(particle_schema(RIFFLE_F32));
  for (int step = 1; step <= 3; ++step) {
    data.write(step, particles(data.schema(), 4000, KeyShape::uniform, step));
  }
  const riffle_progress meddle = [](void* context, uint64_t done, uint64_t) {
    auto& dataset = *static_cast<TestDataset*>(context);
    if (done != 1000) return 0;
    dataset.write(1, particles(dataset.schema(), 10, KeyShape::uniform, 9));
    return riffle_drop(dataset.path().c_str(), "2", nullptr);
  };
  TestValues report;
  check(riffle_verify(data.path().c_str(), nullptr, meddle, &data, report.out()));
  EXPECT_EQ(report.u64("steps"), 2U);
  EXPECT_EQ(report.u64("records"), 4010U);

  const riffle_progress cancel = [](void*, uint64_t done, uint64_t) { return done > 0 ? 1 : 0; };
  EXPECT_EQ(riffle_verify(data.path().c_str(), nullptr, cancel, nullptr, nullptr),
            RIFFLE_CANCELLED);
}

}  // namespace
}  // namespace riffle::test
