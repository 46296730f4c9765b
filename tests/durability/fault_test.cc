// Each kind of I/O error strikes at every single operation of a dataset's life, on each rank.
#include "tests/durability/life_story.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

struct Trouble {
  const char* name;
  Fault fault;
  bool lasts;  // until the action has returned

  bool affects(Operation operation) const {
    if (fault == Fault::no_progress) return operation == Operation::write;
    if (fault == Fault::io_error) return true;
    return operation != Operation::examine &&
           (fault == Fault::lost_reply || operation != Operation::remove);
  }
};

void PrintTo(const Trouble& trouble, std::ostream* out) { *out << trouble.name; }

// Both as it stands, and if the power failed now.
size_t check_twice(const LifeStory& story, size_t least, size_t most) {
  CrashModel disk(story.root());
  for (const Change& change : story.journal()) disk.apply(change);
  for (const Survival survival : {Survival::nothing, Survival::by_chance}) {
    disk.crash(story.own_directory(), survival, story.journal().size());
    story.check(story.own_directory(), least, most);
  }
  return story.check(story.root(), least, most);
}

// Returns false if the victim makes fewer than `moment` operations that the trouble affects.
bool survive(const Trouble& trouble, int victim, int moment) {
  LifeStory story;
  int seen = 0;
  int struck = -1;  // the Operation
  story.files().before = [&](Operation operation) {
    if (rank_in() != victim || !trouble.affects(operation) || ++seen < moment) return Fault::none;
    if (seen == moment) struck = static_cast<int>(operation);
    return seen == moment || trouble.lasts ? trouble.fault : Fault::none;
  };

  for (size_t done = 0; done < story.actions().size(); ++done) {
    const LifeStory::Action& action = story.actions()[done];
    SCOPED_TRACE(concat("operation ", moment, " of rank ", victim, ", in ", action.name));
    const Outcome outcome = agreed(action.run);
    MPI_Bcast(&struck, 1, MPI_INT, victim, MPI_COMM_WORLD);
    if (struck < 0) {
      EXPECT_EQ(outcome.status, RIFFLE_OK) << outcome.message;
      continue;
    }
    story.files().before = [](Operation) { return Fault::none; };

    // A fault that only hinders tidying up need not fail the action.
    if (outcome.status != RIFFLE_OK) {
      SCOPED_TRACE(outcome.message);
      EXPECT_EQ(outcome.status,
                trouble.fault == Fault::no_space ? RIFFLE_NO_SPACE : RIFFLE_IO_ERROR);
      EXPECT_TRUE(outcome.says(trouble.fault == Fault::no_progress ? "short write" : "injected"));
      const bool is_step = action.name.starts_with("step");
      EXPECT_TRUE(!is_step || outcome.says(concat("rank ", victim)));
      const bool may_be_whole =
          !is_step || Operation(struck) == Operation::sync_directory ||
          (trouble.fault == Fault::lost_reply && Operation(struck) == Operation::rename);
      on_root([&] { check_twice(story, done, done + (may_be_whole ? 1 : 0)); });
      without_failure(action.run);
      // Repeating a drop or close that failed at its last sync finds nothing left to do.
      if (!is_step && !action.name.starts_with("open")) return true;
    }
    on_root([&] { check_twice(story, done + 1, done + 1); });
    return true;
  }
  return false;
}

class Faults : public testing::TestWithParam<Trouble> {};

INSTANTIATE_TEST_SUITE_P(, Faults,
                         testing::Values(Trouble{"FullDisk", Fault::no_space, true},
                                         Trouble{"OneError", Fault::io_error, false},
                                         Trouble{"DeadDisk", Fault::io_error, true},
                                         Trouble{"LostReply", Fault::lost_reply, false},
                                         Trouble{"StuckWrite", Fault::no_progress, true}),
                         testing::PrintToStringParamName());

TEST_P(Faults, AtEveryOperation) {
  for (int victim = 0; victim < size_of(); ++victim) {
    int moment = 1;
    while (survive(GetParam(), victim, moment)) moment += kThinning;
    EXPECT_GT(moment, 10);
    if (rank_in() == 0) std::printf("%d operations of rank %d\n", moment - 1, victim);
  }
}

void expect_no_harm_from(Fault fault, Operation struck) {
  LifeStory story;
  story.files().before = [=](Operation operation) {
    return operation == struck ? fault : Fault::none;
  };
  size_t done = 0;
  for (const LifeStory::Action& action : story.actions()) {
    action.run();
    ++done;
    on_root([&] { check_twice(story, done, done); });
  }
}

TEST(ShortWrites, AreCarriedOn) { expect_no_harm_from(Fault::short_write, Operation::write); }

TEST(RenamesSentTwice, CommitOnce) { expect_no_harm_from(Fault::sent_twice, Operation::rename); }

}  // namespace
}  // namespace riffle::model
