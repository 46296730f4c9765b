// For GoogleTest programs in which every rank runs every test. The first failure on any rank ends
// the job, since the others would wait for that rank for ever.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>

#include "tests/model/job.h"
#include "tests/model/questions.h"
#include "tests/model/scratch.h"

namespace riffle::model {

// Runs `work`, and fails the test if it throws, while the traces are still in scope.
void without_failure(const std::function<void()>& work);

// Collective. Rank 0 does the work once all have arrived, and the others wait for it.
void on_root(const std::function<void()>& work, MPI_Comm comm = MPI_COMM_WORLD);

// Collective. Rank 0's text.
std::string from_root(std::string text, MPI_Comm comm = MPI_COMM_WORLD);

// Collective. Runs a collective call, and expects the same status and message on every rank.
Outcome agreed(const std::function<void()>& call);

// Collective. A scratch directory for all ranks.
class SharedScratch {
 public:
  explicit SharedScratch(Medium medium = Medium::memory);
  ~SharedScratch() { sleep_until_all_arrive(); }

  std::string file(const std::string& name) const { return path_ + "/" + name; }
  std::string dataset() const { return file("test.riffle"); }

 private:
  std::optional<Scratch> scratch_;
  std::string path_;
};

}  // namespace riffle::model
