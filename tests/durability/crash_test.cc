// The power fails after every single operation of a dataset's life; see crash_model.h.
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "query/maintenance/catalog_recovery.h"
#include "tests/durability/life_story.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

// The next job needs no repair, and clears all debris. It keeps a step that was whole, but not yet
// listed, when the power failed.
void restart(const std::string& path, Contents contents) {
  contents[99] = {Keys::uniform, 3, 99};
  Job job(path, LifeStory::kType, "if_exists=append", MPI_COMM_SELF);
  job.write(99, contents[99]);
  job.close();
  check_records(path, LifeStory::kType, contents);
  const auto names = names_in(path);
  const size_t whole = std::ranges::count_if(names, [&](const std::string& name) {
    return std::filesystem::exists(concat(path, "/", name, "/manifest"));
  });
  EXPECT_EQ(names.size(), whole + 1);
  EXPECT_LE(whole, contents.size() + 1);
}

TEST(Crash, AtEveryOperation) {
  LifeStory story;
  // If rank 0 did not wait for the others' syncs, it would now overtake them.
  story.files().before = [](Operation operation) {
    if (operation == Operation::sync && rank_in() != 0) usleep(5000);
    return Fault::none;
  };
  for (size_t done = 0; done < story.actions().size();) {
    story.actions()[done].run();
    story.files().record({Operation::acknowledge, "", "", ++done});
  }
  MPI_Barrier(MPI_COMM_WORLD);

  CrashModel disk(story.root());
  const std::string image = story.own_directory();
  const std::string path = image + LifeStory::kName;
  size_t done = 0;
  int point = 0;
  for (const Change& change : story.journal()) {
    disk.apply(change);
    if (change.operation == Operation::acknowledge) done = std::max<size_t>(done, change.number);
    if (++point % (size_of() * kThinning) != rank_in()) continue;
    for (const Crash& crash :
         disk.crashes({Survival::nothing, Survival::everything, Survival::only_names,
                       Survival::by_chance, Survival::by_chance, Survival::by_chance},
                      point)) {
      SCOPED_TRACE(concat("point ", point, " at ", change.path, ", after ", done, " actions"));
      SCOPED_TRACE(crash);
      disk.crash(image, crash.survival, crash.seed);
      without_failure([&] {
        restart(path, story.contents_after(story.check(image, done, done + 1)));
        // A step that was kept as whole is whole, once it is taken back.
        rebuild_catalog(*posix_file_system(), path);
        EXPECT_EQ(riffle_verify(path.c_str(), nullptr, nullptr, nullptr, nullptr), RIFFLE_OK)
            << riffle_last_error();
      });
    }
  }
  EXPECT_EQ(done, story.actions().size());
  if (rank_in() == 0) std::printf("%d crash points\n", point);
}

}  // namespace
}  // namespace riffle::model
