// One rank's share of the node-local directory that logs go to first.
#pragma once

#include <atomic>

#include "formats/stage/journal.h"

namespace riffle {

// How a step has fared on the stage, from best to worst.
enum class StageUse : uint32_t { used, full, failed, missing };

inline std::string_view stage_use_name(StageUse use) {
  return std::array{"used", "full", "failed", "missing"}[static_cast<size_t>(use)];
}

class Stage {
 public:
  // `size` is for the node, and by default half of what is free when the stage is first used.
  // `files` outlives it.
  Stage(FileSystem& files, const std::string& path, std::optional<uint64_t> size,
        size_t ranks_on_node, bool leads_node);

  // Makes the directory for a journal, and returns the journal's path. The first call on a node
  // also removes what earlier jobs have left for this dataset, which can never be committed now.
  std::string prepare(const JournalHeader& header);

  // Any thread may take room and give it back.
  bool has_room(uint64_t bytes) const { return used_ + bytes <= size_; }
  bool is_half_full() const { return used_ > size_ / 2; }
  void take(uint64_t bytes) { used_ += bytes; }
  void give_back(uint64_t bytes) { used_ -= bytes; }

 private:
  FileSystem& files_;
  std::string directory_;
  std::optional<uint64_t> node_size_;
  size_t ranks_on_node_;
  bool leads_node_;
  bool is_prepared_ = false;
  std::atomic<uint64_t> size_ = 0;
  std::atomic<uint64_t> used_ = 0;
};

}  // namespace riffle
