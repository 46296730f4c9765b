// A copy made on several ranks has the source's records, in logs and runs that follow one another.
#include "apps/compact/compaction.h"

#include <sys/resource.h>

#include <csignal>

#include "apps/replay/mpi_team.h"
#include "query/step/log_walk.h"
#include "tests/golden/goldens.h"
#include "tests/model/mpi_main.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

constexpr RecordType kWide{RIFFLE_F32, RIFFLE_U64, true, 1000};
// Of wide records: more than each of three ranks can sort in the least memory.
constexpr uint64_t kOverflowing = 30000;

// Has `check` see each step's manifest and the runs of records, log after log.
void for_each_step(const std::string& path,
                   const std::function<void(const Manifest&, const std::vector<RunRef>&)>& check) {
  const Query query(std::make_shared<Dataset>(path, ReadOptions()));
  Execution execution(query);
  for (const CatalogEntry& entry : query.steps) {
    const auto step = StepReader::open(execution, entry);
    std::vector<RunRef> runs;
    for_each_runs(
        *step,
        logs_where(step->manifest(),
                   [&](uint32_t log) { return step->manifest().logs[log].size > 0; }),
        [](const riffle::Run& run) { return holds_records(run.kind); },
        [&](std::span<const RunRef> some) { runs.insert(runs.end(), some.begin(), some.end()); });
    check(step->manifest(), runs);
  }
}

void expect_sorted_and_balanced(const Manifest& step, const std::vector<RunRef>& runs) {
  EXPECT_EQ(step.count_of(RunKind::owned), step.records);
  for (size_t i = 1; i < runs.size(); ++i) {
    const RunRef& before = runs[i - 1];
    EXPECT_LE(before->keys.high, runs[i]->keys.low);
    if (before.id.log != runs[i].id.log) continue;
    EXPECT_EQ(before->count % before->block_rows, 0U);
  }
  ASSERT_EQ(std::ssize(step.logs), size_of());
  for (const LogEntry& log : step.logs) {
    EXPECT_LE(log.of(RunKind::owned).count, step.records * 101 / 100 / step.logs.size() + 8);
  }
}

// Limits the size of the files that rank 1 writes, as a full disk would.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t size) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{size, before_.rlim_max};
    if (rank_in() == 1) setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

class Compacting : public testing::Test {
 protected:
  using Settings = std::map<std::string, std::string>;

  void write(const RecordType& type, const std::string& settings, const Contents& contents,
             Shares shares = Shares::even) const {
    without_failure([&] {
      Job job(source_, type, settings);
      for (const auto& [step, recipe] : contents) job.write(step, recipe, shares);
      job.close();
    });
  }

  // Gives the last step's cost. Failures are thrown as Refusal.
  compact::StepCost copy(const std::string& source, const Settings& settings = {}) const {
    compact::Request request{source, "all", out_, {}};
    request.options.set("memory", "16MiB");
    request.options.set("if_exists", "overwrite");
    for (const auto& [name, value] : settings) request.options.set(name, value);
    try {
      compact::Compaction compaction(request, team_);
      compact::StepCost cost;
      for (const CatalogEntry& entry : compaction.steps()) cost = compaction.copy(entry);
      compaction.close();
      return cost;
    } catch (const Error& error) {
      throw Refusal(error.status(), error.what());
    }
  }

  void check(const RecordType& type, const Contents& contents,
             std::span<const Question> questions = all_questions()) const {
    on_root([&] {
      check_dataset(out_, type, contents, questions);
      for_each_step(out_, expect_sorted_and_balanced);
    });
  }

  // The copy fails alike on all ranks, and leaves nothing of the step.
  void expect_refusal(riffle_status status, const char* words, const Settings& settings = {}) {
    const Outcome outcome = agreed([&] { copy(source_, settings); });
    EXPECT_EQ(outcome.status, status) << outcome.message;
    EXPECT_TRUE(outcome.says(words)) << outcome.message;
    on_root([&] { EXPECT_EQ(names_in(out_), std::vector<std::string>{"catalog"}); });
  }

  importing::Team team_ = replay::world_team();
  SharedScratch scratch_;
  std::string source_ = scratch_.dataset();
  std::string out_ = scratch_.file("out.riffle");
};

TEST_F(Compacting, MixturesOfKeysPlacementsAndStorage) {
  constexpr std::array kKeyTypes{RIFFLE_F32, RIFFLE_F64, RIFFLE_I32, RIFFLE_U64};
  constexpr std::array kPlacements{"pointer", "inline", "hybrid"};
  constexpr std::array kStorages{"", "layout=columns index=id", "weight=flag index=flag,serial",
                                 "layout=columns weight=flag ranks_per_file=2"};
  const std::vector<Settings> changes{{},
                                      {{"layout", "columns"}, {"threads", "2"}},
                                      {{"index", "serial"}, {"ranks_per_file", "2"}},
                                      {{"index", "none"}, {"compression", "snappy"}}};
  for (int shape = 0; shape < kKeyShapes; shape += kThinning) {
    Random random(shape);
    const RecordType type{kKeyTypes[random.below(4)], RIFFLE_U64, shape % 4 != 1,
                          random.below(60),           true,       shape % 2 * 9};
    const std::string settings = concat("if_exists=overwrite placement=", kPlacements[shape % 3],
                                        ' ', kStorages[random.below(4)]);
    SCOPED_TRACE(concat("shape ", shape, ", ", settings));
    const auto keys = static_cast<Keys>(shape);
    const Contents contents{{1, {keys, random.below(3), random.next()}},
                            {2, {keys, 2000 + random.below(8000), random.next()}}};
    write(type, settings, contents, static_cast<Shares>(random.below(5)));
    copy(source_, changes[random.below(4)]);
    check(type, contents);
  }
}

TEST_F(Compacting, GoldenDatasetsKeepTheirAttributesAndTimes) {
  for (const Golden& golden : goldens()) {
    SCOPED_TRACE(golden.name);
    copy(golden.path(RIFFLE_GOLDEN_FOLDER));
    check(golden.type, golden.contents, all_questions().first(1));
    on_root([&] {
      const Reader reader(out_);
      const auto attributes = made(riffle_values_destroy, riffle_dataset_attributes, reader.get());
      EXPECT_EQ(text_in(attributes, "deck"), kGoldenDeck);
      for (const auto& [step, recipe] : golden.contents) {
        const auto own = made(riffle_values_destroy, riffle_step_attributes, reader.get(), step);
        EXPECT_EQ(array_in<uint64_t>(own, "seed").at(0), recipe.seed);
        EXPECT_EQ(array_in<double>(reader.step_info(step), "time").at(0) * 2, step);
      }
    });
  }
}

TEST_F(Compacting, EachStepKeepsItsOwnStorage) {
  constexpr std::array kStorages{"", "", "layout=columns", "weight=flag", "index=serial,id", ""};
  const RecordType type;
  Contents contents;
  for (const char* storage : kStorages) {
    const int64_t step = std::ssize(contents);
    contents[step] = {Keys::drifting, 1000, contents.size()};
    write(type, concat("if_exists=append ", storage), {{step, contents[step]}});
  }
  copy(source_);
  check(type, contents, all_questions().first(1));
  on_root([&] {
    for_each_step(out_, [](const Manifest& step, const std::vector<RunRef>& runs) {
      EXPECT_EQ(runs.at(0)->groups > 1, step.id.step == 2);
      EXPECT_EQ(step.weight.has_value(), step.id.step == 3);
      EXPECT_EQ(step.indexes.size(), step.id.step == 4 ? 2U : 0U);
    });
  });
}

TEST_F(Compacting, RecordsBeyondTheMemoryAreMergedAndIndexedOverManyRounds) {
  const Contents contents{{0, {Keys::special, kOverflowing, 1}}};
  write(kWide, "weight=flag index=serial", contents);
  const compact::StepCost cost = copy(source_);
  EXPECT_GE(cost.temporary_bytes, kOverflowing * kWide.size());
  check(kWide, contents, all_questions().first(1));
  on_root([&] {
    EXPECT_LE(cost.bytes_read, 3 * Reader(source_).fact(0, "stored_bytes"));
    for_each_step(out_, [](const Manifest&, const auto& runs) { EXPECT_GT(runs.size(), 12U); });
  });
}

TEST_F(Compacting, NoRoomOnOneRankFailsAll) {
  write(kWide, "", {{0, {Keys::uniform, kOverflowing, 2}}});
  const FileSizeLimit limit(2 * kMiB);
  expect_refusal(RIFFLE_NO_SPACE, "on rank 1: cannot write a temporary file");
  expect_refusal(RIFFLE_IO_ERROR, "log-1", {{"memory", "64MiB"}});
}

TEST_F(Compacting, DamageInOneShareFailsAll) {
  write(kWide, "", {{0, {Keys::uniform, 9000, 3}}});
  on_root([&] {
    for (const std::string& path : files_under(source_)) {
      if (!path.ends_with("log-2")) continue;
      std::string bytes = read_file(path);
      bytes[bytes.size() / 2] ^= 1;
      write_file(path, bytes);
    }
  });
  expect_refusal(RIFFLE_DAMAGED, "log-2 is damaged");
}

TEST_F(Compacting, ADatasetWithoutStepsHasACopy) {
  write(kWide, "", {});
  copy(source_);
  check(kWide, {});
}

}  // namespace
}  // namespace riffle::model
