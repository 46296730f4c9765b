// A way to store a step. All ranks make every call but append together.
#pragma once

#include <map>

#include "bench/harness/digest.h"
#include "bench/harness/machine.h"
#include "bench/harness/outputs.h"
#include "bench/harness/roster.h"
#include "bench/harness/sample.h"
#include "bench/harness/trace.h"

namespace riffle::bench {

struct WriteSetting {
  const Trace& trace;  // this rank's share
  synthetic::Share share;
  std::string path;   // an empty directory, which all ranks share
  std::string stage;  // for those that write elsewhere first; see make_stage
  const std::map<std::string, std::string>& riffle_options;

  // A name in that directory for one rank's part of a step.
  std::string part(int64_t step, uint64_t rank) const {
    return part_prefix(path, step) + concat(rank);
  }
  std::string my_part(int64_t step) const { return part(step, share.rank); }
  const std::string& make_stage() const {
    make_directories(stage);
    return stage;
  }
  // Riffle's memory option, for the rivals that have a budget too.
  size_t memory() const;
};

class WriteContender {
 public:
  explicit WriteContender(WriteSetting setting) : setting_(std::move(setting)) {}
  virtual ~WriteContender() = default;

  // How many of this rank's records it stores: the first ones.
  virtual size_t records_taken(size_t offered) const { return offered; }

  // The clock runs from here, when this rank is about to append `count` records in all...
  virtual void begin_step(int64_t step, size_t count) = 0;
  virtual void append(size_t first, size_t count) = 0;
  // ...by way of here, when the application could go on and reuse its memory...
  virtual void end_step() = 0;
  // ...to here, when the step's files and their names are durable.
  virtual void wait() {}

  // Reads the step back. The ranks' digests add up to the whole.
  virtual Digest read_back(int64_t step) = 0;
  // Adds what else is known of the last step. Called on rank 0 only.
  virtual void describe(Sample& /*sample*/) const {}

 protected:
  const Trace& trace() const { return setting_.trace; }
  const KeyedSchema& schema() const { return setting_.trace.schema(); }

  WriteSetting setting_;
};

using WriteRoster = Roster<WriteContender, WriteSetting>;

// Each program defines this, and gets main() from the harness.
WriteRoster write_roster();

}  // namespace riffle::bench
