// One measurement, printed as a line of JSON for the driver.
#pragma once

#include <chrono>
#include <cstdio>

#include "formats/base/error.h"

namespace riffle::bench {

// Names and labels are the benchmark's own words, which need no escaping.
class Sample {
 public:
  Sample& label(std::string_view name, std::string_view word) {
    return add(name, concat('"', word, '"'));
  }
  template <typename Number>
  Sample& number(std::string_view name, Number value) {
    return add(name, concat(value));
  }

  void print() const {
    std::printf("{%s}\n", members_.c_str());
    std::fflush(stdout);
  }

 private:
  Sample& add(std::string_view name, const std::string& value) {
    members_ += concat(members_.empty() ? "\"" : ", \"", name, "\": ", value);
    return *this;
  }

  std::string members_;
};

template <typename Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace riffle::bench
