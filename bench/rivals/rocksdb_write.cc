// RocksDB, one store a rank and step, set up for a bulk load as its FAQ advises. The clock stops
// once the memtables are flushed: the compaction that a reader would want is not timed.
#include "bench/rivals/rocksdb_store.h"
#include "bench/write/contender.h"

namespace riffle::bench {
namespace {

class RocksDbWriter : public WriteContender {
 public:
  using WriteContender::WriteContender;

  void begin_step(int64_t step, size_t /*count*/) override {
    rocksdb::Options options = store_options();
    options.PrepareForBulkLoad();
    options.create_if_missing = true;
    options.memtable_factory = std::make_shared<rocksdb::VectorRepFactory>();
    options.allow_concurrent_memtable_write = false;
    // Small memtables are sorted within the processor's cache.
    options.write_buffer_size = 4 * kMiB;
    options.bytes_per_sync = kMiB;
    store_ = open_store(options, setting_.my_part(step));
    position_ = 0;
  }

  void append(size_t first, size_t count) override {
    constexpr size_t kBatchRecords = 512;
    rocksdb::WriteOptions options;
    options.disableWAL = true;
    rocksdb::WriteBatch batch;
    const size_t key_size = schema().key_field().size();
    for (size_t row = first; row < first + count; ++row) {
      const uint8_t* record = trace().record(row);
      const StoreKey key(key_size, key_in(schema(), record), position_++);
      expect_ok(
          batch.Put(key.slice(), {reinterpret_cast<const char*>(record), schema().record_size()}));
      if (batch.Count() == kBatchRecords || row + 1 == first + count) {
        expect_ok(store_->Write(options, &batch));
        batch.Clear();
      }
    }
  }

  // A flush syncs its files, their directory and the store's manifest.
  void end_step() override {
    expect_ok(store_->Flush({}));
    store_.reset();
    sync_path(setting_.path);
  }

  Digest read_back(int64_t step) override {
    rocksdb::Options options = store_options();
    options.disable_auto_compactions = true;
    Digest digest;
    scan_store(*open_store(options, setting_.my_part(step)), schema(), {},
               [&](Bytes record) { digest.add_records(schema(), record); });
    return digest;
  }

  void describe(Sample& sample) const override { sample.label("version", store_version()); }

 private:
  std::unique_ptr<rocksdb::DB> store_;
  uint32_t position_ = 0;
};

}  // namespace

WriteRoster write_roster() {
  WriteRoster roster;
  roster.add<RocksDbWriter>("rocksdb");
  return roster;
}

}  // namespace riffle::bench
