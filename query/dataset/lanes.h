// Shares tasks among as many threads as the memory option lets read at once.
#pragma once

#include "query/dataset/dataset.h"

namespace riffle {

// Calls work(task, lane) for each task. Calls with the same lane never overlap.
template <typename Work>
void for_each_in_lanes(const Dataset& dataset, size_t tasks, Work work) {
  std::atomic<size_t> next = 0;
  dataset.workers().for_each(std::min(dataset.memory().lanes, tasks), [&](size_t lane) {
    for (size_t task = next++; task < tasks; task = next++) work(task, lane);
  });
}

}  // namespace riffle
