// Writes a fully sorted copy of a dataset's steps.
#pragma once

#include "formats/base/options.h"
#include "formats/dataset/catalog.h"
#include "formats/io/file_system.h"
#include "query/maintenance/progress.h"

namespace riffle {

// Progress is in records. Each step is committed as it is finished, and stays after a failure.
void compact_dataset(FileSystem& files, const std::string& path, std::string_view steps,
                     const std::string& out_path, const Options& options, Progress progress = {});

// ---- What riffle-compact has in common with it ----

// The most of the memory option that goes to writing.
constexpr size_t kMostCompactWriterMemory = 1024 * kMiB;

// Fails unless a copy of the step has all its records.
void check_compacted_records(const std::string& path, const CatalogEntry& entry, uint64_t records);

}  // namespace riffle
