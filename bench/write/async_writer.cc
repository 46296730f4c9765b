#include "bench/write/async_writer.h"

#include <thread>

#include "bench/write/pace.h"
#include "bench/write/ranks.h"

namespace riffle::bench {
namespace {

using api::check;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{5};
// A drain that has failed says so only in riffle_wait.
constexpr std::chrono::seconds kLongestSilence{60};

RiffleVariant asynchronous(RiffleVariant variant, const WriteSetting& setting, bool is_staged) {
  variant.options.emplace("steps_per_commit", "1");
  if (is_staged) variant.options["stage"] = setting.make_stage();
  return variant;
}

}  // namespace

AsyncWriter::AsyncWriter(const WriteSetting& setting, const RiffleVariant& variant, bool is_staged)
    : RiffleWriter(setting, asynchronous(variant, setting, is_staged)), is_staged_(is_staged) {}

void AsyncWriter::begin_step(int64_t step, size_t count) {
  step_ = step;
  RiffleWriter::begin_step(step, count);
}

void AsyncWriter::end_step() { check(riffle_end_step_async(writer())); }

// All ranks fail together, since each closes the writer on its way out.
void AsyncWriter::wait() {
  const bool is_visible = sleep_until_visible();
  check(riffle_wait(writer()));
  if (on_any_rank(!is_visible)) {
    fail(RIFFLE_MISMATCH, "step ", step_, " did not appear before riffle_wait");
  }
  const std::string use = is_staged_ && setting_.share.rank == 0 ? info().text("stage") : "used";
  if (on_any_rank(use != "used")) {
    fail(RIFFLE_MISMATCH, "the stage ", setting_.stage,
         " did not take the whole step; it must be writable and have room");
  }
}

bool AsyncWriter::sleep_until_visible() const {
  // With no threads of its own, whose time would count as the drain's.
  const api::Dataset dataset(setting_.path, api::Options().set("threads", "1"));
  uint64_t paced = paced_bytes();
  Clock::time_point last_write = Clock::now();
  while (std::ranges::count(dataset.info().numbers<int64_t>("steps"), step_) == 0) {
    if (paced != paced_bytes()) {
      paced = paced_bytes();
      last_write = Clock::now();
    }
    if (Clock::now() - last_write > kLongestSilence) return false;
    std::this_thread::sleep_for(kPollInterval);
    check(riffle_dataset_refresh(dataset.get()));
  }
  return true;
}

void AsyncWriter::describe(Sample& sample) const {
  RiffleWriter::describe(sample);
  if (is_staged_) sample.number("staged_bytes", info().u64("staged_bytes"));
}

}  // namespace riffle::bench
