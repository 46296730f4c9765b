#include "query/dataset/index_cache.h"

#include "formats/base/checksum.h"

namespace riffle {
namespace {

// The nodes of the list and the table, and the allocator's headers.
constexpr size_t kEntryOverhead = 256;

}  // namespace

size_t IndexCache::Hash::operator()(const CacheKey& key) const {
  const uint64_t run = uint64_t{key.run.log} << 32 | key.run.number;
  const uint64_t item = uint64_t{key.item} << 8 | static_cast<uint64_t>(key.what);
  return mix_bits(mix_bits(key.step.attempt + run) + item);
}

std::shared_ptr<const void> IndexCache::find(const CacheKey& key) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.end(), entries_, found->second);
  return found->second->value;
}

void IndexCache::insert(const CacheKey& key, std::shared_ptr<const void> value, size_t size) {
  size += kEntryOverhead;
  if (size > capacity_) return;
  std::list<Entry> entry;
  entry.push_back({key, std::move(value), size});

  const std::lock_guard lock(mutex_);
  if (!by_key_.emplace(key, entry.begin()).second) return;
  entries_.splice(entries_.end(), entry);
  size_ += size;
  for (auto oldest = entries_.begin(); size_ > capacity_ && oldest != entries_.end();) {
    // A manifest can be most of the cache. Dropping one that a query holds would free nothing.
    if (oldest->key.what == Cached::manifest && oldest->value.use_count() > 1) {
      ++oldest;
      continue;
    }
    size_ -= oldest->size;
    by_key_.erase(oldest->key);
    oldest = entries_.erase(oldest);
  }
}

}  // namespace riffle
