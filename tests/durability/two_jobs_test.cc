// Two jobs, one on each rank, work on one dataset, and take turns between any two operations.
#include <array>

#include "tests/durability/faulty_file_system.h"
#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U32, false};
constexpr int kToTheEnd = 1 << 30;

// Only the rank that holds it does I/O. Rank 0 has it first.
class Baton {
 public:
  // The numbers of operations in this rank's turns. After the last it goes on to the end.
  explicit Baton(std::vector<int> turns) : turns_(std::move(turns)) {
    turns_.push_back(kToTheEnd);
    if (rank_in() == 1) take();
  }

  void before_operation() {
    while (!alone_ && turns_[turn_]-- == 0) {
      ++turn_;
      pass(0);
      take();
    }
  }

  // Returns whether the first turn ended before the work did.
  bool finish() {
    if (!alone_) pass(1);
    return turn_ > 0;
  }

 private:
  static void pass(int finished) {
    MPI_Send(&finished, 1, MPI_INT, 1 - rank_in(), 0, MPI_COMM_WORLD);
  }
  void take() {
    MPI_Recv(&alone_, 1, MPI_INT, 1 - rank_in(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  std::vector<int> turns_;
  size_t turn_ = 0;
  int alone_ = 0;
};

enum class Rival { writer, drop };

Recipe recipe_of(int64_t step) { return {Keys::uniform, 5, static_cast<uint64_t>(step)}; }

class TwoJobs : public testing::TestWithParam<Rival> {
 protected:
  // Returns, for each rank, whether it was interrupted.
  std::array<int, 2> race(const std::vector<int>& turns, int steps_each) {
    SCOPED_TRACE(testing::PrintToString(turns));
    const std::string path = scratch_.dataset();
    if (rank_in() == 0) {
      Job(path, kType, "if_exists=overwrite", MPI_COMM_SELF).write(kOld, recipe_of(kOld));
    }

    Baton baton(turns);
    FaultyFileSystem files;
    files.before = [&baton](Operation) {
      baton.before_operation();
      return Fault::none;
    };
    const bool drops = GetParam() == Rival::drop;
    std::array<int, 2> committed{};
    const Outcome outcome = outcome_of([&] {
      if (drops && rank_in() == 1) return files.drop(path, kOld);
      const auto job = files.open_job(path, kType, "if_exists=append", MPI_COMM_SELF);
      for (int& done = committed[rank_in()]; done < steps_each; ++done) {
        job->write(2 * done + rank_in(), recipe_of(2 * done + rank_in()));
      }
      job->close();
    });
    std::array<int, 2> interrupted{};
    interrupted[rank_in()] = baton.finish() ? 1 : 0;
    EXPECT_TRUE(outcome.status == RIFFLE_OK || (!drops && outcome.status == RIFFLE_DISPLACED))
        << outcome.message;
    for (auto* shared : {&committed, &interrupted}) {
      MPI_Allreduce(MPI_IN_PLACE, shared->data(), 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    EXPECT_EQ(std::max(committed[0], committed[1]), steps_each) << "both jobs gave up";

    Contents contents;
    if (!drops) contents[kOld] = recipe_of(kOld);
    for (int step = 0; step < 2 * steps_each; ++step) {
      if (step / 2 < committed[step % 2]) contents[step] = recipe_of(step);
    }
    if (rank_in() == 0) without_failure([&] { check_records(path, kType, contents); });
    return interrupted;
  }

 private:
  static constexpr int64_t kOld = -1;
  SharedScratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(, TwoJobs, testing::Values(Rival::writer, Rival::drop),
                         [](const auto& info) { return info.index == 0 ? "Writer" : "Drop"; });

// Rank 0 does i operations, rank 1 does j, rank 0 finishes, and then rank 1: for all i and j.
TEST_P(TwoJobs, EveryPairOfInterruptions) {
  int races = 0;
  std::array<int, 2> interrupted{1, 1};
  for (int i = 0; interrupted[0] != 0; i += kThinning) {
    interrupted[1] = 1;
    for (int j = 0; interrupted[1] != 0; ++j, ++races) {
      interrupted = race({rank_in() == 0 ? i : j}, 1);
    }
  }
  EXPECT_GT(races, 500 / kThinning);
  if (rank_in() == 0) std::printf("%d interleavings\n", races);
}

TEST_P(TwoJobs, SeededInterleavings) {
  for (uint64_t seed = 0; seed < 500; seed += kThinning) {
    Random random(2 * seed + rank_in());
    std::vector<int> turns(12);
    for (int& turn : turns) turn = static_cast<int>(random.below(2 + seed % 30));
    race(turns, 3);
  }
}

}  // namespace
}  // namespace riffle::model
