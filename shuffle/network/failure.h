// The first thing that went wrong on a rank. It is kept rather than thrown, because the rank must
// go on taking part until all can be told, and it is kept without allocating.
#pragma once

#include <array>
#include <cstdio>

#include "formats/base/error.h"

namespace riffle {

struct Failure {
  riffle_status status = RIFFLE_OK;
  int rank = 0;  // set once it is agreed
  std::array<char, 2048> message{};

  explicit operator bool() const { return status != RIFFLE_OK; }

  void throw_if_any() const {
    if (status != RIFFLE_OK) throw Error(status, message.data());
  }

  // Runs local work, unless something has failed already. Returns whether all is still well.
  template <typename Work>
  bool guard(Work&& work) noexcept {
    if (status != RIFFLE_OK) return false;
    status = catch_all(work, [this](riffle_status, const char* text) {
      std::snprintf(message.data(), message.size(), "%s", text);
    });
    return status == RIFFLE_OK;
  }
};

}  // namespace riffle
