// A rank serves its peers' rounds while it is busy with another writer, or appends slowly.
#include <unistd.h>

#include <array>
#include <deque>
#include <thread>

#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 100};
// Over all ranks. Under every placement, the fullest rank's share takes several rounds.
constexpr uint64_t kRecords = 100000;
constexpr unsigned kManyWriters = kThinning > 1 ? 4 : 8;

class Served : public testing::TestWithParam<const char*> {
 protected:
  static Recipe recipe_of(size_t writer) { return {Keys::uniform, kRecords, writer}; }
  std::string path_of(size_t writer) const { return scratch_.file(std::to_string(writer)); }

  void open(const std::string& stall = "inf", MPI_Comm comm = MPI_COMM_WORLD) {
    jobs_.emplace_back(path_of(jobs_.size()), kType,
                       std::string(GetParam()) + " if_exists=overwrite stall=" + stall, comm);
    jobs_.back().begin(0);
  }

  void append(size_t writer, Shares shares, Appends appends = Appends::packed) const {
    jobs_[writer].append(jobs_[writer].share_of(recipe_of(writer), shares), appends);
  }

  void check(size_t writer) const {
    check_records(path_of(writer), kType, {{0, recipe_of(writer)}});
    EXPECT_EQ(Reader(path_of(writer)).fact(0, "unrouted_records"), 0U);
  }

  void end_and_check() {
    for (const Job& job : jobs_) job.end();
    for (size_t writer = 0; writer < jobs_.size(); ++writer) on_root([&] { check(writer); });
    jobs_.clear();
  }

  SharedScratch scratch_;
  std::deque<Job> jobs_;
};

std::string name_of(const testing::TestParamInfo<const char*>& info) {
  return std::array{"Pointer", "Inline", "Hybrid"}[info.index];
}

INSTANTIATE_TEST_SUITE_P(, Served,
                         testing::Values("placement=pointer", "placement=inline",
                                         "placement=hybrid hot=top:10%"),
                         name_of);

TEST_P(Served, WithUnevenCounts) {
  for (const auto& [writers, stall] : {std::pair{2U, "inf"}, {kManyWriters, "inf"}, {2U, "30"}}) {
    while (jobs_.size() < writers) open(stall);
    for (size_t writer = 0; writer < writers; ++writer) append(writer, Shares::first_rank_only);
    end_and_check();
  }
}

TEST_P(Served, WithSeededOrdersAndCounts) {
  uint64_t seed = 0;
  for (const size_t writers : {2U, 3U, kManyWriters}) {
    Random shared(++seed);
    std::vector<Shares> shares;
    for (; jobs_.size() < writers; open()) shares.push_back(static_cast<Shares>(shared.below(5)));
    for (size_t turn = 0; turn < writers; ++turn) {
      const size_t writer = (rank_in() % 2 == 0 ? turn + rank_in() : writers - 1 - turn) % writers;
      append(writer, shares[writer], static_cast<Appends>((seed + rank_in()) % 2));
    }
    end_and_check();
  }
}

TEST_P(Served, WhileTheNextWriterIsOpenedAndBegun) {
  for (size_t writer = 0; writer < 3; ++writer) {
    open();
    append(writer, Shares::last_rank_only);
  }
  end_and_check();
}

// Rank 1 is in both, and waits for rank 2 while rank 0 needs it.
TEST_P(Served, OnOverlappingCommunicators) {
  std::array<MPI_Comm, 2> comms{};
  std::array<std::optional<Job>, 2> jobs;
  for (const int which : {0, 1}) {
    const bool member = rank_in() == which || rank_in() == which + 1;
    MPI_Comm_split(MPI_COMM_WORLD, member ? 0 : MPI_UNDEFINED, 0, &comms[which]);
    if (member) jobs[which].emplace(path_of(which), kType, GetParam(), comms[which]).begin(0);
  }
  if (const auto& job = jobs[0]) job->append(job->share_of(recipe_of(0), Shares::first_rank_only));
  if (rank_in() == 0) MPI_Send(nullptr, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD);
  if (rank_in() == 2) MPI_Recv(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (const auto& job = jobs[1]) job->append(job->share_of(recipe_of(1)));
  for (const int which : {1, 0}) {
    if (const auto& job = jobs[which]) job->end();
    jobs[which].reset();
    if (comms[which] != MPI_COMM_NULL) MPI_Comm_free(&comms[which]);
  }
  for (const int which : {0, 1}) on_root([&] { check(which); });
}

// The peers append one record now and then, for as long as rank 0 takes over its own.
TEST_P(Served, ByPeersThatAppendSlowly) {
  constexpr uint64_t kOfSlowRank = 2000;
  open("5");
  const uint64_t of_fast_rank = 20000;
  const uint64_t total = of_fast_rank + kOfSlowRank * (size_of() - 1);
  const Recipe recipe{Keys::uniform, total, 1};
  const uint64_t end = of_fast_rank + kOfSlowRank * rank_in();
  const Records records(kType, recipe, rank_in() == 0 ? 0 : end - kOfSlowRank, end);
  const Job& job = jobs_[0];
  if (rank_in() == 0) job.append(records);
  MPI_Request fast_rank_done = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &fast_rank_done);
  size_t sent = 0;
  for (int done = 0; done == 0; usleep(20000)) {
    if (rank_in() != 0) job.append(records, sent++, 1);
    MPI_Test(&fast_rank_done, &done, MPI_STATUS_IGNORE);
  }
  if (rank_in() != 0) job.append(records, sent, records.size() - sent);
  job.end();
  on_root([&] {
    check_records(path_of(0), kType, {{0, recipe}});
    EXPECT_EQ(Reader(path_of(0)).fact(0, "unrouted_records"), 0U);
  });
}

TEST_P(Served, FromAThreadForEachWriter) {
  int level = 0;
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE) GTEST_SKIP() << "this MPI does not take calls from two threads";
  while (jobs_.size() < 3) open();
  {
    const std::jthread other([&] { append(0, Shares::first_rank_only, Appends::assorted); });
    append(1, Shares::uneven, Appends::assorted);
  }
  append(2, Shares::last_rank_only);
  end_and_check();
}

TEST(Pointers, NeverWaitForPeersInABarrier) {
  const SharedScratch scratch;
  const Recipe recipe{Keys::drifting, 3 * kRecords, 1};
  Job(scratch.dataset(), kType, "stall=inf").write_in_turns(0, recipe, Shares::uneven);
  on_root([&] {
    check_dataset(scratch.dataset(), kType, {{0, recipe}});
    for (const std::string& file : files_under(scratch.dataset())) {
      EXPECT_EQ(file.find("spill"), std::string::npos) << file;
    }
  });
}

}  // namespace
}  // namespace riffle::model
