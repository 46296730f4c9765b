// Riffle with riffle_end_step_async. The application then sleeps until a reader sees the step, as
// if it were computing, because riffle_wait would take the work over from the drain's thread.
#pragma once

#include "bench/write/riffle_writer.h"

namespace riffle::bench {

class AsyncWriter : public RiffleWriter {
 public:
  AsyncWriter(const WriteSetting& setting, const RiffleVariant& variant, bool is_staged);

  void begin_step(int64_t step, size_t count) override;
  void end_step() override;
  void wait() override;
  void describe(Sample& sample) const override;

 private:
  // Returns false if it gave up.
  bool sleep_until_visible() const;

  bool is_staged_;
  int64_t step_ = 0;
};

}  // namespace riffle::bench
