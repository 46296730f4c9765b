#include "tests/durability/life_story.h"

#include <sys/stat.h>

#include <utility>

namespace riffle::model {

LifeStory::LifeStory() {
  mkdir(root().c_str(), 0700);
  add_open("if_exists=append");
  add_step(10, {Keys::uniform, 20, 1}, Shares::even);
  add_step(20, {Keys::special, 30, 2}, Shares::odd_ranks_only);
  add_step(30, {Keys::equal, 0, 3}, Shares::even);
  add_step(20, {Keys::few, 25, 4}, Shares::uneven);
  add("abort", [this] {
    job_->begin(40);
    job_->append(job_->share_of({Keys::sorted, 10, 5}));
    must(riffle_abort_step(job_->get()));
  });
  add_drop(10);
  add_step(35, {Keys::tiny, 1, 6}, Shares::last_rank_only);
  add_close();

  add_open(
      "if_exists=append resume_after=20 placement=inline ranks_per_file=2 compression=snappy "
      "index=flag");
  contents_.erase(contents_.upper_bound(20), contents_.end());
  add_step(25, {Keys::drifting, 40, 7}, Shares::even);
  add_close();

  contents_.clear();
  add_open(
      "if_exists=overwrite placement=hybrid hot=top:10% io=direct stall=0 layout=columns "
      "weight=flag index=serial");
  // Enough to go round the log's ring, and to make runs that are read back and routed at the end.
  const Recipe large{Keys::uniform, 1100, 8};
  contents_[5] = large;
  add("step 5, queued", [this, large] { job_->write_in_turns(5, large, Shares::last_rank_only); });
  add_close();
}

void LifeStory::add(std::string name, std::function<void()> run) {
  actions_.push_back({std::move(name), std::move(run), contents_});
}

void LifeStory::add_open(const std::string& settings) {
  add("open " + settings, [this, settings] {
    job_ = files_.open_job(root() + kName, kType, settings, MPI_COMM_WORLD);
  });
}

void LifeStory::add_step(int64_t step, const Recipe& recipe, Shares shares) {
  contents_[step] = recipe;
  add(concat("step ", step), [this, step, recipe, shares] { job_->write(step, recipe, shares); });
}

void LifeStory::add_drop(int64_t step) {
  contents_.erase(step);
  add("drop", [this, step] {
    Outcome outcome;
    if (rank_in() == 0) outcome = outcome_of([&] { files_.drop(root() + kName, step); });
    MPI_Bcast(&outcome.status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    const std::string message = from_root(outcome.message);
    // A drop that failed late has already taken the step off the catalog.
    if (outcome.status == RIFFLE_OK || outcome.status == RIFFLE_NOT_FOUND) return;
    throw Refusal(outcome.status, message.c_str());
  });
}

void LifeStory::add_close() {
  add("close", [this] {
    const std::unique_ptr<Job> job = std::exchange(job_, nullptr);
    if (!job) return;
    must(riffle_set_dataset_attribute(job->get(), "closed", RIFFLE_TEXT, "yes", 3));
    job->close();
  });
}

Contents LifeStory::contents_after(size_t actions) const {
  return actions == 0 ? Contents() : actions_[std::min(actions, actions_.size()) - 1].after;
}

size_t LifeStory::check(const std::string& root, size_t least, size_t most) const {
  const std::string path = root + kName;
  if (least == 0 && outcome_of([&] { const Reader reader(path); }).status == RIFFLE_NOT_FOUND) {
    return 0;
  }
  try {
    check_records(path, kType, contents_after(least));
    return least;
  } catch (const Wrong&) {
    check_records(path, kType, contents_after(most));
    return most;
  }
}

}  // namespace riffle::model
