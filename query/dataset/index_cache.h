// The decoded metadata that queries share, within a bound on its size. Files never change, so
// nothing in it goes out of date.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "formats/block/pointer_block.h"
#include "formats/dataset/manifest.h"

namespace riffle {

enum class Cached : uint32_t {
  manifest,
  bundle,
  footer,
  block_index,
  targets,
  zone_map,
  log_bounds,
  block_sums,
  block_keys,
  weighted_keys
};

struct CacheKey {
  StepId step;
  Cached what = Cached::manifest;
  Target run;
  uint32_t item = 0;  // a field or a block

  bool operator==(const CacheKey&) const = default;
};

// Safe to share between threads. What it evicts lives on for as long as someone holds it.
class IndexCache {
 public:
  explicit IndexCache(size_t capacity) : capacity_(capacity) {}

  // The cached value, or else load(), which takes measure(value) bytes of the heap.
  template <typename Load, typename Measure>
  auto get(const CacheKey& key, Load load, Measure measure) {
    using T = const decltype(load());
    if (auto found = find(key)) return std::static_pointer_cast<T>(std::move(found));
    auto value = std::make_shared<T>(load());
    insert(key, value, sizeof(T) + measure(*value));
    return value;
  }

  std::shared_ptr<const void> find(const CacheKey& key);

 private:
  struct Entry {
    CacheKey key;
    std::shared_ptr<const void> value;
    size_t size;
  };
  struct Hash {
    size_t operator()(const CacheKey& key) const;
  };

  void insert(const CacheKey& key, std::shared_ptr<const void> value, size_t size);

  size_t capacity_;
  size_t size_ = 0;
  std::mutex mutex_;
  std::list<Entry> entries_;  // the least recently used first
  std::unordered_map<CacheKey, std::list<Entry>::iterator, Hash> by_key_;
};

}  // namespace riffle
