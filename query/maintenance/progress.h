// Tells the caller of a long job how far it is, and lets it cancel.
#pragma once

#include <algorithm>

#include "formats/base/error.h"
#include "riffle/read.h"

namespace riffle {

class Progress {
 public:
  Progress() = default;
  Progress(riffle_progress callback, void* context) : callback_(callback), context_(context) {}

  // Each of these fails with RIFFLE_CANCELLED if the caller says to stop.
  void start(uint64_t total) {
    total_ = total;
    reach(0);
  }
  void advance(uint64_t amount) { reach(done_ + amount); }
  // What the caller sees never goes back, or past the total.
  void reach(uint64_t done) {
    done_ = std::min(std::max(done_, done), total_);
    if (callback_ != nullptr && callback_(context_, done_, total_) != 0) {
      fail(RIFFLE_CANCELLED, "cancelled by the progress callback");
    }
  }

 private:
  riffle_progress callback_ = nullptr;
  void* context_ = nullptr;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

}  // namespace riffle
