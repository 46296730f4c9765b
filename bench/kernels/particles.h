// The input of the kernels: one buffer of VPIC-like particles, and its key order.
#pragma once

#include <benchmark/benchmark.h>

#include "bench/harness/key_sort.h"
#include "bench/harness/trace.h"

namespace riffle::bench {

struct Particles {
  explicit Particles(size_t count, synthetic::Shape shape = synthetic::Shape::kVpic)
      : trace({.synthetic = {.shape = shape, .records = count}, .file = {}}, {0, 1}),
        order(count),
        keys(count),
        scratch(count * key_sort_memory(trace.schema())) {
    sort();
  }

  void sort() { sort_by_key(trace.schema(), trace.record(0), order, keys.data(), scratch); }

  Trace trace;
  std::vector<uint32_t> order;
  std::vector<Key> keys;  // in order
  Buffer scratch;
};

// Repeats `work`, which handles so many items each time.
template <typename Work>
void time_items(benchmark::State& state, size_t items, const Work& work) {
  while (state.KeepRunning()) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(items));
}

}  // namespace riffle::bench
