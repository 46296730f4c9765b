// One rank's RocksDB store. An entry's key is the record's key and then its position, big-endian so
// that entries sort as records do; its value is the record.
#pragma once

#include <rocksdb/db.h>
#include <rocksdb/memtablerep.h>
#include <rocksdb/table.h>

#include "bench/harness/trace.h"

namespace riffle::bench {

inline void expect_ok(const rocksdb::Status& status) {
  if (!status.ok()) fail(RIFFLE_IO_ERROR, "RocksDB: ", status.ToString());
}

class StoreKey {
 public:
  static constexpr uint32_t kAfterAll = UINT32_MAX;

  StoreKey(size_t key_size, Key key, uint32_t position) : size_(key_size + sizeof position) {
    store(bytes_.data(), __builtin_bswap64(key << (64 - 8 * key_size)));
    store(bytes_.data() + key_size, __builtin_bswap32(position));
  }
  rocksdb::Slice slice() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, sizeof(Key) + sizeof(uint32_t)> bytes_;
  size_t size_;
};

// Noisy floats do not compress, and ranges favour blocks larger than the default.
inline rocksdb::Options store_options() {
  rocksdb::BlockBasedTableOptions table;
  table.block_size = 32 * kKiB;
  table.checksum = rocksdb::kXXH3;
  table.no_block_cache = true;
  rocksdb::Options options;
  options.compression = rocksdb::kNoCompression;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

inline std::unique_ptr<rocksdb::DB> open_store(const rocksdb::Options& options,
                                               const std::string& path) {
  rocksdb::DB* opened = nullptr;
  expect_ok(rocksdb::DB::Open(options, path, &opened));
  return std::unique_ptr<rocksdb::DB>(opened);
}

// Calls visit with each record whose key is in the range, in order.
template <typename Visit>
void scan_store(rocksdb::DB& database, const KeyedSchema& schema, KeyRange keys, Visit visit) {
  const size_t key_size = schema.key_field().size();
  const StoreKey low(key_size, keys.low, 0), high(key_size, keys.high, StoreKey::kAfterAll);
  const rocksdb::Slice end = high.slice();
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &end;
  options.adaptive_readahead = true;
  const std::unique_ptr<rocksdb::Iterator> entry(database.NewIterator(options));
  for (entry->Seek(low.slice()); entry->Valid(); entry->Next()) {
    visit(bytes_of(entry->value().ToStringView()));
  }
  expect_ok(entry->status());
}

inline std::string store_version() { return rocksdb::GetRocksVersionAsString(); }

}  // namespace riffle::bench
