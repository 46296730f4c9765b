// make_seeds FOLDER DATASET... takes datasets apart into first inputs for the fuzzers of Riffle's
// formats, in FOLDER/manifest, FOLDER/footer and FOLDER/block, which must exist.
#include <cstdio>

#include "formats/base/checksum.h"
#include "formats/dataset/dataset_directory.h"
#include "formats/dataset/sealed_file.h"
#include "libindex/run_reader.h"

namespace riffle {
namespace {

class Seeds {
 public:
  explicit Seeds(std::string folder) : folder_(std::move(folder)) {}

  void add_dataset(const std::string& path) {
    const DatasetDirectory directory(*files_, path);
    const Catalog catalog = directory.read_catalog();
    add("manifest", unseal(kCatalogMagic, catalog.encode()).body);
    for (const CatalogEntry& step : catalog.steps) {
      const Manifest manifest = directory.read_manifest(catalog, step);
      add("manifest", unseal(kManifestMagic, manifest.encode()).body);
      for (uint32_t number = 0; number < manifest.logs.size(); ++number) {
        const LogEntry& entry = manifest.logs[number];
        if (entry.size == 0) continue;
        const auto file = files_->open(directory.log_path(step.id, entry.place.file));
        const LogReader log(directory.log_address(step.id, number, entry.place), entry, *file);
        for (const Run& run : log.read_runs(catalog.schema)) add_run(log, run, catalog.schema);
      }
    }
  }

 private:
  void add_run(const LogReader& log, const Run& run, const KeyedSchema& schema) {
    const size_t mapped = schema.key == 0 ? 1 : 0;
    const Extent side =
        holds_records(run.kind) ? zone_map_extent(schema, run, mapped) : run.table();
    ByteWriter footer;
    footer.varint(run.size());
    footer.blob(FooterPage{{}, {run}}.encode());
    footer.blob(log.read_frame(run.index()));
    if (side.size > 0) footer.raw(log.read_frame(side));
    add("footer", footer.bytes());

    const BlockIndex index = read_block_index(log, run);
    for (size_t group = 0; group < (holds_records(run.kind) ? run.groups : 1); ++group) {
      Buffer types;
      for (size_t field = 0; field < schema.fields().size(); ++field) {
        const riffle_type type = schema.fields()[field].type;
        if (run.group_of(field) == group)
          types.push_back(is_numeric(type) ? type : type_size(type));
      }
      ByteWriter block;
      block.varint(run.rows_in(index.size() - 1));
      block.blob(types);
      block.raw(log.read_frame(index.extent(index.size() - 1, group)));
      add("block", block.bytes());
    }
  }

  void add(const char* fuzzer, Bytes bytes) {
    const std::string path = concat(folder_, "/", fuzzer, "/seed-", hash_bytes(bytes));
    files_->create(path, WriteMode::buffered)->write_all(0, bytes, path);
  }

  std::unique_ptr<FileSystem> files_ = posix_file_system();
  std::string folder_;
};

}  // namespace
}  // namespace riffle

int main(int argc, char** argv) {
  return riffle::catch_all(
      [&] {
        if (argc < 3) riffle::fail(RIFFLE_INVALID_ARGUMENT, "usage: make_seeds FOLDER DATASET...");
        riffle::Seeds seeds(argv[1]);
        for (int i = 2; i < argc; ++i) seeds.add_dataset(argv[i]);
      },
      [](riffle_status, const char* message) { std::fprintf(stderr, "%s\n", message); });
}
