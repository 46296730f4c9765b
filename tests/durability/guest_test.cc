// Riffle is a guest in its host's process: it works with the host's settings and leaves no trace.
#include <algorithm>
#include <cfenv>
#include <clocale>
#include <locale>

#include "tests/durability/heap.h"
#include "tests/model/mpi_main.h"

namespace {

// MPI's profiling interface shows what Riffle creates and releases.
struct Tally {
  int64_t made = 0;
  int64_t released = 0;
};
Tally communicators;
Tally requests;
bool messages_fail = false;

int counted(Tally& tally, int code) {
  ++tally.made;
  return code;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) {
  return counted(communicators, PMPI_Comm_dup(comm, copy));
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part) {
  return counted(communicators, PMPI_Comm_split_type(comm, type, key, info, part));
}

int MPI_Comm_free(MPI_Comm* comm) {
  ++communicators.released;
  return PMPI_Comm_free(comm);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return counted(requests,
                 PMPI_Isend(data, messages_fail ? -1 : count, type, to, tag, comm, request));
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
  return counted(requests, PMPI_Issend(data, count, type, to, tag, comm, request));
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return counted(requests,
                 PMPI_Irecv(data, messages_fail ? -1 : count, type, from, tag, comm, request));
}

int MPI_Waitany(int count, MPI_Request* array, int* index, MPI_Status* status) {
  ++requests.released;
  return PMPI_Waitany(count, array, index, status);
}

int MPI_Testany(int count, MPI_Request* array, int* index, int* ended, MPI_Status* status) {
  const int code = PMPI_Testany(count, array, index, ended, status);
  requests.released += *ended;
  return code;
}
}
#pragma GCC visibility pop

namespace riffle::model {
namespace {

constexpr RecordType kType{RIFFLE_F64, RIFFLE_U64, true, 200};

class Guest : public testing::Test {
 protected:
  // Commits, fails, aborts and abandons steps, in every placement.
  void write_in_every_way() const {
    for (const std::string placement : {"pointer", "inline", "hybrid"}) {
      Job job(path_, kType, "if_exists=overwrite stall=0.001 placement=" + placement);
      const Recipe recipe{Keys::special, 20000, 1};
      job.write_in_turns(1, recipe);
      job.begin(2);
      job.append(job.share_of(recipe, Shares::first_rank_only));
      must(riffle_abort_step(job.get()));
      job.begin(2);
      if (rank_in() == 0) riffle_append(job.get(), nullptr, 1, 1);
      job.append(job.share_of(recipe));
      EXPECT_EQ(riffle_end_step(job.get()), RIFFLE_INVALID_ARGUMENT);
      on_root([&] { check_dataset(path_, kType, {{1, recipe}}); });
      job.begin(3);
      job.append(job.share_of(recipe, Shares::last_rank_only));
    }
    EXPECT_EQ(outcome_of([&] { Job(path_, kType, "").close(); }).status, RIFFLE_EXISTS);
  }

  SharedScratch scratch_;
  std::string path_ = scratch_.dataset();
};

TEST_F(Guest, LeaksNothing) {
  // Messages and MPI's connections are made once, and kept.
  write_in_every_way();
  const size_t descriptors = names_in("/proc/self/fd").size();
  const int64_t allocations = live_allocations();
  communicators = requests = {};
  write_in_every_way();
  EXPECT_EQ(live_allocations() - allocations, 0);
  EXPECT_EQ(names_in("/proc/self/fd").size(), descriptors);
  for (const Tally& tally : {communicators, requests}) {
    EXPECT_GT(tally.made, 0);
    EXPECT_EQ(tally.released, tally.made);
  }
}

int complaints = 0;
void complain(MPI_Comm*, int*, ...) { ++complaints; }

TEST_F(Guest, LeavesTheHostsErrorHandlerAndMessagesAlone) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(complain, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  char byte = 0;
  MPI_Request any_message = MPI_REQUEST_NULL;
  MPI_Irecv(&byte, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &any_message);
  write_in_every_way();
  MPI_Send("h", 1, MPI_CHAR, rank_in(), 0, MPI_COMM_WORLD);
  MPI_Wait(&any_message, MPI_STATUS_IGNORE);
  EXPECT_EQ(byte, 'h');
  EXPECT_EQ(complaints, 0);
  MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
  EXPECT_EQ(complaints, 1);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

TEST_F(Guest, AFailureOfMpiIsAStatusEvenWhereTheHostsAreFatal) {
  const Recipe recipe{Keys::uniform, 100, 1};
  Job job(path_, kType, "");
  job.write(1, recipe);
  job.begin(2);
  messages_fail = true;
  EXPECT_EQ(riffle_end_step(job.get()), RIFFLE_MPI_ERROR);
  messages_fail = false;
  EXPECT_EQ(riffle_begin_step(job.get(), 3, 0), RIFFLE_MPI_ERROR);
  EXPECT_EQ(outcome_of([&] { job.close(); }).status, RIFFLE_MPI_ERROR);
  on_root([&] { check_records(path_, kType, {{1, recipe}}); });
}

void run_every_query(const std::string& path) {
  const Reader reader(path, "threads=2");
  const auto query = made(riffle_query_destroy, riffle_query_create, reader.get());
  const double half = 0.5;
  for (const char* where : {static_cast<const char*>(nullptr), "key > 1e-3 or key != key",
                            "log(key) / flag < key**9 or not ever(all, sqrt(key) > id % flag)"}) {
    must(riffle_query_where(query.get(), where));
    count_rows(riffle_query_rows, query.get());
    count_rows(riffle_query_top, query.get(), 10, 0);
    count_rows(riffle_query_quantiles, query.get(), &half, 1);
    const std::array computed{"key", "key * 1e300 / flag"};
    count_rows(riffle_query_top_by, query.get(), computed[1], 10, 0);
    count_rows(riffle_query_moments, query.get(), computed.data(), computed.size(), nullptr);
    for (const char* settings : {"", "field=1/key weight=exp(key)", "log=true", "range=-1:1",
                                 "field=flag weight=key", "weight=key"}) {
      made(riffle_values_destroy, riffle_query_histogram, query.get(),
           make_options(settings).get());
    }
  }
  uint64_t count = 0;
  must(riffle_query_range(query.get(), "-inf:1e300"));
  must(riffle_query_count(query.get(), &count));
  must(riffle_verify(path.c_str(), nullptr, nullptr, nullptr, nullptr));
  must(riffle_compact(path.c_str(), nullptr, (path + ".sorted").c_str(),
                      make_options("if_exists=overwrite").get(), nullptr, nullptr));
}

// The model computes with NaNs, so traps are on only around Riffle's calls.
TEST_F(Guest, WorksWithFloatingPointTraps) {
  static constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  const auto trapping = [](const std::function<void()>& work) {
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(kTraps);
    work();
    EXPECT_EQ(fedisableexcept(kTraps), kTraps);
  };
  std::feclearexcept(FE_ALL_EXCEPT);
  if (feenableexcept(kTraps) != 0) GTEST_SKIP() << "no traps here";
  fedisableexcept(kTraps);

  for (const riffle_type key : {RIFFLE_F32, RIFFLE_F64}) {
    for (const std::string placement : {"pointer", "inline", "hybrid", "hybrid hot=1e-40:inf"}) {
      const RecordType type{key, RIFFLE_U64, true, 200};
      const Contents contents{{0, {Keys::special, 20000, 1}},
                              {1, {Keys::highest, 100, 2}},
                              {2, {Keys::equal, 1, 3}},
                              {3, {Keys::equal, 0, 4}}};
      std::optional<Job> job;
      trapping([&] {
        job.emplace(path_, type, "if_exists=overwrite stall=60 weight=key placement=" + placement);
      });
      for (const auto& [step, recipe] : contents) {
        const Records records = job->share_of(recipe);
        trapping([&, step = step] {
          must(riffle_begin_step(job->get(), step, std::numeric_limits<double>::signaling_NaN()));
          job->append(records, Appends::assorted);
          job->end();
        });
      }
      trapping([&] { job.reset(); });
      on_root([&] {
        trapping([&] { run_every_query(path_); });
        check_records(path_, type, contents);
      });
    }
  }
}

struct GermanNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST_F(Guest, WorksWhereTheDecimalPointIsAComma) {
  if (std::setlocale(LC_ALL, "de_DE") == nullptr) GTEST_SKIP() << "no de_DE locale";
  const std::locale usual = std::locale::global({std::locale::classic(), new GermanNumbers});
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");

  const Recipe recipe{Keys::sorted, 3000, 1};
  Job(path_, kType, "placement=hybrid hot=top:0.5% memory=4.5MiB stall=10.5").write(1000, recipe);
  on_root([&] {
    check_dataset(path_, kType, {{1000, recipe}});
    EXPECT_TRUE(names_in(path_).back().starts_with("step-1000."));
    const auto query = Reader(path_).query(1000);
    must(riffle_query_range(query.get(), "0.5:2000.5"));
    must(riffle_query_where(query.get(), "key > 1.5e1"));
    uint64_t count = 0;
    must(riffle_query_count(query.get(), &count));
    EXPECT_EQ(count, 2000U - 15);
  });
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::locale::global(usual);
  std::setlocale(LC_ALL, "C");
}

}  // namespace
}  // namespace riffle::model
