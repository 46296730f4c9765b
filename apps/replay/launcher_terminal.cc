#include "apps/replay/launcher_terminal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <string>

#include "apps/terminal/progress_bar.h"
#include "formats/base/error.h"

namespace riffle::replay {
namespace {

// From Linux's /proc. Elsewhere the name stays empty.
struct Process {
  explicit Process(pid_t id) : folder(concat("/proc/", id)) {
    pid_t own_id = 0;
    char state = 0;
    std::ifstream(folder + "/stat") >> own_id >> name >> state >> parent;
  }

  std::string folder;
  std::string name;  // in brackets, and at most 15 characters of it
  pid_t parent = 0;
};

bool is_launcher(const Process& process) {
  for (const char* name : {"(mpirun", "(mpiexec", "(orterun", "(prte"}) {
    if (process.name.starts_with(name)) return true;
  }
  return false;
}

}  // namespace

size_t screen_columns() {
  struct stat status {};
  if (::fstat(STDERR_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode)) {
    return terminal::terminal_columns(STDERR_FILENO);
  }
  Process launcher(::getppid());
  if (launcher.name.starts_with("(hydra_pmi"))
    launcher = Process(launcher.parent);  // MPICH's proxy
  const std::string stream = launcher.folder + "/fd/2";
  if (!is_launcher(launcher) || ::stat(stream.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) {
    return 0;
  }
  const int descriptor = ::open(stream.c_str(), O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return 0;
  const size_t columns = terminal::terminal_columns(descriptor);
  ::close(descriptor);
  return columns;
}

}  // namespace riffle::replay
