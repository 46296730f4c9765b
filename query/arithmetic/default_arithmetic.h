// A host may trap floating-point exceptions, round another way or flush small numbers to zero.
// Queries compute with the user's NaNs and overflows, so they run in the default environment.
#pragma once

#include <cfenv>

namespace riffle {

// While it lives, this thread has that environment, and so has any thread that it starts. Then the
// host's comes back, with the flags that it had.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&hosts_); }

 private:
  std::fenv_t hosts_{};
};

}  // namespace riffle
