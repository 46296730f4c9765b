#include "tests/durability/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "formats/base/bytes.h"
#include "tests/model/scratch.h"

namespace riffle::model {

void append_to_journal(const std::string& journal, const Change& change) {
  ByteWriter out;
  out.fixed(change.operation);
  out.text(change.path);
  out.text(change.data);
  out.varint(change.number);
  const int file = open(journal.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (write(file, out.bytes().data(), out.bytes().size()) != std::ssize(out.bytes())) std::abort();
  close(file);
}

std::vector<Change> read_journal(const std::string& journal) {
  if (access(journal.c_str(), F_OK) != 0) return {};
  const std::string bytes = read_file(journal);
  std::vector<Change> changes;
  for (ByteReader in(bytes_of(bytes)); !in.rest().empty();) {
    changes.push_back(
        {in.fixed<Operation>(), std::string(in.text()), std::string(in.text()), in.varint()});
  }
  return changes;
}

}  // namespace riffle::model
