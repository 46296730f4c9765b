#include "query/maintenance/file_audit.h"

#include <algorithm>
#include <map>

namespace riffle {
namespace {

struct ExpectedFile {
  uint32_t slots = 0;
  std::map<uint32_t, uint64_t> log_sizes;  // by slot
  uint64_t size = 0;
  uint32_t some_log = 0;
};

std::map<uint32_t, ExpectedFile> files_of(const StepAudit& audit) {
  const Manifest& manifest = audit.manifest();
  std::map<uint32_t, ExpectedFile> files;
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    const LogEntry& entry = manifest.logs[log];
    if (entry.size == 0) continue;
    ExpectedFile& file = files[entry.place.file];
    if ((file.slots != 0 && file.slots != entry.place.slots) ||
        !file.log_sizes.emplace(entry.place.slot, entry.size).second) {
      fail(RIFFLE_DAMAGED, "step ", manifest.id.step, ": ",
           audit.directory().manifest_path(manifest.id), " is damaged at offset 0: logs overlap");
    }
    file.slots = entry.place.slots;
    file.size = std::max(file.size, entry.place.file_end(entry.size));
    file.some_log = log;
  }
  return files;
}

// The offset of the first byte below `end` that follows a log in its slot and is not zero.
std::optional<uint64_t> stray_byte(const ReadableFile& file, LogPlace place, uint64_t log_size,
                                   uint64_t end) {
  Buffer bytes;
  for (uint64_t offset = log_size;; offset += bytes.size()) {
    const Extent hole = place.first_piece({offset, kMiB});
    if (hole.offset >= end) return std::nullopt;
    bytes.assign(std::min(hole.size, end - hole.offset), 0);
    file.read(hole.offset, bytes);
    const auto stray = std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; });
    if (stray != bytes.end()) return hole.offset + static_cast<uint64_t>(stray - bytes.begin());
    if (bytes.size() < hole.size) return std::nullopt;
  }
}

void check_file(StepAudit& audit, uint32_t number, const ExpectedFile& expected) {
  const StepId& id = audit.manifest().id;
  const auto damaged = [&](uint64_t offset, const auto&... why) {
    audit.passes([&] {
      fail(RIFFLE_DAMAGED, "step ", id.step, ": ", audit.directory().log_path(id, number),
           " is damaged at offset ", offset, ": ", why...);
    });
  };
  const OpenLog log(audit.directory(), audit.manifest(), expected.some_log);
  const uint64_t size = log.file().size();
  const uint64_t end = std::min(size, expected.size);
  // The rest of a bundle's file belongs to other steps, some of which may be gone.
  if (id.is_bundled && size >= expected.size) return;
  if (size != expected.size) damaged(end, "it has ", size, " bytes in place of ", expected.size);
  if (id.is_bundled) return;
  for (uint32_t slot = 0; slot < expected.slots; ++slot) {
    const auto used = expected.log_sizes.find(slot);
    const uint64_t log_size = used == expected.log_sizes.end() ? 0 : used->second;
    if (const auto at = stray_byte(log.file(), {number, slot, expected.slots}, log_size, end)) {
      damaged(*at, "the space between its logs is not empty");
    }
  }
}

}  // namespace

uint64_t audit_files(StepAudit& audit) {
  std::map<uint32_t, ExpectedFile> files;
  audit.passes([&] { files = files_of(audit); });
  uint64_t bytes = 0;
  for (const auto& file : files) {
    audit.passes([&] { check_file(audit, file.first, file.second); });
    if (!audit.manifest().id.is_bundled) {
      bytes += file.second.size;
      continue;
    }
    for (const auto& log : file.second.log_sizes) bytes += log.second;
  }
  return bytes;
}

}  // namespace riffle
