#include "shuffle/log_bounds.h"

namespace riffle {
namespace {

// So few are gathered at once that the root needs no more for them than it later does for the
// manifest's bytes.
constexpr size_t kFieldsAtOnce = 8;

}  // namespace

LogBounds::LogBounds(const Communicator& communicator, const KeyedSchema& schema)
    : communicator_(communicator),
      schema_(schema),
      gathered_(communicator.is_root() ? kFieldsAtOnce * communicator.size() : 0) {}

bool LogBounds::write(std::span<const Zone> own, const DatasetDirectory& directory,
                      FileSystem& files, const StepId& step, Failure& failure) {
  const size_t logs = communicator_.size();
  if (logs == 1 || run_bounds_size(schema_) == 0) return false;
  std::optional<BoundsWriter> file;
  const auto on_root = [&](FunctionRef<void()> work) {
    if (communicator_.is_root()) failure.guard(work);
  };
  on_root([&] { file.emplace(DatasetDirectory(files, directory.path()), step); });
  for (size_t first = 0; first < own.size(); first += kFieldsAtOnce) {
    const size_t count = std::min(kFieldsAtOnce, own.size() - first);
    communicator_.gather(own.subspan(first, count), gathered_.data());
    on_root([&] {
      for (size_t i = 0; i < count; ++i) {
        if (!has_zone_map(schema_, first + i)) continue;
        ZoneMap map(schema_.fields()[first + i].type, logs);
        for (size_t log = 0; log < logs; ++log) map.set(log, gathered_[log * count + i]);
        file->add(map);
      }
    });
  }
  on_root([&] { file->finish(); });
  return true;
}

}  // namespace riffle
