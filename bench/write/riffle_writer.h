// Riffle, through its C API.
#pragma once

#include "bench/write/contender.h"
#include "bench/write/open_writer.h"

namespace riffle::bench {

struct RiffleVariant {
  const char* placement;
  bool with_id;
  bool from_columns;  // an array for each field, rather than packed records
  std::map<std::string, std::string> options = {};
};

class RiffleWriter : public WriteContender {
 public:
  RiffleWriter(const WriteSetting& setting, const RiffleVariant& variant);

  void begin_step(int64_t step, size_t count) override;
  void append(size_t first, size_t count) override;
  void end_step() override;
  Digest read_back(int64_t step) override;
  void describe(Sample& sample) const override;
  api::Values info() const { return api::values_of(riffle_writer_step_info, writer_.get()); }

 protected:
  riffle_writer* writer() const { return writer_.get(); }

 private:
  bool from_columns_;
  WriterHandle writer_;
};

}  // namespace riffle::bench
