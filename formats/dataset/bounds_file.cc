#include "formats/dataset/bounds_file.h"

#include "formats/base/checksum.h"
#include "formats/log/log_reader.h"

namespace riffle {
namespace {

// The file is frames, checksummed as those of a log with this number.
constexpr uint32_t kBoundsLog = ~uint32_t{0};

}  // namespace

BoundsWriter::BoundsWriter(const DatasetDirectory& directory, const StepId& step)
    : path_(directory.bounds_path(step)),
      salt_(log_salt(step.attempt, kBoundsLog)),
      file_(directory.files().create(path_, WriteMode::buffered)) {}

void BoundsWriter::add(const ZoneMap& map) {
  ByteWriter frame;
  frame.raw(map.bytes());
  frame.fixed(frame_checksum(hash_bytes(map.bytes()), salt_, size_));
  file_->write_all(size_, frame.bytes(), path_);
  size_ += frame.bytes().size();
}

uint64_t bounds_file_size(const Manifest& manifest) {
  const KeyedSchema& schema = manifest.schema;
  return zone_map_frame(schema, manifest.logs.size(), schema.fields().size()).offset;
}

ZoneMap read_log_bounds(const DatasetDirectory& directory, const Manifest& manifest, size_t field) {
  const LogAddress address{manifest.id, kBoundsLog, {}, directory.bounds_path(manifest.id)};
  std::unique_ptr<ReadableFile> file;
  try {
    file = directory.files().open(address.path);
  } catch (const Error& error) {
    if (error.status() != RIFFLE_NOT_FOUND) throw;
    fail(RIFFLE_DAMAGED, "step ", manifest.id.step, ": ", address.path, " is missing");
  }
  const size_t logs = manifest.logs.size();
  return ZoneMap::decode(
      LogReader(address, {}, *file).read_frame(zone_map_frame(manifest.schema, logs, field)),
      manifest.schema.fields()[field].type, logs);
}

}  // namespace riffle
