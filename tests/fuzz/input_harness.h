// Feeds bytes to riffle-replay's readers as a file. An Error is a fine outcome; a crash, or a step
// whose shares do not add up to its stated size, is not.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "formats/import/open_input.h"

namespace riffle::importing {

class FuzzedFile {
 public:
  explicit FuzzedFile(std::string_view bytes) {
    const char* directory = std::getenv("TMPDIR");
    path_ = concat(directory != nullptr ? directory : "/tmp", "/riffle-fuzz-XXXXXX");
    const int descriptor = ::mkstemp(path_.data());
    if (::write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
    ::close(descriptor);
  }
  FuzzedFile(const FuzzedFile&) = delete;
  FuzzedFile& operator=(const FuzzedFile&) = delete;
  ~FuzzedFile() { std::remove(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

inline void read_as_input(std::string_view bytes) {
  const FuzzedFile file(bytes);
  InputOptions options;
  options.paths = {file.path()};
  options.common_columns = bytes.size() % 2 == 0;
  try {
    const auto input = open_input(options);
    const Contents& contents = input->contents();
    const uint64_t ranks = 1 + bytes.size() % 3;
    for (size_t i = 0; i < contents.steps.size(); ++i) {
      uint64_t records = 0;
      Batcher batcher(contents.schema.record_size, 256,
                      [&](const std::byte*, size_t count) { records += count; });
      for (uint64_t rank = 0; rank < ranks; ++rank) input->read(i, {rank, ranks}, batcher);
      batcher.flush();
      if (records != contents.steps[i].records) std::abort();
    }
  } catch (const Error& error) {
    if (error.status() == RIFFLE_INTERNAL_ERROR) std::abort();
  }
}

}  // namespace riffle::importing
