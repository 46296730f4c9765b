// Models the metadata server of a parallel file system. The program defines open() itself, so that
// Riffle's library calls that one.
#pragma once

#include <chrono>
#include <cstdint>

namespace riffle::bench {

// Each open from now on waits this long. Those of several threads wait at the same time.
void delay_opens(std::chrono::microseconds delay);
uint64_t delayed_opens();

}  // namespace riffle::bench
