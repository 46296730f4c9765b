// The life of one dataset over three jobs, as a script of collective actions. It has every kind of
// commit: new steps, a replaced, an aborted and a dropped one, a resumed and an overwritten run.
#pragma once

#include "tests/durability/crash_model.h"
#include "tests/durability/faulty_file_system.h"
#include "tests/model/mpi_main.h"

namespace riffle::model {

class LifeStory {
 public:
  static constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 1000, true, 10};
  // The dataset's place in the directory that a CrashModel saves.
  static constexpr const char* kName = "/story.riffle";

  struct Action {
    std::string name;
    std::function<void()> run;  // may be repeated after a failure
    Contents after;
  };

  // Collective.
  LifeStory();

  const std::vector<Action>& actions() const { return actions_; }
  FaultyFileSystem& files() { return files_; }
  std::string root() const { return scratch_.file("disk"); }
  std::vector<Change> journal() const { return read_journal(scratch_.file("journal")); }
  // A directory for this rank's own use.
  std::string own_directory() const { return scratch_.file(std::to_string(rank_in())); }

  // The dataset under `root` must be whole, and just as it was after `least` actions, or else after
  // `most`. Returns which.
  size_t check(const std::string& root, size_t least, size_t most) const;
  Contents contents_after(size_t actions) const;

 private:
  void add(std::string name, std::function<void()> run);
  void add_open(const std::string& settings);
  void add_step(int64_t step, const Recipe& recipe, Shares shares);
  void add_drop(int64_t step);
  void add_close();

  SharedScratch scratch_;
  FaultyFileSystem files_{scratch_.file("journal")};
  std::unique_ptr<Job> job_;
  Contents contents_;
  std::vector<Action> actions_;
};

}  // namespace riffle::model
