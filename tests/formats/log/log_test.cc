// Frames through real files: every write mode, shared files, and a footer of many pages.
#include <unistd.h>

#include <algorithm>
#include <random>

#include "formats/dataset/dataset_directory.h"
#include "formats/log/log_reader.h"
#include "formats/log/log_writer.h"
#include "tests/formats/fails_with.h"

namespace riffle {
namespace {

class Log : public testing::Test {
 protected:
  struct Frame {
    Extent extent;
    Buffer payload;
  };

  Log() {
    files_->make_directory(directory_.path(), Access::by_umask);
    files_->make_directory(directory_.step_path(id_), Access::like_parent);
    Schema schema;
    schema.add("key", RIFFLE_U64, "");
    schema_ = KeyedSchema::choose(schema, "key", "");
  }

  ~Log() override {
    directory_.remove_step(id_);
    rmdir(directory_.path().c_str());
  }

  // Runs of one frame each, from a few bytes to several chunks; flushed now and then on the way.
  LogEntry write(uint32_t log, LogPlace place, WriteMode mode, std::vector<Frame>& frames) {
    alignas(WritableFile::kAlignment) std::array<uint8_t, LogWriter::kLeastMemory> memory;
    LogWriter writer(directory_.files(), directory_.log_address(id_, log, place), mode, memory);
    std::mt19937 random(log);
    for (Key key = 0; key < 600; ++key) {
      Buffer payload(1 + random() % (key % 100 == 0 ? 600000 : 9000));
      for (size_t i = 0; i < payload.size(); i += 61) payload[i] = static_cast<uint8_t>(random());
      Run run{.kind = RunKind::owned,
              .block_rows = 1,
              .count = 1,
              .keys = {key, key},
              .offset = writer.size()};
      writer.append_frame(payload);
      run.blocks_size = writer.size() - run.offset;
      writer.end_run(run, {}, {});
      frames.push_back({run.blocks(), std::move(payload)});
    }
    return writer.finish();
  }

  void check(uint32_t log, const LogEntry& entry, const std::vector<Frame>& frames) {
    const auto file = files_->open(directory_.log_path(id_, entry.place.file));
    const LogReader reader(directory_.log_address(id_, log, entry.place), entry, *file);
    const std::vector<riffle::Run> runs = reader.read_runs(schema_);
    ASSERT_EQ(runs.size(), frames.size());
    for (size_t i = 0; i < runs.size(); ++i) {
      ASSERT_EQ(runs[i].offset, frames[i].extent.offset);
      ASSERT_EQ(reader.read_frame(runs[i].blocks()), frames[i].payload);
    }
    const LogReader as_another(directory_.log_address(id_, log + 1, entry.place), entry, *file);
    EXPECT_TRUE(fails_with(RIFFLE_DAMAGED, "checksum", [&] { as_another.read_runs(schema_); }));
  }

  uint64_t file_size() { return files_->open(directory_.log_path(id_, 0))->size(); }

  using Run = riffle::Run;
  std::unique_ptr<FileSystem> files_ = posix_file_system();
  DatasetDirectory directory_{*files_, concat(testing::TempDir(), "riffle-log-", random_id())};
  StepId id_{-5, random_id()};
  KeyedSchema schema_;
};

TEST_F(Log, ReadsBackInEveryWriteMode) {
  for (const WriteMode mode : {WriteMode::buffered, WriteMode::direct, WriteMode::automatic}) {
    std::vector<Frame> frames;
    const LogEntry entry = write(0, {}, mode, frames);
    EXPECT_EQ(file_size(), entry.size);
    check(0, entry, frames);
  }
}

// The disk's cache is flushed in the background several times, among the queued writes.
TEST_F(Log, ALongQueuedFileReadsBack) {
  constexpr size_t kChunk = 256 * kKiB;
  constexpr size_t kChunks = 300;
  constexpr size_t kQueued = 4;
  alignas(WritableFile::kAlignment) std::array<uint8_t, kQueued * kChunk> ring;
  const auto file = files_->create(directory_.log_path(id_, 0), WriteMode::direct);
  if (!file->queues()) GTEST_SKIP() << "the temporary directory has no direct I/O";
  for (size_t i = 0; i < kChunks + kQueued; ++i) {
    if (i >= kQueued && file->finish_write() == 0) GTEST_SKIP() << "the kernel queues no writes";
    if (i >= kChunks) continue;
    const MutableBytes chunk = std::span(ring).subspan(i % kQueued * kChunk, kChunk);
    std::ranges::fill(chunk, static_cast<uint8_t>(i));
    file->start_write(i * kChunk, chunk);
  }
  file->sync();

  const auto stored = files_->open(directory_.log_path(id_, 0));
  ASSERT_EQ(stored->size(), kChunks * kChunk);
  Buffer chunk(kChunk);
  for (size_t i = 0; i < kChunks; ++i) {
    ASSERT_EQ(stored->read(i * kChunk, chunk), kChunk);
    ASSERT_EQ(chunk, Buffer(kChunk, static_cast<uint8_t>(i))) << "chunk " << i;
  }
}

TEST_F(Log, SharesAFileWithoutOverlap) {
  std::array<std::vector<Frame>, 3> frames;
  std::array<LogEntry, 3> entries;
  uint64_t end = 0;
  for (const uint32_t slot : {2, 0, 1}) {
    entries[slot] = write(slot, {0, slot, 3}, WriteMode::automatic, frames[slot]);
    end = std::max(end, entries[slot].place.file_end(entries[slot].size));
  }
  EXPECT_EQ(file_size(), end);
  for (const uint32_t slot : {0, 1, 2}) check(slot, entries[slot], frames[slot]);
}

TEST(LogPlace, StripesTileTheFile) {
  constexpr uint32_t kSlots = 5;
  uint64_t next = 0;
  for (uint64_t offset = 0; offset < 40 * kMiB;) {
    Extent stripe;
    for (uint32_t slot = 0; slot < kSlots; ++slot) {
      stripe = LogPlace{0, slot, kSlots}.first_piece({offset, 100 * kMiB});
      ASSERT_EQ(stripe.offset, next);
      next = stripe.end();
    }
    offset += stripe.size;
  }
}

}  // namespace
}  // namespace riffle
