#include "formats/log/log_writer.h"

#include <algorithm>
#include <atomic>

namespace riffle {
namespace {

constexpr size_t kRunsInPage = 256;
constexpr size_t kBoundsInPage = 32 * kKiB;
constexpr size_t kCachedChunkSize = 256 * kKiB;

// Each write interrupts the rank, most of all in a virtual machine, so chunks are few and large.
size_t chunk_size_for(size_t memory) { return std::min(std::bit_floor(memory / 4), 4 * kMiB); }

}  // namespace

LogWriter::LogWriter(FileSystem& files, const LogAddress& address, WriteMode mode,
                     MutableBytes memory)
    : files_(files),
      path_(address.path),
      mode_(address.place.slots > 1 ? WriteMode::shared : mode),
      salt_(address.salt()),
      ring_(memory.data()),
      chunk_size_(chunk_size_for(memory.size())),
      ring_size_(std::min(memory.size() / chunk_size_, WritableFile::kMostQueued) * chunk_size_),
      chunk_(ring_) {
  entry_.place = address.place;
}

void LogWriter::create_file() {
  file_ = files_.create(path_, mode_);
  if (!file_->queues()) ring_size_ = chunk_size_ = std::min(chunk_size_, kCachedChunkSize);
}

void LogWriter::write_now(uint64_t offset, Bytes bytes) {
  entry_.place.for_each_piece(
      offset, bytes, [&](uint64_t at, Bytes piece) { file_->write_all(at, piece, path_); });
}

void LogWriter::finish_oldest_write() {
  const size_t written = file_->finish_write();
  const Bytes chunk(ring_ + finished_ % ring_size_, chunk_size_);
  write_now(finished_ + written, chunk.subspan(written));
  finished_ += chunk_size_;
}

void LogWriter::start_write(Bytes bytes) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  file_->start_write(started_, bytes);
}

void LogWriter::write_chunk() {
  if (file_->queues()) {
    start_write({chunk_, chunk_size_});
  } else {
    write_now(started_, {chunk_, chunk_size_});
    finished_ += chunk_size_;
  }
  started_ += chunk_size_;
  chunk_ = ring_ + started_ % ring_size_;
}

void LogWriter::append(Bytes bytes) {
  if (!file_) create_file();
  while (!bytes.empty()) {
    if (started_ - finished_ == ring_size_) finish_oldest_write();
    const size_t used = size_ - started_;
    const size_t size = std::min(bytes.size(), chunk_size_ - used);
    if (ring_size_ > chunk_size_) {
      vector_kernels().stream(bytes.data(), size, chunk_ + used);
    } else {
      std::memcpy(chunk_ + used, bytes.data(), size);
    }
    size_ += size;
    bytes = bytes.subspan(size);
    if (used + size == chunk_size_) write_chunk();
  }
}

void LogWriter::append_frame(Bytes payload, uint64_t payload_hash) {
  const uint64_t checksum = frame_checksum(payload_hash, salt_, size_);
  append(payload);
  append(bytes_of(std::span(&checksum, 1)));
}

Run LogWriter::end_run(Run run, Bytes sums, Bytes block_index) {
  run.table_in_side = {0, size_ - run.blocks().end()};
  if (!sums.empty()) {
    run.sums_in_side = {run.table_in_side.size, sums.size() + kChecksumSize};
    append_frame(sums);
  }
  run.side_size = size_ - run.blocks().end();
  append_frame(block_index);
  run.index_size = block_index.size() + kChecksumSize;
  run.first_block = record_blocks_;
  const size_t blocks = holds_records(run.kind) ? run.block_count() : 0;
  if (size_ > kLargestLog / 2 ||
      (run.kind != RunKind::index && entry_.of(run.kind).count + run.count > kLargestLog)) {
    fail(RIFFLE_INVALID_ARGUMENT, path_, " has reached the limit of 2 TiB for one rank and step");
  }
  record_blocks_ += static_cast<uint32_t>(blocks);
  ++run_count_;
  entry_.count_in(run);
  page_.runs.push_back(run);
  if (page_.runs.size() == kRunsInPage || page_.runs.size() * run.bounds.size() >= kBoundsInPage)
    write_footer_page();
  return run;
}

void LogWriter::write_footer_page() {
  const uint64_t offset = size_;
  append_frame(page_.encode());
  page_.previous = {offset, size_ - offset};
  page_.runs.clear();
}

const LogEntry& LogWriter::finish() {
  if (!page_.runs.empty()) write_footer_page();
  while (finished_ < started_) finish_oldest_write();
  const Bytes tail(chunk_, size_ - started_);
  size_t written = 0;
  if (tail.size() >= kCachedChunkSize && file_->queues()) {
    start_write(tail.first(tail.size() - tail.size() % WritableFile::kAlignment));
    written = file_->finish_write();
  }
  write_now(started_ + written, tail.subspan(written));
  entry_.size = size_;
  entry_.footer_size = page_.previous.size;
  if (file_) file_->sync();
  file_.reset();
  return entry_;
}

}  // namespace riffle
