// Batches of keys and of index entries that could not go to their outbox, because it was full or in
// use while peers were away. They wait in a file of this rank's own until the step's last rounds.
// It need not be durable, and is removed before the commit.
#pragma once

#include <memory>

#include "formats/dataset/dataset_directory.h"
#include "shuffle/step/outbox.h"

namespace riffle {

class Spill {
 public:
  // The file is created with the first batch.
  Spill(const DatasetDirectory& directory, const StepId& step, uint32_t rank)
      : files_(directory.files()), path_(directory.spill_path(step, rank)) {}

  // Keeps what would be given to Outbox::add.
  void add(size_t lane, std::span<const Key> keys, uint32_t target, Bytes extras = {});

  // Offers the oldest batches in turn. `take` returns the room for a batch, or none to stop.
  // Returns whether any batch is left.
  bool drain(FunctionRef<Outbox::Room(size_t lane, size_t count, uint32_t target)> take);

 private:
  void expect_intact(bool intact) const;

  FileSystem& files_;
  std::string path_;
  std::unique_ptr<WritableFile> out_;
  std::unique_ptr<ReadableFile> in_;
  uint64_t written_ = 0;
  uint64_t drained_ = 0;
};

}  // namespace riffle
