#include "query/dataset/file_pool.h"

#include <algorithm>
#include <cerrno>

#include "query/dataset/log_file.h"

namespace riffle {

// Keeps a slot from being closed.
class FilePool::Use {
 public:
  Use(FilePool& pool, const StepId& step, uint32_t file, IoCounters& counters)
      : pool_(pool), slot_(pool.acquire(step, file, counters)) {}
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use() {
    const std::lock_guard lock(pool_.mutex_);
    if (--slot_->users == 0) pool_.changed_.notify_all();
  }

  const ReadableFile& file() const { return *slot_->file; }

 private:
  FilePool& pool_;
  Slots::iterator slot_;
};

FilePool::Slots::iterator FilePool::close(Slots::iterator slot) {
  if (slot->file) {
    --open_;
    ++releases_;
  }
  by_name_.erase(slot->name);
  return slots_.erase(slot);
}

bool FilePool::close_idle() {
  const auto idle =
      std::find_if(slots_.begin(), slots_.end(), [](const Slot& slot) { return slot.users == 0; });
  if (idle == slots_.end()) return false;
  close(idle);
  return true;
}

bool FilePool::make_room() {
  while (slots_.size() >= most_open_) {
    if (!close_idle()) return false;
  }
  return true;
}

// Returns false if the pool has no descriptor to give back, and none is on its way.
bool FilePool::wait_for_descriptor(std::unique_lock<std::mutex>& lock, uint64_t releases_before) {
  // The host needs descriptors too, so the pool keeps only half of those that it could get.
  if (releases_ == releases_before) most_open_ = std::clamp<size_t>(open_ / 2, 1, most_open_);
  for (;; changed_.wait(lock)) {
    while ((open_ >= most_open_ || releases_ == releases_before) && close_idle()) {
      changed_.notify_all();
    }
    if (releases_ != releases_before) return true;
    if (open_ == 0 && openers_ == 0) return false;
  }
}

// Opening can take milliseconds on a parallel file system, so it runs without the lock.
void FilePool::run_opener(std::unique_lock<std::mutex>& lock, FunctionRef<void()> open) {
  for (;;) {
    const uint64_t releases_before = releases_;
    std::exception_ptr failure;
    bool found_none = false;
    ++openers_;
    lock.unlock();
    try {
      open();
    } catch (const Error& error) {
      failure = std::current_exception();
      found_none = error.system_code() == EMFILE || error.system_code() == ENFILE;
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --openers_;
    changed_.notify_all();
    // Even an attempt to open a missing file holds a descriptor while it lasts.
    if (!found_none) ++releases_;
    if (!failure) return;
    if (!found_none || !wait_for_descriptor(lock, releases_before)) std::rethrow_exception(failure);
  }
}

void FilePool::with_descriptor(FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  run_opener(lock, work);
}

FilePool::Slots::iterator FilePool::acquire(const StepId& step, uint32_t file,
                                            IoCounters& counters) {
  const Name name{step.home(), file};
  std::unique_lock lock(mutex_);
  for (;; changed_.wait(lock)) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      if (make_room()) break;
    } else if (found->second->file) {
      ++found->second->users;
      slots_.splice(slots_.end(), slots_, found->second);
      return found->second;
    }
  }

  const auto slot = slots_.insert(slots_.end(), Slot{name, 1, nullptr});
  try {
    by_name_.emplace(name, slot);
    std::unique_ptr<ReadableFile> opened;
    run_opener(lock, [&] {
      opened = std::make_unique<LogFile>(directory_.files(), directory_.log_path(step, file));
    });
    slot->file = std::move(opened);
    ++open_;
  } catch (...) {
    close(slot);
    changed_.notify_all();
    throw;
  }
  counters.count_open(true);
  return slot;
}

size_t FilePool::read(const StepId& step, uint32_t file, uint64_t offset, MutableBytes into,
                      IoCounters& counters) {
  const size_t size = Use(*this, step, file, counters).file().read(offset, into);
  counters.count_read(size);
  return size;
}

void FilePool::will_read(const StepId& step, uint32_t file, Extent extent, IoCounters& counters) {
  Use(*this, step, file, counters).file().will_read(extent.offset, extent.size);
}

uint64_t FilePool::size(const StepId& step, uint32_t file, IoCounters& counters) {
  return Use(*this, step, file, counters).file().size();
}

void FilePool::close_unlisted(const Catalog& catalog) {
  const std::vector<StepId> homes = catalog.homes();
  const std::lock_guard lock(mutex_);
  most_open_ = allowed_;
  for (auto slot = slots_.begin(); slot != slots_.end();) {
    const bool stays = slot->users > 0 || std::ranges::binary_search(homes, slot->name.first);
    slot = stays ? std::next(slot) : close(slot);
  }
}

}  // namespace riffle
