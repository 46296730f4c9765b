#include "query/step/pooled_log.h"

#include <chrono>

namespace riffle {

PooledLog::PooledLog(Execution& execution, const Manifest& manifest, uint32_t log, Coldness& cold)
    : reader(
          execution.dataset().directory().log_address(manifest.id, log, manifest.logs[log].place),
          manifest.logs[log], *this),
      execution_(execution),
      step_(manifest.id),
      place_(manifest.logs[log].place),
      cold_(cold) {}

uint64_t PooledLog::size() const {
  return execution_.dataset().files().size(step_, place_.file, execution_.io());
}

// A step that was dropped or replaced shows only as a failed read, so the catalog is checked then.
size_t PooledLog::read(uint64_t offset, MutableBytes into) const {
  if (!held_.empty() && offset >= held_offset_ &&
      offset + into.size() <= held_offset_ + held_.size()) {
    std::copy_n(held_.data() + (offset - held_offset_), into.size(), into.data());
    return into.size();
  }
  Dataset& dataset = execution_.dataset();
  try {
    const auto start = std::chrono::steady_clock::now();
    const size_t size = dataset.files().read(step_, place_.file, offset, into, execution_.io());
    const std::chrono::nanoseconds longest_from_cache(30'000 + size / 2);
    cold_.note_read(std::chrono::steady_clock::now() - start > longest_from_cache);
    return size;
  } catch (const Error&) {
    dataset.check_listed(step_, execution_.io());
    throw;
  }
}

void PooledLog::announce(Extent extent) const {
  ignore_failure([&] {
    while (extent.size > 0) {
      const Extent piece = place_.first_piece(extent);
      execution_.dataset().files().will_read(step_, place_.file, piece, execution_.io());
      extent = {extent.offset + piece.size, extent.size - piece.size};
    }
  });
}

size_t PooledLog::hold(Extent extent) {
  const Extent piece = place_.first_piece(extent);
  if (!held_.empty() || piece.size != extent.size) return 0;
  ignore_failure([&] {
    Buffer bytes = std::exchange(held_, {});
    bytes.resize(piece.size);
    bytes.resize(read(piece.offset, bytes));
    held_ = std::move(bytes);
    held_offset_ = piece.offset;
  });
  return held_.size();
}

}  // namespace riffle
