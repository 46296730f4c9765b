// The changes that a job makes to a file system, in the order in which they took effect. All ranks
// append to one file, which orders them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace riffle::model {

enum class Operation : uint8_t {
  examine,  // open, read, list or stat; never in a journal
  create,
  write,
  sync,
  make_directory,
  rename,
  remove,
  sync_directory,
  acknowledge,  // no I/O: a rank has returned from the `number`-th action of its script
};

struct Change {
  Operation operation = Operation::examine;
  std::string path;
  std::string data;     // the bytes written, or the new path
  uint64_t number = 0;  // the offset written to; for create, 1 if it empties an existing file
};

void append_to_journal(const std::string& journal, const Change& change);
std::vector<Change> read_journal(const std::string& journal);

}  // namespace riffle::model
