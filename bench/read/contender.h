// A way to query a stored step. Its constructor does whatever the store needs before it can serve,
// which is never timed.
#pragma once

#include "bench/harness/digest.h"
#include "bench/harness/outputs.h"
#include "bench/harness/roster.h"
#include "bench/harness/sample.h"
#include "bench/harness/trace.h"
#include "bench/read/analysis.h"

namespace riffle::bench {

struct ReadSetting {
  const Trace& trace;
  std::string directory;

  // The output of a write contender. Fails with advice if it is not there.
  std::string written_by(std::string_view writer) const;
  // A store that is made from others: make(path) fills a new directory, unless an earlier run has.
  std::string derived(std::string_view name,
                      const std::function<void(const std::string&)>& make) const;
};

class ReadContender {
 public:
  ReadContender(const ReadSetting& setting, std::string path)
      : schema_(setting.trace.schema()), path_(std::move(path)) {}
  virtual ~ReadContender() = default;

  // The directory that a cold run drops from the page cache.
  const std::string& path() const { return path_; }

  // Opens the store anew, which forgets all that is cached in this process.
  virtual void open() = 0;
  virtual uint64_t count(KeyRange keys) = 0;
  // Brings every field of the matching records into memory.
  virtual Digest fetch(KeyRange keys, Delivery delivery) = 0;

  virtual bool tracks() const { return false; }
  // The same for the records with these distinct IDs, which are as id_at gives them.
  virtual Digest track(std::span<const uint64_t> /*ids*/, Delivery /*delivery*/) { return {}; }

  virtual bool analyses() const { return false; }
  virtual Totals analyse(const Analysis& /*analysis*/) { return {}; }

  // Adds what else is known of the last query.
  virtual void describe(Sample& /*sample*/) const {}

 protected:
  const KeyedSchema& schema_;

 private:
  std::string path_;
};

// A key as text that reads back exactly.
inline std::string key_text(const KeyedSchema& schema, Key key) {
  return visit_numeric(schema.key_field().type,
                       [key]<typename T>(T) { return concat(+value_of<T>(key)); });
}

using ReadRoster = Roster<ReadContender, ReadSetting>;

// Each program defines this, and gets main() from the harness.
ReadRoster read_roster();

}  // namespace riffle::bench
