// riffle-bench-ask: times one question about a step of synthetic particles, through the C API.
#include <random>

#include "bench/harness/machine.h"
#include "bench/harness/plain_program.h"
#include "bench/harness/riffle_rows.h"
#include "bench/harness/sample.h"
#include "bench/harness/trace.h"
#include "bench/read/slow_open.h"
#include "formats/base/comma_list.h"

namespace riffle::bench {
namespace {

constexpr const char* kHelp = R"(Usage: riffle-bench-ask dataset=PATH [NAME=VALUE...]

Ask one question about the last step of synthetic particles. Prints a line of JSON for each run.

  ask=fetch|count|track    whole records in key order, their number, or those of random IDs
  field=F low=A high=B     only records with A <= F <= B
  ids=N                    how many IDs to track (default: 1)
  check=plans|truth|count  compare checksums between plans, also with brute force on what
                           riffle-bench-write or riffle-bench-logs stored, or only compare counts
  plans=A,B                the values of the option plan that take turns (default: auto)
  repeats=N budget_ms=N    a plan runs N times, or until it has taken this long (default: once)
  cache=warm|cold          cold reopens the dataset and drops its pages before each run
  open_us=N                makes each open of a file take this long
  memory=SIZE threads=N    options of the reader
)";

constexpr int64_t kMost = std::numeric_limits<int64_t>::max();

// In the order of the options' values.
enum class Ask { fetch, count, track };
enum class Check { plans, truth, count };

// Distinct, and in random order. The IDs of a synthetic step are the numbers below its count.
std::vector<uint64_t> random_ids(uint64_t count, uint64_t records) {
  std::mt19937_64 random(count);
  std::vector<bool> taken(records);
  std::vector<uint64_t> ids;
  while (ids.size() < std::min(count, records)) {
    const uint64_t id = random() % records;
    if (!taken[id]) ids.push_back(id);
    taken[id] = true;
  }
  return ids;
}

struct Answer {
  Digest digest;
  double seconds = 0;
};

class Question {
 public:
  explicit Question(const Options& options)
      : ask_(Ask(options.choice("ask", {"fetch", "count", "track"}))),
        records_(
            api::Dataset(required(options, "dataset")).info().numbers<uint64_t>("records").back()) {
    if (ask_ == Ask::track) ids_ = random_ids(options.integer("ids", 1, 1, kMost), records_);
    if (!options.text("field")) return;
    field_ = &schema_.fields()[schema_.index_of(required(options, "field"))];
    if (field_->type != RIFFLE_F32) options.reject("field", "it must be of type f32");
    low_ = required(options, "low");
    high_ = required(options, "high");
  }

  api::Query query(const api::Dataset& dataset) const {
    api::Query query = record_query(dataset);
    if (field_ == &schema_.key_field()) {
      query.range(concat(low_, ":", high_));
    } else if (field_ != nullptr) {
      query.where(concat(field_->name, " >= ", low_, " and ", field_->name, " <= ", high_));
    }
    return query;
  }

  // The clock runs only within Riffle's calls, so that a run can be both timed and checked.
  Answer answer(api::Query& query, Delivery delivery) const {
    Answer answer;
    if (ask_ == Ask::count) {
      answer.seconds = seconds_of([&] { answer.digest.rows = query.count(); });
      return answer;
    }
    std::optional<api::Cursor> cursor;
    answer.seconds =
        seconds_of([&] { cursor = ask_ == Ask::track ? query.track(ids_) : query.rows(); });
    std::vector<const uint8_t*> columns(schema_.fields().size());
    float last_key = -std::numeric_limits<float>::infinity();
    for (size_t rows = 0;;) {
      answer.seconds += seconds_of([&] { rows = cursor->next(); });
      if (rows == 0) return answer;
      for (size_t i = 0; i < columns.size(); ++i) columns[i] = cursor->column<uint8_t>(i);
      answer.digest.add_columns(schema_, columns, rows, delivery);
      if (ask_ != Ask::fetch) continue;
      const std::span keys(cursor->column<float>(schema_.key), rows);
      if (keys.front() < last_key || !std::is_sorted(keys.begin(), keys.end())) {
        fail(RIFFLE_MISMATCH, "the keys do not ascend within the first ", answer.digest.rows);
      }
      last_key = keys.back();
    }
  }

  Digest brute_force() const {
    const float low = field_ != nullptr ? std::stof(low_) : 0;
    const float high = field_ != nullptr ? std::stof(high_) : 0;
    std::vector<bool> is_wanted(records_, ask_ != Ask::track);
    for (const uint64_t id : ids_) is_wanted[id] = true;
    Digest digest;
    for (uint64_t id = 0; id < records_; ++id) {
      if (!is_wanted[id]) continue;
      synthetic::Particle particle;
      synthetic::generate({.records = records_}, TraceOptions().step, {0, records_}, id,
                          {&particle, 1});
      const Bytes record = bytes_of(std::span(&particle, 1));
      const float value = field_ != nullptr ? load<float>(&record[field_->offset]) : 0;
      if (value < low || value > high) continue;
      digest.add_records(schema_, record,
                         ask_ == Ask::count ? Delivery::counted : Delivery::checksummed);
    }
    return digest;
  }

 private:
  KeyedSchema schema_ = particle_schema();
  Ask ask_;
  uint64_t records_;
  std::vector<uint64_t> ids_;
  const Field* field_ = nullptr;
  std::string low_, high_;
};

// The ways that the lines "step N: WAY: REASON" name.
std::string ways_in(const std::string& plan) {
  std::string ways;
  for (size_t line = 0; line < plan.size(); line = plan.find('\n', line) + 1) {
    const size_t first = plan.find(": ", line) + 2;
    ways += concat(line == 0 ? "" : " + ", plan.substr(first, plan.find(": ", first) - first));
  }
  return ways;
}

struct Contender {
  std::string plan;
  std::optional<api::Dataset> dataset = {};
  double spent = 0;
};

Answer measure(const Options& options, const Question& question, Contender& contender,
               Delivery delivery) {
  const std::string path = required(options, "dataset");
  if (options.choice("cache", {"warm", "cold"}) == 1) {
    contender.dataset.reset();
    evict(path);
  }
  const PeakMemory memory;
  if (!contender.dataset) {
    api::Options reading;
    for (const char* name : {"memory", "threads"}) {
      if (options.text(name)) reading.set(name, required(options, name));
    }
    contender.dataset.emplace(path, reading.set("plan", contender.plan));
  }
  const std::chrono::microseconds delay(options.integer("open_us", 0, 0, kMost));
  const uint64_t delayed_before = delayed_opens();
  api::Query query = question.query(*contender.dataset);
  delay_opens(delay);
  const Answer answer = question.answer(query, delivery);
  delay_opens({});

  const api::Values stats = query.stats();
  if (delay.count() > 0 && delayed_opens() - delayed_before < stats.u64("files_opened")) {
    fail(RIFFLE_INVALID_ARGUMENT, "the reader opens files in a way that open_us does not see");
  }
  Sample sample;
  sample.label("contender", contender.plan)
      .label("way", ways_in(stats.text("plan")))
      .number("seconds", answer.seconds)
      .number("rows", answer.digest.rows)
      .number("peak_memory", memory.bytes())
      .number("idle_memory", memory.resident_at_start());
  for (const char* name :
       {"bytes_read", "reads", "files_opened", "logs_opened", "temporary_bytes"}) {
    sample.number(name, stats.u64(name));
  }
  sample.print();
  return answer;
}

void run(const Options& options) {
  options.allow_only({"dataset", "ask", "field", "low", "high", "ids", "check", "plans", "repeats",
                      "budget_ms", "cache", "open_us", "memory", "threads"});
  const Question question(options);
  const auto check = Check(options.choice("check", {"plans", "truth", "count"}));
  const double budget = 1e-3 * static_cast<double>(options.integer("budget_ms", kMost, 1, kMost));
  std::vector<Contender> contenders;
  for_each_item(options.text("plans").value_or("auto"),
                [&](std::string_view plan) { contenders.push_back({std::string(plan)}); });

  std::optional<Digest> first;
  for (int64_t repeat = 0; repeat < options.integer("repeats", 1, 1, kMost); ++repeat) {
    const bool sums = repeat == 0 && check != Check::count;
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      Contender& contender = contenders[(repeat + turn) % contenders.size()];
      if (contender.spent >= budget) continue;
      const auto [digest, seconds] =
          measure(options, question, contender, sums ? Delivery::checksummed : Delivery::counted);
      contender.spent += seconds;
      if (!first) first = digest;
      if (digest.rows != first->rows || (sums && digest != *first)) {
        fail(RIFFLE_MISMATCH, "plan=", contender.plan, " gave ", digest.rows,
             " records, which differ from the ", first->rows, " of plan=", contenders[0].plan);
      }
    }
  }
  if (check == Check::truth && first) first->expect(question.brute_force(), "Riffle");
}

}  // namespace
}  // namespace riffle::bench

int main(int argc, char** argv) {
  return riffle::bench::run_plain_program(argc, argv, riffle::bench::kHelp, riffle::bench::run);
}
