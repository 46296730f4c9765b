// RocksDB's stores, each fully compacted beforehand and read by a thread of its own. Their records
// are not merged into one order.
#include "bench/read/contender.h"
#include "bench/rivals/rocksdb_store.h"
#include "libindex/workers.h"

namespace riffle::bench {
namespace {

class RocksDbReader : public ReadContender {
 public:
  explicit RocksDbReader(const ReadSetting& setting)
      : ReadContender(setting, setting.written_by("rocksdb")) {
    const std::vector<std::string> parts = timed_parts(path());
    workers_.for_each(parts.size(), [&parts](size_t i) {
      expect_ok(open_store(store_options(), parts[i])->CompactRange({}, nullptr, nullptr));
    });
  }

  void open() override {
    stores_.clear();
    for (const std::string& part : timed_parts(path())) {
      stores_.push_back(open_store(store_options(), part));
    }
  }

  uint64_t count(KeyRange keys) override { return fetch(keys, Delivery::counted).rows; }

  Digest fetch(KeyRange keys, Delivery delivery) override {
    std::vector<Digest> found(stores_.size());
    workers_.for_each(stores_.size(), [&](size_t i) {
      Digest digest;
      scan_store(*stores_[i], schema_, keys, [&](Bytes record) {
        if (delivery == Delivery::counted) {
          ++digest.rows;
        } else {
          digest.add_records(schema_, record);
        }
      });
      found[i] = digest;
    });
    return sum_of(found);
  }

  void describe(Sample& sample) const override { sample.label("version", store_version()); }

 private:
  Workers workers_{Workers::available_cores()};
  std::vector<std::unique_ptr<rocksdb::DB>> stores_;
};

}  // namespace

ReadRoster read_roster() {
  ReadRoster roster;
  roster.add<RocksDbReader>("rocksdb");
  return roster;
}

}  // namespace riffle::bench
