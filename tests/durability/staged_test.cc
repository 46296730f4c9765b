// Crashes and faults at every operation of asynchronous steps, the stage, bundles and 'riffle
// drain'.
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <thread>

#include "formats/api/c_boundary.h"
#include "formats/stage/journal.h"
#include "query/maintenance/stage_recovery.h"
#include "tests/durability/crash_model.h"
#include "tests/durability/faulty_file_system.h"
#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

namespace fs = std::filesystem;

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 1000};
constexpr int64_t kSteps = 4;
// These sweeps are the longest, and run under both sanitizers.
constexpr int kStride = 3 * kThinning - 2;

// A job resumes after step 0 of an earlier one, and writes steps 1 to kSteps.
Contents contents_after(int64_t steps) {
  Contents contents{{0, {Keys::uniform, 5, 0}}};
  if (steps == 0) contents[9] = {Keys::few, 5, 9};
  for (int64_t step = 1; step <= steps; ++step) {
    // Step 2 is more than one piece of a journal, and step 3 leaves a rank with nothing to write.
    contents[step] = {static_cast<Keys>(step),
                      step == 2   ? 600U
                      : step == 3 ? 0U
                                  : 12U,
                      static_cast<uint64_t>(step)};
  }
  return contents;
}

// The number of steps of the new job that a dataset has. It has nothing else, and those whole.
int64_t steps_in(const std::string& root) {
  const std::string path = root + "/run.riffle";
  const std::vector<int64_t> steps = Reader(path).steps();
  const int64_t count = steps.back() == 9 ? 0 : steps.back();
  check_records(path, kType, contents_after(count));
  return count;
}

// Journals name the dataset that the job wrote. This leads to a copy of it.
class MovedFileSystem final : public ForwardingFileSystem {
 public:
  MovedFileSystem(FileSystem& files, std::string from, std::string to)
      : ForwardingFileSystem(files), files_(files), from_(std::move(from)), to_(std::move(to)) {}

  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    return files_.open(moved(path));
  }
  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
    return files_.create(moved(path), mode);
  }
  PathKind kind(const std::string& path) override { return files_.kind(moved(path)); }
  bool is_link(const std::string& path) override { return files_.is_link(moved(path)); }
  std::vector<std::string> list(const std::string& path) override {
    return files_.list(moved(path));
  }
  bool make_directory(const std::string& path, Access access) override {
    return files_.make_directory(moved(path), access);
  }
  void rename(const std::string& from, const std::string& to) override {
    files_.rename(moved(from), moved(to));
  }
  void remove(const std::string& path) override { files_.remove(moved(path)); }
  void sync_directory(const std::string& path) override { files_.sync_directory(moved(path)); }

  std::string moved(const std::string& path) const {
    return path.starts_with(from_) ? to_ + path.substr(from_.size()) : path;
  }

 private:
  FileSystem& files_;
  std::string from_;
  std::string to_;
};

struct Arrangement {
  const char* name;
  const char* settings;
  bool has_stage;
  int64_t bundle;
};

void PrintTo(const Arrangement& setup, std::ostream* out) { *out << setup.name; }

class Story {
 public:
  explicit Story(const Arrangement& setup) {
    on_root([&] {
      fs::create_directory(root());
      files.make_directory(root() + "/stage", Access::by_umask);
    });
    const auto earlier = files.open_job(root() + "/run.riffle", kType, "", MPI_COMM_WORLD);
    for (const auto& [step, recipe] : contents_after(0)) earlier->write(step, recipe);
    earlier->close();
    job = files.open_job(root() + "/run.riffle", kType,
                         concat("if_exists=append resume_after=0 ", setup.settings,
                                setup.has_stage ? " stage=" + root() + "/stage" : ""),
                         MPI_COMM_WORLD);
    job->end_asynchronously();
    MPI_Barrier(MPI_COMM_WORLD);
    start = journal().size();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  std::string root() const { return scratch_.file("disk"); }
  std::string image() const { return scratch_.file(concat("image-", rank_in())); }
  std::vector<Change> journal() const { return read_journal(scratch_.file("journal")); }

  void write(int64_t step) const {
    job->write(step, contents_after(step).at(step),
               step == 4 ? Shares::last_rank_only : Shares::even);
    files.record({Operation::acknowledge, "", "", static_cast<uint64_t>(step)});
  }

  DrainReport drain(FileSystem& through) const {
    MovedFileSystem moved(through, root(), image());
    return drain_stage(moved, image() + "/stage");
  }

  // Ends all steps while the threads can do nothing, and gives the disk as it was then.
  CrashModel end_all_and_die(Fault of_marks = Fault::none) {
    const std::thread::id own = std::this_thread::get_id();
    files.before_change = [this, own, of_marks](const Change& change) {
      while (std::this_thread::get_id() != own && !is_released_) usleep(1000);
      // A rank that did not wait for the commit would now let go of its journal.
      if (of_marks != Fault::none && change.path.ends_with("/manifest")) usleep(5000);
      return change.path.find("/done-") == std::string::npos ? Fault::none : of_marks;
    };
    for (int64_t step = 1; step <= kSteps; ++step) write(step);
    MPI_Barrier(MPI_COMM_WORLD);
    CrashModel disk(root());
    for (const Change& change : journal()) disk.apply(change);
    death = journal().size();
    MPI_Barrier(MPI_COMM_WORLD);
    is_released_ = true;
    job->close();
    return disk;
  }

  // The next job needs no repair.
  void restart(int64_t steps) const {
    Job next(image() + "/run.riffle", kType,
             concat("if_exists=append resume_after=", steps, " stage=", image(), "/stage"),
             MPI_COMM_SELF);
    next.write(steps + 1, contents_after(steps + 1).at(steps + 1));
    next.close();
    EXPECT_EQ(steps_in(image()), steps + 1);
  }

 private:
  SharedScratch scratch_;
  std::atomic<bool> is_released_ = false;

 public:
  FaultyFileSystem files{scratch_.file("journal")};
  std::unique_ptr<Job> job;
  size_t start = 0;  // the changes before the first step
  size_t death = 0;  // those that end_all_and_die has applied
};

// The last step whose end has returned on all ranks.
int64_t last_ended(std::span<const Change> changes) {
  std::map<uint64_t, int> returns;
  int64_t ended = 0;
  for (const Change& change : changes) {
    if (change.operation == Operation::acknowledge && ++returns[change.number] == size_of())
      ended = static_cast<int64_t>(change.number);
  }
  return ended;
}

class Staged : public testing::TestWithParam<Arrangement> {};
class Drained : public Staged {};

const std::array kWithStage{Arrangement{"Stage", "", true, 1},
                            Arrangement{"FullStage", "stage_size=600KiB ranks_per_file=2", true, 1},
                            Arrangement{"StagedBundles", "steps_per_commit=2", true, 2}};

INSTANTIATE_TEST_SUITE_P(With, Staged, testing::ValuesIn(kWithStage),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Without, Staged,
                         testing::Values(Arrangement{"Queued", "io=direct", false, 1},
                                         Arrangement{"Bundles", "steps_per_commit=3", false, 3}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Drained, testing::ValuesIn(kWithStage),
                         testing::PrintToStringParamName());

TEST_P(Staged, ACrashLeavesTheFirstStepsWholeAndAKillLosesNoneThatWasStaged) {
  Story story(GetParam());
  // If rank 0 did not wait for the others' syncs, it would now overtake them.
  story.files.before = [rank = rank_in()](Operation operation) {
    if (operation == Operation::sync && rank != 0) usleep(5000);
    return Fault::none;
  };
  for (int64_t step = 1; step <= kSteps; ++step) story.write(step);
  usleep(50000);
  story.job->close();
  MPI_Barrier(MPI_COMM_WORLD);

  const std::vector<Change> journal = story.journal();
  CrashModel disk(story.root());
  FaultyFileSystem quick;
  int64_t durable = 0;
  for (size_t point = 0; point < journal.size(); ++point) {
    const Change& change = journal[point];
    disk.apply(change);
    const bool is_own = point % (size_of() * kStride) == static_cast<size_t>(rank_in()) ||
                        point + 1 == journal.size();
    if (point < story.start || !is_own) continue;
    for (const Crash& crash : disk.crashes(
             {Survival::nothing, Survival::everything, Survival::only_names, Survival::by_chance},
             point)) {
      const Survival survival = crash.survival;
      SCOPED_TRACE(concat("point ", point, " at ", change.path));
      SCOPED_TRACE(crash);
      disk.crash(story.image(), survival, crash.seed);
      fs::create_directory(story.image() + "/stage");
      without_failure([&] {
        const int64_t steps = steps_in(story.image());
        EXPECT_GE(steps, durable);
        EXPECT_TRUE(steps % GetParam().bundle == 0 || steps == kSteps);
        if (survival == Survival::nothing) durable = steps;
        const DrainReport report = story.drain(quick);
        EXPECT_TRUE(report.status == RIFFLE_OK ||
                    (report.status == RIFFLE_DAMAGED && survival != Survival::everything))
            << report.problems.at(0);
        const int64_t drained = steps_in(story.image());
        EXPECT_EQ(drained, steps + static_cast<int64_t>(report.steps));
        if (survival == Survival::everything && GetParam().has_stage) {
          const int64_t ended = last_ended(std::span(journal).first(point + 1));
          EXPECT_GE(drained, ended - ended % GetParam().bundle);
        }
        EXPECT_EQ(files_under(story.image() + "/stage"), std::vector<std::string>());
        story.restart(drained);
      });
    }
  }
  EXPECT_EQ(durable, kSteps);
}

// Each rank kills the finished job at a point of its own.
void check_a_kill(const Story& story, const Arrangement& setup, uint64_t seed) {
  const std::vector<Change> journal = story.journal();
  Random random(seed * size_of() + rank_in());
  const auto before =
      std::span(journal).first(story.start + random.below(journal.size() - story.start));
  SCOPED_TRACE(concat("killed after ", before.size(), " changes, at ", before.back().path));
  CrashModel disk(story.root());
  for (const Change& change : before) disk.apply(change);
  disk.crash(story.image(), Survival::everything, 0);
  without_failure([&] {
    FaultyFileSystem quick;
    story.drain(quick);
    // A fault can end a bundle early, so the open one may begin at any step.
    EXPECT_GT(steps_in(story.image()), last_ended(before) - setup.bundle);
  });
}

// Returns false if the victim makes fewer than `moment` operations.
bool survive(const Arrangement& setup, Fault fault, bool lasts, int victim, int moment) {
  Story story(setup);
  const int rank = rank_in();
  std::atomic<int> seen = 0;
  std::atomic<bool> is_over = false;
  std::atomic<bool> only_stage_writes = true;
  story.files.before_change = [&](const Change& change) {
    if (rank != victim || is_over ||
        (fault == Fault::no_space && change.operation == Operation::examine))
      return Fault::none;
    const int number = ++seen;
    if (number < moment || (number > moment && !lasts)) return Fault::none;
    if (change.operation == Operation::examine || change.path.find("/stage/") == std::string::npos)
      only_stage_writes = false;
    return fault;
  };
  SCOPED_TRACE(concat("operation ", moment, " of rank ", victim, ", fault ",
                      static_cast<int>(fault), lasts ? " for good" : ""));
  const Outcome outcome = agreed([&] {
    for (int64_t step = 1; step <= kSteps; ++step) story.write(step);
    // The threads get their turn, unless the moment is odd.
    if (moment % 2 == 0) usleep(5000);
    story.job->wait();
  });
  is_over = true;
  MPI_Barrier(MPI_COMM_WORLD);
  int64_t steps = 0;
  without_failure([&] { steps = steps_in(story.root()); });
  if (outcome.status == RIFFLE_OK) {
    EXPECT_EQ(steps, kSteps);
  } else {
    SCOPED_TRACE(outcome.message);
    EXPECT_TRUE(rank_in() != victim || !only_stage_writes);
    EXPECT_TRUE(outcome.says("injected") && outcome.says(concat("rank ", victim)));
    // The step that it names is absent, or else its commit is there whole.
    const int64_t named = std::stoll(outcome.message.substr(std::strlen("step ")));
    EXPECT_GE(steps, named - 1);
    EXPECT_TRUE(steps == named - 1 || (victim == 0 && steps < named + setup.bundle));
    MPI_Barrier(MPI_COMM_WORLD);
    without_failure([&] {
      for (int64_t step = named; step <= kSteps; ++step) story.write(step);
    });
  }
  without_failure([&] { story.job->close(); });
  MPI_Barrier(MPI_COMM_WORLD);
  if (outcome.status == RIFFLE_OK && setup.has_stage) check_a_kill(story, setup, moment);
  on_root([&] {
    CrashModel disk(story.root());
    for (const Change& change : story.journal()) disk.apply(change);
    disk.crash(story.image(), Survival::nothing, 0);
    EXPECT_EQ(steps_in(story.image()), kSteps);
  });
  int was_struck = seen >= moment ? 1 : 0;
  MPI_Bcast(&was_struck, 1, MPI_INT, victim, MPI_COMM_WORLD);
  return was_struck != 0;
}

TEST_P(Staged, AFaultReachesEveryRankOrIsPassedBy) {
  for (const auto& [fault, lasts] :
       {std::pair{Fault::io_error, false}, {Fault::no_space, true}, {Fault::lost_reply, false}}) {
    for (int victim = 0; victim < size_of(); ++victim) {
      int moment = 1;
      while (survive(GetParam(), fault, lasts, victim, moment))
        moment += fault == Fault::io_error ? kStride : 3 * kStride;
      EXPECT_GT(moment, 5);
    }
  }
}

TEST_P(Drained, ADrainThatCrashesOrFailsCanBeRepeated) {
  Story story(GetParam());
  CrashModel disk = story.end_all_and_die();
  FaultyFileSystem quick;
  // The moments are shared out among the ranks.
  for (int moment = 1 + rank_in(), seen = moment; seen >= moment; moment += size_of() * kStride) {
    SCOPED_TRACE(moment);
    disk.crash(story.image(), Survival::everything, 0);
    FaultyFileSystem failing;
    seen = 0;
    failing.before = [&](Operation) { return ++seen == moment ? Fault::io_error : Fault::none; };
    without_failure([&] {
      ASSERT_EQ(steps_in(story.image()), 0);
      guarded([&] { story.drain(failing); });
      steps_in(story.image());
      EXPECT_EQ(story.drain(quick).status, RIFFLE_OK);
      EXPECT_EQ(steps_in(story.image()), kSteps);
    });
  }

  disk.crash(story.image(), Survival::everything, 0);
  FaultyFileSystem recording(story.image() + "-journal");
  EXPECT_EQ(story.drain(recording).steps, kSteps);
  const MovedFileSystem back(quick, story.image(), story.root());
  int point = 0;
  for (Change change : read_journal(story.image() + "-journal")) {
    change.path = back.moved(change.path);
    if (change.operation == Operation::rename) change.data = back.moved(change.data);
    disk.apply(change);
    if (++point % (size_of() * kStride) != rank_in()) continue;
    for (const Crash& crash :
         disk.crashes({Survival::by_chance, Survival::nothing, Survival::everything}, point)) {
      const Survival survival = crash.survival;
      SCOPED_TRACE(concat("point ", point, " at ", change.path));
      SCOPED_TRACE(crash);
      disk.crash(story.image(), survival, crash.seed);
      fs::create_directory(story.image() + "/stage");
      without_failure([&] {
        const int64_t steps = steps_in(story.image());
        story.drain(quick);
        EXPECT_GE(steps_in(story.image()), survival == Survival::everything ? kSteps : steps);
      });
    }
  }
  disk.crash(story.image(), Survival::nothing, 0);
  without_failure([&] { EXPECT_EQ(steps_in(story.image()), kSteps); });
}

// Rank 0 then has the others' word alone when it begins a manifest.
TEST_P(Drained, AKillAfterMarksHaveFailedLosesNoStep) {
  Story story(GetParam());
  CrashModel disk = story.end_all_and_die(Fault::io_error);
  MPI_Barrier(MPI_COMM_WORLD);
  FaultyFileSystem quick;
  const std::vector<Change> journal = story.journal();
  int kills = 0;
  for (const Change& change : std::span(journal).subspan(story.death)) {
    disk.apply(change);
    if (!change.path.ends_with("/manifest")) continue;
    SCOPED_TRACE(concat("kill ", ++kills, " at ", change.path));
    disk.crash(story.image(), Survival::everything, 0);
    EXPECT_EQ(story.drain(quick).status, RIFFLE_OK);
    without_failure([&] { EXPECT_EQ(steps_in(story.image()), kSteps); });
  }
  EXPECT_GE(kills, kSteps);
}

// Each rank's journals stand for a node's.
TEST_P(Drained, NodesDrainInAnyOrder) {
  Story story(GetParam());
  const CrashModel disk = story.end_all_and_die();
  disk.crash(story.image(), Survival::everything, 0);
  std::vector<std::string> later = files_under(story.image() + "/stage");
  std::erase_if(later,
                [](const std::string& path) { return path.ends_with(concat("-", rank_in())); });
  const auto aside = [](const std::string& path) {
    return concat(parent_path(path), "/aside-", fs::path(path).filename().string());
  };
  FaultyFileSystem quick;
  for (const std::string& path : later) fs::rename(path, aside(path));
  EXPECT_EQ(story.drain(quick).steps, 0U);
  for (const std::string& path : later) fs::rename(aside(path), path);
  EXPECT_EQ(story.drain(quick).steps, kSteps);
  without_failure([&] { EXPECT_EQ(steps_in(story.image()), kSteps); });
}

// Some have a stage of their own, as nodes do, and some share one.
TEST_P(Drained, DrainsThatRunAtOnceCommitEveryStep) {
  Story story(GetParam());
  const CrashModel disk = story.end_all_and_die();
  for (int round = 0; round < 20 / kThinning; ++round) {
    disk.crash(story.image(), Survival::everything, 0);
    const std::array stages{story.image() + "/stage", story.image() + "/other"};
    fs::create_directory(stages[1]);
    FaultyFileSystem().make_directory(journal_directory(stages[1]), Access::owner_only);
    for (const fs::path path : files_under(stages[0])) {
      if (path.string().ends_with("-1"))
        fs::rename(path, journal_directory(stages[1]) / path.filename());
    }
    std::array<DrainReport, 4> reports;
    {
      std::vector<std::jthread> drains;
      for (size_t i = 0; i < reports.size(); ++i) {
        drains.emplace_back([&, i] {
          const auto files = posix_file_system();
          MovedFileSystem moved(*files, story.root(), story.image());
          reports[i] = drain_stage(moved, stages[i % 2]);
        });
      }
    }
    for (const DrainReport& report : reports)
      EXPECT_EQ(report.problems, std::vector<std::string>());
    without_failure([&] { EXPECT_EQ(steps_in(story.image()), kSteps); });
  }
}

TEST_P(Drained, ADrainThatIsAlwaysDisplacedKeepsTheJournals) {
  Story story(GetParam());
  const CrashModel disk = story.end_all_and_die();
  disk.crash(story.image(), Survival::everything, 0);
  FaultyFileSystem displaced;
  displaced.before_change = [](const Change& change) {
    if (change.operation == Operation::rename && change.data.ends_with("/catalog"))
      fs::remove(change.path);
    return Fault::none;
  };
  EXPECT_EQ(story.drain(displaced).status, RIFFLE_DISPLACED);
  FaultyFileSystem quick;
  EXPECT_EQ(story.drain(quick).steps, kSteps);
}

TEST_P(Drained, ADrainAtAnyMomentOfAJobTakesNothingFromIt) {
  Story story(GetParam());
  FaultyFileSystem quick;
  std::mutex one_at_a_time;
  story.files.before = [&](Operation) {
    const std::lock_guard lock(one_at_a_time);
    EXPECT_EQ(drain_stage(quick, story.root() + "/stage").problems, std::vector<std::string>());
    return Fault::none;
  };
  without_failure([&] {
    for (int64_t step = 1; step <= kSteps; ++step) story.write(step);
    story.job->close();
    EXPECT_EQ(steps_in(story.root()), kSteps);
  });
}

TEST(Journal, ThatIsRemovedBeforeItIsLockedIsNotWritten) {
  struct Cleaner final : ForwardingFileSystem {
    using ForwardingFileSystem::ForwardingFileSystem;
    std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
      auto file = ForwardingFileSystem::create(path, mode);
      remove(path);
      return file;
    }
  };
  const SharedScratch scratch;
  FaultyFileSystem quick;
  Cleaner cleaner(quick);
  EXPECT_THROW(JournalWriter(cleaner, scratch.file(concat("journal-", rank_in())), {}), Error);
}

TEST_P(Drained, AJobOutlivesAWipeOfItsStage) {
  Story story(GetParam());
  story.files.before_change = [](const Change& change) {
    const bool holds_a_piece = change.operation == Operation::write && change.data.size() > 1000;
    if (holds_a_piece && change.path.find("/stage/") != std::string::npos) fs::remove(change.path);
    return Fault::none;
  };
  without_failure([&] {
    for (int64_t step = 1; step <= kSteps; ++step) story.write(step);
    story.job->close();
    EXPECT_EQ(steps_in(story.root()), kSteps);
  });
}

TEST_P(Drained, ADamagedHeaderAndAMissingDatasetAreProblems) {
  Story story(GetParam());
  const CrashModel disk = story.end_all_and_die();
  FaultyFileSystem quick;
  disk.crash(story.image(), Survival::everything, 0);
  const std::vector<std::string> journals = files_under(story.image() + "/stage");
  std::string bytes = read_file(journals.front());
  bytes[50] ^= 1;
  write_file(journals.front(), bytes);
  EXPECT_EQ(story.drain(quick).status, RIFFLE_DAMAGED);

  disk.crash(story.image(), Survival::everything, 0);
  fs::remove_all(story.image() + "/run.riffle");
  const std::string problem = story.drain(quick).problems.at(0);
  const size_t start = problem.rfind(' ') + 1;
  const std::string pattern = problem.substr(start, problem.size() - start - 1);
  EXPECT_EQ(files_under(story.image() + "/stage"), journals);
  for (const std::string& journal : journals) EXPECT_TRUE(journal.starts_with(pattern)) << problem;
}

TEST_P(Drained, ADamagedJournalCostsOnlyItsOwnAndLaterSteps) {
  Story story(GetParam());
  const CrashModel disk = story.end_all_and_die();
  disk.crash(story.image(), Survival::everything, 0);
  const std::string largest =
      std::ranges::max(files_under(story.image() + "/stage"), {},
                       [](const std::string& path) { return fs::file_size(path); });
  std::string bytes = read_file(largest);
  bytes[bytes.size() / 2] ^= 1;
  write_file(largest, bytes);
  FaultyFileSystem quick;
  EXPECT_EQ(story.drain(quick).status, RIFFLE_DAMAGED);
  without_failure([&] { EXPECT_EQ(steps_in(story.image()), GetParam().bundle == 1 ? 1 : 0); });
}

TEST_P(Drained, AJobThatRestartsAtAnyMomentOfADrainComesToNoHarm) {
  Story story(GetParam());
  const CrashModel disk = story.end_all_and_die();
  const std::string path = story.image() + "/run.riffle";
  const Contents contents{
      {0, contents_after(0).at(0)}, {1, {Keys::sorted, 7, 77}}, {2, {Keys::sorted, 9, 78}}};
  for (int moment = 1 + rank_in();; moment += size_of() * kStride) {
    SCOPED_TRACE(moment);
    disk.crash(story.image(), Survival::everything, 0);
    std::unique_ptr<Job> next;
    FaultyFileSystem files;
    int seen = 0;
    files.before = [&](Operation) {
      if (++seen != moment) return Fault::none;
      next = std::make_unique<Job>(path, kType, "if_exists=append resume_after=0", MPI_COMM_SELF);
      next->write(1, contents.at(1));
      return Fault::none;
    };
    const DrainReport report = story.drain(files);
    if (!next) break;
    EXPECT_EQ(report.problems, std::vector<std::string>());
    without_failure([&] {
      next->write(2, contents.at(2));
      next->close();
      check_records(path, kType, contents);
    });
  }
}

}  // namespace
}  // namespace riffle::model
