// What write.h promises about options, attributes and mistakes.
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 1000};
constexpr Recipe kSmall{Keys::uniform, 100, 1};
constexpr Recipe kOther{Keys::few, 300, 2};

class Contract : public testing::Test {
 protected:
  static bool last() { return rank_in() == size_of() - 1; }
  static std::string last_rank() { return "rank " + std::to_string(size_of() - 1); }

  static void expect_refusal(riffle_status status, const std::string& words,
                             const std::function<void()>& call) {
    const Outcome outcome = agreed(call);
    EXPECT_EQ(outcome.status, status) << outcome.message;
    EXPECT_TRUE(outcome.says(words)) << outcome.message << " lacks " << words;
  }

  void expect_no_writer(riffle_status status, const std::string& words, const std::string& settings,
                        const RecordType& type = kType) const {
    expect_refusal(status, words, [&] { Job(path_, type, settings).close(); });
  }

  void check(const Contents& contents) const {
    on_root([&] { check_records(path_, kType, contents); });
  }

  SharedScratch scratch_;
  std::string path_ = scratch_.dataset();
};

TEST_F(Contract, WrongOptionsAreNamedAndCreateNothing) {
  for (const auto& [settings, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"placment=inline", "placement"},
           {"placement=inlined", "inline"},
           {"key=kye", "'key'"},
           {"key=flag", "flag"},
           {"id=key", "integer"},
           {"index=flag,serail", "'serial'"},
           {"memory=3MiB", "4MiB"},
           {"stall=nan", "stall"},
           {"stall=-1", "stall"},
           {"hot=top:1%", "hybrid"},
           {"placement=hybrid hot=top:101%", "hot"},
           {"resume_after=3", "append"},
           {"ranks_per_file=0", "ranks_per_file"}}) {
    expect_no_writer(RIFFLE_INVALID_ARGUMENT, words, settings);
  }
  EXPECT_NE(access(path_.c_str(), F_OK), 0);
}

TEST_F(Contract, RankZerosPathOptionsAndEnvironmentHold) {
  const bool root = rank_in() == 0;
  setenv("RIFFLE_PLACEMENT", root ? "inline" : "nonsense", 1);
  setenv("RIFFLE_KEY", "serial", 1);
  setenv("RIFFLE_IF_EXISTS", "overwrite", 1);
  Job(root ? path_ : "elsewhere", kType, root ? "placement=hybrid hot=1:2" : "no=such")
      .write(0, kSmall);
  expect_no_writer(RIFFLE_EXISTS, "if_exists", "");
  setenv("RIFFLE_MEMORY", "plenty", 1);
  expect_no_writer(RIFFLE_INVALID_ARGUMENT, "RIFFLE_MEMORY", "if_exists=overwrite");
  for (const char* name : {"RIFFLE_PLACEMENT", "RIFFLE_KEY", "RIFFLE_IF_EXISTS", "RIFFLE_MEMORY"}) {
    unsetenv(name);
  }
  check({{0, kSmall}});
  EXPECT_EQ(text_in(Reader(path_).step_info(0), "placement"), "inline");
}

TEST_F(Contract, RanksMustAgreeOnTheSchema) {
  Job(path_, kType, "").write(0, kSmall);
  RecordType other = kType;
  other.key = RIFFLE_I32;
  expect_no_writer(RIFFLE_MISMATCH, last_rank(), "if_exists=overwrite", last() ? other : kType);
  expect_no_writer(RIFFLE_MISMATCH, "key", "if_exists=append", other);
  expect_no_writer(RIFFLE_MISMATCH, "key", "if_exists=append key=serial");
  check({{0, kSmall}});
}

TEST_F(Contract, RanksMustAgreeOnTheStepAndTheCall) {
  const Job job(path_, kType, "");
  expect_refusal(RIFFLE_MISMATCH, "from 1 to 2", [&] { job.begin(last() ? 2 : 1); });
  expect_refusal(RIFFLE_MISMATCH, last_rank(), [&] { last() ? job.end() : job.begin(1); });
  job.begin(1);
  job.append(job.share_of({Keys::uniform, 5000, 3}, Shares::first_rank_only));
  expect_refusal(RIFFLE_MISMATCH, "riffle_abort_step",
                 [&] { last() ? must(riffle_abort_step(job.get())) : job.end(); });
  job.write(2, kSmall);
  check({{2, kSmall}});
}

TEST_F(Contract, ARankThatClosesEarlyHangsNobody) {
  Job job(path_, kType, "");
  job.write(1, kSmall);
  job.begin(2);
  expect_refusal(RIFFLE_MISMATCH, "riffle_writer_close", [&] { last() ? job.close() : job.end(); });
  if (!last()) {
    EXPECT_EQ(riffle_begin_step(job.get(), 3, 0), RIFFLE_MISMATCH);
    EXPECT_EQ(outcome_of([&] { job.close(); }).status, RIFFLE_MISMATCH);
  }
  check({{1, kSmall}});
}

TEST_F(Contract, CallsOutOfOrderLoseNothing) {
  Job job(path_, kType, "");
  const auto out_of_order = [](const std::string& words, const std::function<void()>& call) {
    expect_refusal(RIFFLE_OUT_OF_ORDER, words, call);
  };
  out_of_order("riffle_begin_step", [&] { job.end(); });
  out_of_order("riffle_begin_step", [&] { must(riffle_abort_step(job.get())); });
  out_of_order("riffle_begin_step", [&] { must(riffle_append(job.get(), nullptr, 0, 0)); });
  out_of_order("riffle_begin_step",
               [&] { must(riffle_set_step_attribute(job.get(), "a", RIFFLE_TEXT, "b", 1)); });
  job.begin(1);
  job.append(job.share_of(kSmall));
  out_of_order("step 1 is still open", [&] { job.begin(2); });
  job.end();
  job.begin(2);
  job.append(job.share_of(kOther));
  out_of_order("discarded", [&] { job.close(); });
  check({{1, kSmall}});
  EXPECT_EQ(names_in(path_).size(), 2U);
}

TEST_F(Contract, AWrongAppendOnOneRankFailsTheStepOnAll) {
  const Job job(path_, kType, "");
  const Records records = job.share_of({Keys::uniform, 10000, 3});
  std::vector<riffle_column> columns = columns_of(records);
  columns[kSerial].data = nullptr;
  for (const auto& [count, words] :
       {std::pair{columns.size() - 1, "4 columns"}, std::pair{columns.size(), "'serial'"}}) {
    job.begin(1);
    if (last()) {
      EXPECT_EQ(riffle_append(job.get(), columns.data(), count, 1), RIFFLE_INVALID_ARGUMENT);
    }
    job.append(records);
    const Outcome outcome = agreed([&] { job.end(); });
    EXPECT_EQ(outcome.status, RIFFLE_INVALID_ARGUMENT);
    EXPECT_TRUE(outcome.says(last_rank()) && outcome.says(words)) << outcome.message;
  }
  job.write(2, kSmall);
  check({{2, kSmall}});
}

TEST_F(Contract, NullHandlesFailLocally) {
  if (!last()) return;
  riffle_values* values = nullptr;
  riffle_writer* writer = nullptr;
  for (const riffle_status status :
       {riffle_begin_step(nullptr, 0, 0), riffle_append(nullptr, nullptr, 0, 0),
        riffle_end_step(nullptr), riffle_abort_step(nullptr),
        riffle_set_dataset_attribute(nullptr, "a", RIFFLE_TEXT, "", 0),
        riffle_set_step_attribute(nullptr, "a", RIFFLE_TEXT, "", 0),
        riffle_writer_step_info(nullptr, &values),
        riffle_writer_open(MPI_COMM_NULL, "", nullptr, nullptr, &writer)}) {
    EXPECT_EQ(status, RIFFLE_INVALID_ARGUMENT);
  }
  EXPECT_EQ(riffle_writer_close(nullptr), RIFFLE_OK);
}

TEST_F(Contract, ANullArgumentOnOneRankFailsOpeningOnAll) {
  const auto schema = make_schema(kType);
  const auto options = writer_options(kType, "");
  riffle_writer* writer = nullptr;
  const auto open = [&](const char* path, const riffle_schema* fields, riffle_writer** result) {
    must(riffle_writer_open(MPI_COMM_WORLD, path, fields, options.get(), result));
  };
  const char* path = path_.c_str();
  expect_refusal(RIFFLE_INVALID_ARGUMENT, "'path'", [&] { open(nullptr, schema.get(), &writer); });
  expect_refusal(RIFFLE_INVALID_ARGUMENT, "'schema'",
                 [&] { open(path, last() ? nullptr : schema.get(), &writer); });
  expect_refusal(RIFFLE_INVALID_ARGUMENT, "'writer'",
                 [&] { open(path, schema.get(), last() ? nullptr : &writer); });
  EXPECT_EQ(writer, nullptr);
}

TEST_F(Contract, OverwritingSparesWhatIsNotRiffles) {
  Job(path_, kType, "").write(1, kSmall);
  std::vector<std::string> notes;
  on_root([&] {
    notes = {path_ + "/notes", path_ + "/step-1.txt", path_ + "/" + names_in(path_)[1] + "/log-0~"};
    for (const std::string& note : notes) write_file(note, "mine");
  });
  Job(path_, kType, "if_exists=overwrite").write(2, kOther);
  check({{2, kOther}});
  for (const std::string& note : notes) EXPECT_EQ(read_file(note), "mine");
}

TEST_F(Contract, WhatIsNotADatasetIsNeverTakenOver) {
  for (const char* name : {"notes", "catalog"}) {
    const SharedScratch folder;
    on_root([&] { write_file(folder.file(name), "the user's own file, of some length"); });
    for (const std::string& path : {folder.file(""), folder.file(name)}) {
      path_ = path;
      for (const char* settings : {"if_exists=append", "if_exists=overwrite"}) {
        expect_no_writer(RIFFLE_EXISTS, "not a dataset", settings);
      }
    }
    path_ = folder.file("no/such/parent");
    expect_no_writer(RIFFLE_NOT_FOUND, path_, "");
    EXPECT_EQ(names_in(folder.file("")), std::vector<std::string>{name});
    EXPECT_EQ(read_file(folder.file(name)), "the user's own file, of some length");
  }
}

TEST_F(Contract, AttributesAreRankZerosAndOutliveARestart) {
  const std::vector<double> box{1.5, -2, 1e300 * (1 + rank_in())};
  Job job(path_, kType, "");
  must(riffle_set_dataset_attribute(job.get(), "box", RIFFLE_F64, box.data(), box.size()));
  job.begin(1);
  must(riffle_set_step_attribute(job.get(), "note", RIFFLE_TEXT, "first", 5));
  EXPECT_EQ(riffle_set_step_attribute(job.get(), "", RIFFLE_TEXT, "", 0), RIFFLE_INVALID_ARGUMENT);
  job.end();
  job.write(2, kSmall);
  must(riffle_set_dataset_attribute(job.get(), "ended", RIFFLE_TEXT, "well", 4));
  job.close();
  Job(path_, kType, "if_exists=append").write(3, kSmall);
  on_root([&] {
    const Reader reader(path_);
    const auto attributes = made(riffle_values_destroy, riffle_dataset_attributes, reader.get());
    EXPECT_EQ(array_in<double>(attributes, "box"), box);
    EXPECT_EQ(text_in(attributes, "ended"), "well");
    const auto note_of = [&](int64_t step) {
      return text_in(made(riffle_values_destroy, riffle_step_attributes, reader.get(), step),
                     "note");
    };
    EXPECT_EQ(note_of(1), "first");
    EXPECT_EQ(outcome_of([&] { note_of(2); }).status, RIFFLE_NOT_FOUND);
  });
}

TEST_F(Contract, AReaderRefreshesToSeeNewAndReplacedSteps) {
  const Job job(path_, kType, "");
  job.write(1, kSmall);
  const Reader reader(path_);
  const auto ask = [&](int64_t step, const Recipe& recipe) {
    Random unused(0);
    return outcome_of([&] { ask_for_everything({reader, step, Records(kType, recipe)}, unused); });
  };
  job.write(2, kSmall);
  EXPECT_EQ(ask(2, kSmall).status, RIFFLE_NOT_FOUND);
  job.write(1, kOther);
  const Outcome stale = ask(1, kSmall);
  EXPECT_EQ(stale.status, RIFFLE_STALE);
  EXPECT_TRUE(stale.says("refresh")) << stale.message;
  must(riffle_dataset_refresh(reader.get()));
  EXPECT_EQ(ask(1, kOther).status, RIFFLE_OK);
  EXPECT_EQ(ask(2, kSmall).status, RIFFLE_OK);
}

TEST_F(Contract, ResumingRemovesLaterStepsOnlyWithTheFirstCommit) {
  constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
  const Contents before{{kLowest, kSmall}, {10, kSmall}, {20, kSmall}, {kHighest, kSmall}};
  Job first(path_, kType, "");
  for (const auto& [step, recipe] : before) first.write(step, recipe);
  const Job second(path_, kType, "if_exists=append resume_after=10");
  expect_refusal(RIFFLE_DISPLACED, "another job", [&] { first.write(30, kOther); });
  check(before);
  second.write(15, kOther);
  second.write(25, kOther);
  check({{kLowest, kSmall}, {10, kSmall}, {15, kOther}, {25, kOther}});
}

}  // namespace
}  // namespace riffle::model
