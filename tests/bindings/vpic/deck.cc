// An input deck for the stand-in. VPIC's headers come first, as they do in its own builds.
#include "tests/bindings/vpic/stand_in.h"
// clang-format off
#include <riffle/vpic.h>
// clang-format on

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

namespace {

int number(const char* name) { return std::stoi(setting(name, "-1")); }

}  // namespace

begin_diagnostics {
  if (step() < number("FIRST_DUMP")) return;
  std::string path = "electron.riffle";
  if (number("DATASETS") > 0) path += std::to_string(step() % number("DATASETS"));

  const bool is_hidden = step() == number("HIDE_AT") && riffle_vpic::is_root();
  if (is_hidden) std::rename(path.c_str(), "hidden");
  if (riffle_dump_particles("electron", path, setting("OPTIONS", "")) != RIFFLE_OK) {
    std::cout << "no step " + std::to_string(step()) + "\n" << std::flush;
  }
  // Time for an asynchronous step to fail.
  if (is_hidden && number("HIDE_SECONDS") > 0) sleep(number("HIDE_SECONDS"));
  if (is_hidden) std::rename("hidden", path.c_str());
  riffle_dump_particles(setting("ION", "ion"), setting("ION_PATH", "ion.riffle"));

  // These come second, so they also show that the calls above left the particles as they were.
  dump_particles("electron", "dumps/electron");
  dump_particles("ion", "dumps/ion");

  if (step() % 2 == 0) {
    if (number("WAIT") != 0) riffle_wait_for_dumps();
    checkpt("checkpt", step());
  }
  if (step() == number("KILL_AT")) {
    MPI_Barrier(MPI_COMM_WORLD);
    std::raise(SIGKILL);
  }
}
