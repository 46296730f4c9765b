// One execution of a query: the query as it stood, what it has cost, and the damage it has met.
#pragma once

#include <map>
#include <set>

#include "query/step/query.h"

namespace riffle {

// A part of a step that can be damaged on its own. The default is the whole step.
struct Part {
  static constexpr uint32_t kWhole = ~uint32_t{0};
  static constexpr uint32_t kSideFrames = kWhole - 1;

  uint32_t log = kWhole;
  uint32_t run = kWhole;
  uint32_t block = kWhole;

  static Part of(Target run, size_t block = kWhole) {
    return {run.log, run.number, static_cast<uint32_t>(block)};
  }
  auto operator<=>(const Part&) const = default;  // NOLINT(modernize-use-nullptr)
};

class StepReader;

// Settles what a condition says of other steps. query/ids/ has the means.
class EverSettler {
 public:
  virtual ~EverSettler() = default;
  // The condition for the records of this step, with a member in place of each ever.
  virtual std::shared_ptr<const Predicate> condition_in(StepReader& step) = 0;
};

// Safe to share between threads.
class Execution {
 public:
  explicit Execution(Query query);

  const Query& query() const { return query_; }
  Dataset& dataset() const { return *query_.dataset; }
  const KeyedSchema& schema() const { return dataset().schema(); }
  IoCounters& io() { return io_; }

  // The where-expression and the sample together, or null.
  const std::shared_ptr<const Predicate>& condition() const { return condition_; }
  // ReaderMemory::window is for rows or bins, but half of it goes to any evers in the condition.
  size_t window() const { return dataset().memory().window / (evers_ > 0 ? 2 : 1); }
  size_t evers() const { return evers_; }

  // Runs `read`, and returns true. But if the query skips damage and the part proves damaged, now
  // or earlier, notes once that up to `lost` matches went with it and returns false.
  bool attempt(int64_t step, Part part, uint64_t lost, FunctionRef<void()> read);

  // Says how a step is read. Only the first reason for each way is kept.
  void note_way(int64_t step, std::string way, FunctionRef<std::string()> reason);

  // As riffle_query_stats gives them.
  Values stats() const;

  std::unique_ptr<EverSettler> settler;  // whoever runs a query with evers sets it
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> losses = 0;  // attempts that have failed, and may have lost records
  std::atomic<uint64_t> data_blocks_read = 0;
  std::atomic<uint64_t> blocks_skipped = 0;
  std::atomic<uint64_t> temporary_bytes = 0;  // written, to put rows in order
  std::atomic<uint64_t> ids_not_found = 0;
  std::atomic<uint64_t> ids_filtered_out = 0;
  std::atomic<uint64_t> ids_repeated = 0;

 private:
  Query query_;
  IoCounters io_;
  std::shared_ptr<const Predicate> condition_;
  size_t evers_;
  mutable std::mutex mutex_;
  std::map<std::pair<int64_t, Part>, uint64_t> lost_;
  std::string damage_;
  std::set<std::pair<int64_t, std::string>> ways_;
  std::string plan_;
};

}  // namespace riffle
