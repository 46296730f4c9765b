// mpiexec -n 3 make_goldens FOLDER writes the golden datasets that FOLDER lacks. It never rewrites
// one: they stand for what users already have on disk.
#include <unistd.h>

#include <cstdio>

#include "tests/golden/goldens.h"
#include "tests/model/job.h"
#include "tests/model/scratch.h"

namespace riffle::model {
namespace {

void write_golden(const Golden& golden, const std::string& path) {
  Job job(path, golden.type, golden.settings);
  job.end_asynchronously(golden.making == Making::async);
  must(riffle_set_dataset_attribute(job.get(), "deck", RIFFLE_TEXT, kGoldenDeck.data(),
                                    kGoldenDeck.size()));
  for (const auto& [step, recipe] : golden.contents) {
    job.begin(step);
    must(riffle_set_step_attribute(job.get(), "seed", RIFFLE_U64, &recipe.seed, 1));
    const bool in_turns = golden.making == Making::in_turns;
    job.append(job.share_of(recipe, in_turns ? Shares::first_rank_only : Shares::uneven));
    MPI_Barrier(MPI_COMM_WORLD);
    job.end();
  }
  job.close();
}

void make(const Golden& golden, const std::string& path) {
  if (golden.making != Making::compacted) return write_golden(golden, path);
  const std::string source = path + ".source";
  write_golden(golden, source);
  if (rank_in() != 0) return;
  must(riffle_compact(source.c_str(), nullptr, path.c_str(), nullptr, nullptr, nullptr));
  remove_tree(source);
}

}  // namespace
}  // namespace riffle::model

int main(int argc, char** argv) {
  using namespace riffle::model;
  MPI_Init(&argc, &argv);
  if (argc != 2 || size_of() != kGoldenRanks) {
    std::fprintf(stderr, "usage: mpiexec -n %d make_goldens FOLDER\n", kGoldenRanks);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  std::vector<Golden> all = goldens();
  all.push_back(paged_golden());
  for (const Golden& golden : all) {
    const std::string path = golden.path(argv[1]);
    int missing = access(path.c_str(), F_OK);
    MPI_Bcast(&missing, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (missing != 0) make(golden, path);
  }
  MPI_Finalize();
}
