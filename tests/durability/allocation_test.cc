// Every single allocation of one rank fails, alone or with all that follow it in the same call.
#include "formats/base/error.h"
#include "tests/durability/heap.h"
#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 1000};
constexpr Recipe kOld{Keys::uniform, 4, 1};
// More than one batch, so that some is written while the peer is silent.
constexpr Recipe kNew{Keys::special, 700, 2};

class Attempt {
 public:
  Attempt(int victim, int64_t moment, bool lasts) : victim_(victim), lasts_(lasts) {
    if (rank_in() == victim) allocation_faults() = {false, 0, moment, lasts ? INT64_MAX : moment};
  }
  ~Attempt() { allocation_faults() = {}; }

  // Only Riffle's own allocations count.
  template <typename Function, typename... Arguments>
  static riffle_status watched(Function function, Arguments... arguments) {
    allocation_faults().watching = true;
    const riffle_status status = function(arguments...);
    allocation_faults().watching = false;
    return status;
  }

  // Collective. Returns whether the call succeeded. After a failure there is memory again.
  bool succeeded(riffle_status status) {
    int statuses[] = {status, -status};
    MPI_Allreduce(MPI_IN_PLACE, statuses, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    EXPECT_EQ(statuses[0], -statuses[1]) << riffle_last_error();
    if (status == RIFFLE_OK) return true;
    EXPECT_EQ(status, RIFFLE_NO_MEMORY) << riffle_last_error();
    if (victim_ != 0 && !lasts_) {
      EXPECT_NE(std::string(riffle_last_error()).find(concat("rank ", victim_)), std::string::npos);
    }
    allocation_faults().last = -1;
    return false;
  }

  // Collective.
  bool struck() const {
    int reached = allocation_faults().seen >= allocation_faults().first ? 1 : 0;
    MPI_Bcast(&reached, 1, MPI_INT, victim_, MPI_COMM_WORLD);
    return reached != 0;
  }

 private:
  int victim_;
  bool lasts_;
};

// Replaces a step, repeating whatever fails. Returns whether the moment came.
bool survive(const std::string& path, int victim, int64_t moment, bool lasts) {
  SCOPED_TRACE(concat("allocation ", moment, " of rank ", victim, lasts ? " and all after" : ""));
  Job(path, kType, "if_exists=overwrite").write(1, kOld);
  const auto schema = make_schema(kType);
  const auto options = writer_options(
      kType, concat("if_exists=append placement=hybrid stall=0 layout=columns weight=flag",
                    lasts ? "" : " steps_per_commit=2"));
  const Records records(kType, kNew, 0, rank_in() == victim ? kNew.count : 0);
  const std::vector<riffle_column> columns = columns_of(records);

  Attempt attempt(victim, moment, lasts);
  riffle_writer* writer = nullptr;
  while (!attempt.succeeded(Attempt::watched(riffle_writer_open, MPI_COMM_WORLD, path.c_str(),
                                             schema.get(), options.get(), &writer))) {
    EXPECT_EQ(writer, nullptr);
  }
  for (bool committed = false; !committed;) {
    if (!attempt.succeeded(Attempt::watched(riffle_begin_step, writer, 1, 0.0))) continue;
    Attempt::watched(riffle_append, writer, columns.data(), columns.size(), records.size());
    MPI_Barrier(MPI_COMM_WORLD);
    committed = attempt.succeeded(Attempt::watched(riffle_end_step, writer));
    if (!committed) on_root([&] { check_records(path, kType, {{1, kOld}}); });
  }
  Attempt::watched(riffle_set_dataset_attribute, writer, "a", RIFFLE_TEXT, "b", size_t{1});
  attempt.succeeded(Attempt::watched(riffle_writer_close, writer));
  on_root([&] { check_records(path, kType, {{1, kNew}}); });
  return attempt.struck();
}

TEST(Allocation, FailsAtEveryAllocation) {
  const SharedScratch scratch;
  for (int victim = 0; victim < size_of(); ++victim) {
    for (const bool lasts : {false, true}) {
      int64_t moment = 1;
      while (survive(scratch.dataset(), victim, moment, lasts)) moment += kThinning;
      EXPECT_GT(moment, 20);
      if (rank_in() == 0)
        std::puts(concat("under ", moment, " allocations of rank ", victim).c_str());
    }
  }
}

}  // namespace
}  // namespace riffle::model
