// A scratch directory of input files, and the reading of it by ranks that are threads.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <string_view>

#include "formats/import/open_input.h"

namespace riffle::importing {

using RecordsByStep = std::map<int64_t, std::string>;

struct Outcome {
  Contents contents;
  RecordsByStep records;  // packed, in rank order
  riffle_status status = RIFFLE_OK;
  std::string error;

  std::string schema() const;  // as --schema takes it
};

class InputTest : public testing::Test {
 protected:
  InputTest();
  ~InputTest() override;

  std::string path(const std::string& name) const { return directory_ + "/" + name; }
  void write(const std::string& name, std::string_view bytes) const;
  void remove(const std::string& name) const;

  // Expects all ranks to agree on whether the input opens.
  Outcome read(size_t ranks = 1) const;

  InputOptions options;  // at first, the directory

 private:
  std::string directory_;
};

testing::AssertionResult mentions(const std::string& text,
                                  std::initializer_list<std::string_view> parts);

template <typename... Values>
std::string packed(const Values&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  return bytes;
}

}  // namespace riffle::importing
