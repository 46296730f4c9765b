// Passes the steps of an input to a Riffle writer, through the public C API.
//
// Every method is collective, and either returns on all ranks or throws the same Error on all.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/replay/arguments.h"
#include "apps/replay/progress_log.h"
#include "apps/replay/stored_fields.h"
#include "formats/import/common/input.h"
#include "riffle/write.h"

namespace riffle::replay {

class Replayer {
 public:
  // Opens the dataset. Options default to the input's own, which may add to the input's notes.
  Replayer(importing::Input& input, const Arguments& arguments, const importing::Team& team,
           ProgressLog& progress);

  struct Outcome {
    std::string damage;  // of the input, if that kept the step from being written
    std::vector<std::string> notes;
  };

  // Later steps can be written after a damaged one, but not after an Error.
  Outcome write_step(size_t index);
  void close();

 private:
  void start_batch();
  void append(const std::byte* records, size_t count);
  template <typename Call>
  riffle_status timed(const Call& call);

  importing::Input& input_;
  const importing::Team& team_;
  ProgressLog& progress_;
  bool is_async_;
  std::unique_ptr<riffle_writer, riffle_status (*)(riffle_writer*)> writer_;
  StoredFields stored_;
  std::optional<DefinedFields> defined_;
  std::optional<importing::Batcher> batcher_;
  bool append_failed_ = false;
};

}  // namespace riffle::replay
