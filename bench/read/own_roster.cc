// Riffle through its C API, with default options, and the scan.
#include "bench/harness/riffle_rows.h"
#include "bench/read/dump_scan.h"
#include "bench/read/riffle_analysis.h"

namespace riffle::bench {
namespace {

class RiffleReader : public ReadContender {
 public:
  RiffleReader(const ReadSetting& setting, std::string_view store)
      : ReadContender(setting,
                      store == "compacted" ? compacted(setting) : setting.written_by(store)) {}

  void open() override { dataset_.emplace(path()); }
  uint64_t count(KeyRange keys) override { return query_for(keys).count(); }
  Digest fetch(KeyRange keys, Delivery delivery) override {
    return drain(query_for(keys).rows(), schema_, delivery);
  }

  bool tracks() const override { return dataset_->info().has("id"); }
  Digest track(std::span<const uint64_t> ids, Delivery delivery) override {
    const riffle_type type = schema_.id_field()->type;
    std::vector<uint64_t> widened;
    if (type == RIFFLE_I32) {
      for (const uint64_t id : ids) widened.push_back(static_cast<int32_t>(id));
      ids = widened;
    }
    query_.emplace(record_query(*dataset_));
    return drain(query_->track(ids, is_unsigned(type) ? RIFFLE_U64 : RIFFLE_I64), schema_,
                 delivery);
  }

  bool analyses() const override { return true; }

  Totals analyse(const Analysis& analysis) override {
    query_.emplace(*dataset_);
    query_->steps("last");
    return analyse_with_riffle(*query_, analysis);
  }

  void describe(Sample& sample) const override {
    const api::Values stats = query_->stats();
    for (const char* name : {"bytes_read", "reads", "data_blocks_read"}) {
      sample.number(name, stats.u64(name));
    }
  }

 private:
  static std::string compacted(const ReadSetting& setting) {
    return setting.derived("compacted", [&setting](const std::string& path) {
      api::check(riffle_compact(setting.written_by("pointer").c_str(), "last", path.c_str(),
                                nullptr, nullptr, nullptr));
    });
  }

  api::Query& query_for(KeyRange keys) {
    const riffle_type type = schema_.key_field().type;
    uint64_t low = 0, high = 0;
    store_key(type, keys.low, &low);
    store_key(type, keys.high, &high);
    query_.emplace(record_query(*dataset_));
    api::check(riffle_query_bounds(query_->get(), type, &low, &high));
    return *query_;
  }

  std::optional<api::Dataset> dataset_;
  std::optional<api::Query> query_;
};

}  // namespace

ReadRoster read_roster() {
  ReadRoster roster;
  roster.add<DumpScan>("scan");
  for (const char* store : {"pointer", "pointer-id", "inline", "hybrid", "compacted", "unpacked",
                            "columnar", "weighted"}) {
    roster.add<RiffleReader>(store, store);
  }
  return roster;
}

}  // namespace riffle::bench
