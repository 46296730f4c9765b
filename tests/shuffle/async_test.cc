// Steps that commit by themselves, by way of a stage and in bundles.
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "formats/base/error.h"
#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

namespace fs = std::filesystem;

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 40};

class Async : public testing::Test {
 protected:
  Async() {
    on_root([&] { fs::create_directory(stage_); });
  }

  std::unique_ptr<Job> open(const std::string& settings) const {
    auto job = std::make_unique<Job>(path_, kType, settings);
    job->end_asynchronously();
    return job;
  }

  void write(const Job& job, int64_t first, int64_t last, uint64_t count = 200) {
    for (int64_t step = first; step <= last; ++step) {
      contents_[step] = {static_cast<Keys>(seed_ % kKeyShapes), count, seed_};
      job.write(step, contents_[step], static_cast<Shares>(seed_++ % 5));
    }
  }

  void check() const {
    on_root([&] { check_records(path_, kType, contents_); });
  }

  // Makes no call of the writer's, nor of MPI's.
  void sleep_until_there_are(size_t steps) const {
    for (int naps = 0; Reader(path_).steps().size() < steps; ++naps) {
      ASSERT_LT(naps, 6000);
      usleep(10000);
    }
  }

  size_t directories() const {
    return std::ranges::count_if(names_in(path_),
                                 [](const std::string& name) { return name.starts_with("step"); });
  }

  SharedScratch scratch_;
  std::string path_ = scratch_.dataset();
  std::string stage_ = scratch_.file("stage");
  Contents contents_;
  uint64_t seed_ = 0;
};

TEST_F(Async, StepsAppearWhileTheApplicationSleeps) {
  for (const std::string& settings :
       {concat("io=direct"), concat("stage=", stage_),
        concat("steps_per_commit=3 ranks_per_file=2 stage=", stage_)}) {
    SCOPED_TRACE(settings);
    contents_.clear();
    const auto job = open("if_exists=overwrite " + settings);
    write(*job, 1, 5);
    write(*job, 6, 6, 150000);
    sleep_until_there_are(6);
    check();
    job->close();
    on_root([&] {
      EXPECT_EQ(files_under(stage_), std::vector<std::string>());
      for (const std::string& file : files_under(path_))
        EXPECT_EQ(file.find("done-"), std::string::npos);
    });
  }
}

TEST_F(Async, EndingWaitingAbortingAndClosingCommitAllBefore) {
  const auto job = open("steps_per_commit=100 stage=" + stage_);
  write(*job, 1, 2);
  job->wait();
  check();
  write(*job, 3, 3);
  job->end_asynchronously(false);
  write(*job, 4, 4);
  check();
  job->end_asynchronously();
  write(*job, 5, 5);
  job->begin(6);
  job->append(job->share_of({Keys::uniform, 150000, 1}));
  EXPECT_EQ(agreed([&] { job->wait(); }).status, RIFFLE_OUT_OF_ORDER);
  must(riffle_abort_step(job->get()));
  check();
  write(*job, 7, 8);
  write(*job, 8, 9);
  job->close();
  check();
}

TEST_F(Async, AFailedStepOrAMismatchCostsNoEarlierOne) {
  const auto job = open("steps_per_commit=100");
  write(*job, 1, 2);
  job->begin(3);
  if (rank_in() == 1) riffle_append(job->get(), nullptr, 0, 1);
  EXPECT_TRUE(agreed([&] { job->end(); }).says("step 3 failed on rank 1"));
  check();
  write(*job, 4, 4);
  job->begin(5);
  job->end_asynchronously(rank_in() == 0);
  const Outcome outcome = agreed([&] { job->end(); });
  EXPECT_TRUE(outcome.says("riffle_end_step_async")) << outcome.message;
  check();
}

TEST_F(Async, AStageThatIsMissingFullOrFailingIsPassedBy) {
  const std::string failing = scratch_.file("file");
  on_root([&] { write_file(failing, ""); });
  for (const auto& [settings, use] : std::initializer_list<std::pair<std::string, std::string>>{
           {stage_, "used"},
           {stage_ + " stage_size=1MiB", "full"},
           {stage_ + " stage_size=0", "full"},
           {stage_ + "/absent", "missing"},
           {failing, "failed"}}) {
    const auto job = open("if_exists=overwrite stage=" + settings);
    write(*job, 1, 1, 100000);
    sleep_until_there_are(1);
    check();
    const Reader reader(path_);
    EXPECT_EQ(text_in(reader.step_info(1), "stage"), use);
    EXPECT_EQ(reader.fact(1, "staged_bytes") > reader.fact(1, "stored_bytes") * 9 / 10,
              use == "used");
    EXPECT_LE(reader.fact(1, "staged_bytes"), use == "used" ? UINT64_MAX : 1 << 20);
  }
}

TEST_F(Async, AStageThatAppearsLaterIsUsed) {
  const auto job = open("stage=" + stage_ + "/late");
  write(*job, 1, 1);
  on_root([&] { std::filesystem::create_directory(stage_ + "/late"); });
  write(*job, 2, 2);
  job->close();
  EXPECT_EQ(text_in(Reader(path_).step_info(1), "stage"), "missing");
  EXPECT_EQ(text_in(Reader(path_).step_info(2), "stage"), "used");
}

TEST_F(Async, MoreCommitsThanMayBePendingAllArrive) {
  const auto job = open("stage=" + stage_);
  write(*job, 1, 140, 5);
  job->close();
  check();
}

TEST_F(Async, BundlesAreDroppedFromResumedAndRebuilt) {
  auto job = open("steps_per_commit=4");
  write(*job, 1, 1);
  must(riffle_set_dataset_attribute(job->get(), "deck", RIFFLE_TEXT, "late", 4));
  write(*job, 2, 12);
  job->close();
  on_root([&] {
    EXPECT_EQ(directories(), 3U);
    check_dataset(path_, kType, contents_);
    must(riffle_drop(path_.c_str(), "2:8", nullptr));
    EXPECT_EQ(directories(), 2U);
  });
  contents_.erase(contents_.find(2), contents_.find(9));
  check();

  job = open("steps_per_commit=4 if_exists=append resume_after=10");
  contents_.erase(12);
  write(*job, 11, 11);
  job->close();
  check();
  on_root([&] {
    fs::remove(path_ + "/catalog");
    must(riffle_rebuild_catalog(path_.c_str(), nullptr));
    // Only the catalog knew that these were gone.
    must(riffle_drop(path_.c_str(), "2:4,12", nullptr));
    const Reader reader(path_);
    EXPECT_EQ(text_in(made(riffle_values_destroy, riffle_dataset_attributes, reader.get()), "deck"),
              "late");
  });
  check();
}

TEST_F(Async, OneIdThroughABundleTakesTwoReadsAStep) {
  const auto job = open("steps_per_commit=20");
  const Recipe recipe{Keys::uniform, 300, 1};
  for (int64_t step = 0; step < 40; ++step) job->write(step, recipe);
  job->close();
  const Reader reader(path_);
  const auto query = made(riffle_query_destroy, riffle_query_create, reader.get());
  uint64_t id = 0;
  std::memcpy(&id, Records(kType, recipe).at(7, kId), sizeof(id));
  EXPECT_GE(count_rows(riffle_query_track, query.get(), RIFFLE_U64, &id, 1), 40U);
  const auto stats = made(riffle_values_destroy, riffle_query_stats, query.get());
  EXPECT_LE(array_in<uint64_t>(stats, "reads").at(0), 2 * 40 + 10U);
}

TEST_F(Async, DrainLeavesARunningJobAlone) {
  const auto job = open("steps_per_commit=100 stage=" + stage_);
  write(*job, 1, 2);
  on_root([&] {
    const auto report = made(riffle_values_destroy, riffle_drain, stage_.c_str());
    EXPECT_NE(text_in(report, "notes").find("still running"), std::string::npos);
    EXPECT_EQ(std::ssize(files_under(stage_)), size_of());
  });
  job->close();
  check();
}

}  // namespace
}  // namespace riffle::model
