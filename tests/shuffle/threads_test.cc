// Writers that use threads of their own, and are called from several.
#include <thread>

#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

TEST(Threads, SortAndEncodeForWritersThatRunSideBySide) {
  int level = 0;
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE) GTEST_SKIP() << "this MPI does not take calls from two threads";
  const SharedScratch scratch;
  const RecordType type{RIFFLE_F32, RIFFLE_U64, true, 20};
  const Recipe recipe{Keys::uniform, 300000, 1};
  for (const std::string placement : {"pointer", "inline", "hybrid"}) {
    const std::string settings =
        "threads=2 memory=32MiB if_exists=overwrite placement=" + placement;
    const Job first(scratch.file("first"), type, settings);
    const Job second(scratch.file("second"), type, settings);
    {
      const std::jthread other([&] { without_failure([&] { first.write(0, recipe); }); });
      second.write(0, recipe, Shares::uneven);
    }
    on_root([&] {
      for (const char* name : {"first", "second"}) {
        check_records(scratch.file(name), type, {{0, recipe}});
      }
    });
  }
}

}  // namespace
}  // namespace riffle::model
