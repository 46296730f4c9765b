#include "tests/model/mpi_main.h"

#include <cstdio>

namespace riffle::model {
namespace {

class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "FAILED on rank %d at %s:%d\n%s\n", rank_in(),
                 result.file_name() != nullptr ? result.file_name() : "?", result.line_number(),
                 result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

}  // namespace

void without_failure(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void on_root(const std::function<void()>& work, MPI_Comm comm) {
  MPI_Barrier(comm);
  if (rank_in(comm) == 0) without_failure(work);
  sleep_until_all_arrive(comm);
}

std::string from_root(std::string text, MPI_Comm comm) {
  int size = static_cast<int>(text.size());
  MPI_Bcast(&size, 1, MPI_INT, 0, comm);
  text.resize(size);
  MPI_Bcast(text.data(), size, MPI_CHAR, 0, comm);
  return text;
}

Outcome agreed(const std::function<void()>& call) {
  Outcome outcome = outcome_of(call);
  const std::string own = riffle_status_name(outcome.status) + (": " + outcome.message);
  EXPECT_EQ(own, from_root(own));
  return outcome;
}

SharedScratch::SharedScratch(Medium medium)
    : path_(from_root(rank_in() == 0 ? scratch_.emplace(medium).path() : "")) {}

}  // namespace riffle::model

int main(int argc, char** argv) {
  // Only the tests of threads ask for more, since it makes every MPI call slower.
  const int wanted =
      std::getenv("RIFFLE_TEST_MPI_THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, wanted, &provided);
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (riffle::model::rank_in() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new riffle::model::AbortOnFailure);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  // A filter that matches nothing must not pass.
  return testing::UnitTest::GetInstance()->test_to_run_count() > 0 ? status : 1;
}
