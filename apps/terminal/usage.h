// How a program ends: exit statuses, and the answer to wrong usage or to --help.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

namespace riffle::terminal {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

// The command line itself is wrong, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The caller prints it, so that an MPI program can do so on one rank only.
struct Reply {
  int exit_status = 0;
  std::string text;  // the help, the version, the complaint, or nothing

  void print() const { std::fputs(text.c_str(), exit_status == 0 ? stdout : stderr); }
};

}  // namespace riffle::terminal
