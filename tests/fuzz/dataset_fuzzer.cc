// A whole golden dataset, changed behind its checksums, then verified and queried. The input is
//
//   dataset (u8) | any number of { frame (u16) | position (u16) | bits to flip (u8) }
//
// Besides not crashing: what verify passes, every query must answer, and consistently.
#include <algorithm>
#include <cstdio>

#include "formats/base/checksum.h"
#include "formats/dataset/dataset_directory.h"
#include "libindex/run_reader.h"
#include "tests/fuzz/decoder_harness.h"
#include "tests/golden/goldens.h"
#include "tests/model/scratch.h"

namespace riffle::model {
namespace {

using Files = std::map<std::string, std::string>;

class Victim {
 public:
  explicit Victim(const Golden& golden) {
    copy_tree(golden.path(RIFFLE_GOLDEN_FOLDER), directory_.path());
    for (const std::string& file : files_under(path())) originals_[file] = read_file(file);
    catalog_ = directory_.read_catalog();
    for (const CatalogEntry& entry : catalog_.steps) {
      const std::string file = directory_.manifest_path(entry.id);
      frames_.push_back({file, {}, 0, {0, originals_[file].size()}, &entry});
      const Manifest manifest = directory_.read_manifest(catalog_, entry);
      for (uint32_t log = 0; log < manifest.logs.size(); ++log) add_log(manifest, log);
    }
  }

  const std::string& path() const { return directory_.path(); }

  // Undoes the previous changes, and makes these.
  void change(ByteReader in) {
    Files files;
    for (const auto& [file, bytes] : changed_) write_file(file, originals_[file]);
    Catalog catalog = catalog_;
    while (in.rest().size() >= 5) {
      const Frame& frame = frames_[in.fixed<uint16_t>() % frames_.size()];
      std::string& file = files.try_emplace(frame.file, originals_[frame.file]).first->second;
      const size_t position = in.fixed<uint16_t>();
      const uint64_t checksum = flip(frame, file, position, in.fixed<uint8_t>());
      if (frame.step == nullptr) continue;
      catalog.steps[frame.step - catalog_.steps.data()].manifest_checksum = checksum;
    }
    const Buffer sealed = catalog.encode();
    files[directory_.catalog_path()].assign(sealed.begin(), sealed.end());
    for (const auto& [file, bytes] : files) write_file(file, bytes);
    changed_ = std::move(files);
  }

 private:
  struct Frame {
    std::string file;
    LogPlace place;
    uint64_t salt;
    Extent extent;
    const CatalogEntry* step;  // only for a manifest
  };

  void add_log(const Manifest& manifest, uint32_t number) {
    const LogEntry& entry = manifest.logs[number];
    if (entry.size == 0) return;
    const std::string path = directory_.log_path(manifest.id, entry.place.file);
    const auto file = files_->open(path);
    const LogReader log(directory_.log_address(manifest.id, number, entry.place), entry, *file);
    const auto add = [&](Extent extent) {
      if (extent.size <= kChecksumSize) return;
      frames_.push_back(
          {path, entry.place, log_salt(manifest.id.attempt, number), extent, nullptr});
    };
    add(entry.footer());
    for (const Run& run : log.read_runs(manifest.schema)) {
      const BlockIndex index = read_block_index(log, run);
      add(index.extent(0));
      for (size_t group = 0; group < run.groups; ++group)
        add(index.extent(index.size() - 1, group));
      add(run.sums());
      add(run.index());
      add(holds_records(run.kind) ? zone_map_extent(manifest.schema, run, kFlag) : run.table());
    }
  }

  // Returns the frame's new checksum.
  static uint64_t flip(const Frame& frame, std::string& file, size_t position, uint8_t bits) {
    Buffer bytes(frame.extent.size);
    const auto each_piece = [&](auto visit) {
      frame.place.for_each_piece(frame.extent.offset, MutableBytes(bytes), visit);
    };
    each_piece([&](uint64_t at, MutableBytes to) { std::memcpy(to.data(), &file[at], to.size()); });
    const size_t size = bytes.size() - kChecksumSize;
    bytes[position % size] ^= bits;
    uint64_t checksum = hash_bytes(Bytes(bytes).first(size));
    if (frame.step == nullptr) checksum = frame_checksum(checksum, frame.salt, frame.extent.offset);
    store(&bytes[size], checksum);
    each_piece([&](uint64_t at, Bytes from) { std::memcpy(&file[at], from.data(), from.size()); });
    return checksum;
  }

  Scratch scratch_;
  std::unique_ptr<FileSystem> files_ = posix_file_system();
  DatasetDirectory directory_{*files_, scratch_.path() + "/victim.riffle"};
  Catalog catalog_;
  std::vector<Frame> frames_;
  Files originals_;
  Files changed_;
};

void question(const std::string& path, bool has_id) {
  bool sound = false;
  const auto ask = [&sound](auto work) {
    const Outcome outcome = outcome_of(work);
    if (outcome.status == RIFFLE_OK) return true;
    const bool in_reason =
        outcome.status == RIFFLE_DAMAGED || outcome.status == RIFFLE_NEWER_FORMAT;
    if (in_reason && !sound) return false;
    std::fprintf(stderr, "%s%s\n", sound ? "verify passed, yet " : "", outcome.message.c_str());
    std::abort();
  };
  sound = ask([&] { must(riffle_verify(path.c_str(), nullptr, nullptr, nullptr, nullptr)); });

  const Reader reader(path, "threads=1 memory=4MiB");
  const auto handle = made(riffle_query_destroy, riffle_query_create, reader.get());
  riffle_query* query = handle.get();
  for (const char* range : {"10:200000000", static_cast<const char*>(nullptr)}) {
    must(riffle_query_range(query, range));
    uint64_t count = 0;
    ask([&] { must(riffle_query_count(query, &count)); });
    ask([&] { insist(count_rows(riffle_query_rows, query) == count || !sound); });
  }
  const double half = 0.5;
  const std::array<uint64_t, 4> ids{1, 7, 100, 700};
  ask([&] { count_rows(riffle_query_top, query, 5, 0); });
  ask([&] { count_rows(riffle_query_quantiles, query, &half, 1); });
  ask([&] { made(riffle_values_destroy, riffle_query_histogram, query, nullptr); });
  const auto weighted = make_options("weight=flag");
  ask([&] { made(riffle_values_destroy, riffle_query_histogram, query, weighted.get()); });
  if (has_id)
    ask([&] { count_rows(riffle_query_track, query, RIFFLE_U64, ids.data(), ids.size()); });
  must(riffle_query_where(query, "flag < 9"));
  must(riffle_query_skip_damaged(query, 1));
  ask([&] { count_rows(riffle_query_rows, query); });
}

}  // namespace
}  // namespace riffle::model

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace riffle::model;
  static const std::vector<Golden> all = goldens();
  static std::map<size_t, Victim> victims;
  constexpr size_t kMostBytes = 1 + 5 * 16;
  if (size == 0) return 0;
  const size_t choice = data[0] % all.size();
  Victim& victim = victims.try_emplace(choice, all[choice]).first->second;
  victim.change(riffle::ByteReader(riffle::Bytes(data, std::min(size, kMostBytes)).subspan(1)));
  question(victim.path(), all[choice].type.indexed);
  return 0;
}
