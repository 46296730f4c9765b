#include "bench/write/dump_then_sort.h"

#include <mpi.h>

#include <atomic>
#include <deque>

#include "bench/harness/key_sort.h"
#include "bench/write/run_merge.h"
#include "formats/block/record_block.h"
#include "libindex/record_storage.h"

namespace riffle::bench {
namespace {

constexpr size_t kFenceRows = 1024;
constexpr size_t kLeastSpool = 2 * DumpFile::kPiece;

// Writes a file from a ring of pieces, in the background.
class Spool {
 public:
  Spool(FileSystem& files, const std::string& path, MutableBytes ring)
      : file_(files, path, DumpMode::direct), ring_(ring) {}

  void append(Bytes bytes) {
    while (!bytes.empty()) {
      const size_t size = std::min(bytes.size(), DumpFile::kPiece - filled_);
      vector_kernels().stream(bytes.data(), size, &ring_[piece_ + filled_]);
      filled_ += size;
      bytes = bytes.subspan(size);
      if (filled_ == DumpFile::kPiece) send();
    }
  }

  DumpFile& finish() {
    send();
    file_.wait();
    return file_;
  }

 private:
  void send() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    file_.append(ring_.subspan(piece_, std::exchange(filled_, 0)));
    file_.wait(ring_.size() / DumpFile::kPiece - 1);
    piece_ = (piece_ + DumpFile::kPiece) % ring_.size();
  }

  DumpFile file_;
  MutableBytes ring_;
  size_t piece_ = 0;
  size_t filled_ = 0;
};

struct SortedRun {
  const Descriptor* file;
  uint64_t offset;
  uint64_t count;
  std::span<const Key> fences;

  // Where the first record whose key is not below `key` starts.
  uint64_t seek(const KeyedSchema& schema, Key key) const {
    const size_t fence = std::ranges::lower_bound(fences, key) - fences.begin();
    if (fence == 0) return offset;
    const size_t size = schema.record_size(), first = (fence - 1) * kFenceRows;
    Buffer rows(std::min(kFenceRows, count - first) * size);
    file->read(offset + first * size, rows);
    size_t at = 0;
    while (at < rows.size() && key_in(schema, &rows[at]) < key) at += size;
    return offset + first * size + at;
  }
};

std::vector<std::vector<uint64_t>> from_every_rank(const std::vector<uint64_t>& mine,
                                                   synthetic::Share share) {
  std::vector<std::vector<uint64_t>> lists(share.ranks);
  lists[share.rank] = mine;
  for (size_t rank = 0; rank < share.ranks; ++rank) {
    uint64_t size = mine.size();
    MPI_Bcast(&size, 1, MPI_UINT64_T, rank, MPI_COMM_WORLD);
    lists[rank].resize(size);
    MPI_Bcast(lists[rank].data(), size, MPI_UINT64_T, rank, MPI_COMM_WORLD);
  }
  return lists;
}

}  // namespace

DumpThenSort::DumpThenSort(const WriteSetting& setting)
    : RawDump(setting, DumpMode::direct), arena_(setting.memory() + 2 * Arena::kAlignment) {
  spool_memory_ = arena_.take(std::max(kLeastSpool, std::bit_floor(setting.memory() / 8)));
  memory_ = arena_.take(setting.memory() - spool_memory_.size());
}

void DumpThenSort::begin_step(int64_t step, size_t count) {
  step_ = step;
  RawDump::begin_step(step, count);
}

void DumpThenSort::end_step() {
  RawDump::end_step();
  merge(from_every_rank(make_runs(), setting_.share));
  sync_path(setting_.path);
}

DumpThenSort::RunList DumpThenSort::make_runs() {
  const size_t size = schema().record_size(), scratch_size = key_sort_memory(schema());
  const size_t capacity = memory_.size() / (size + sizeof(uint32_t) + scratch_size);
  const MutableBytes scratch = memory_.first(capacity * scratch_size);
  const auto orders = array_of<uint32_t>(memory_.subspan(scratch.size())).first(capacity);
  const Descriptor dump(setting_.my_part(step_), O_RDONLY);
  posix_fadvise(dump.get(), 0, 0, POSIX_FADV_DONTNEED);
  Stream input(dump, 0, dump.size(), memory_.last(capacity * size));
  Spool output(*files_, setting_.my_part(step_) + ".runs", spool_memory_);
  const size_t block_rows = rows_in_block(size, Layout::rows);
  Buffer block(block_rows * size);

  RunList runs;
  for (Bytes rows = input.next(); !rows.empty(); rows = input.next()) {
    const std::span<uint32_t> order = orders.first(rows.size() / size);
    sort_by_key(schema(), rows.data(), order, nullptr, scratch);
    runs.push_back(order.size());
    for (size_t i = 0; i < order.size(); i += kFenceRows) {
      runs.push_back(key_in(schema(), &rows[order[i] * size]));
    }
    for (size_t first = 0; first < order.size(); first += block_rows) {
      const size_t left = order.size() - first, count = std::min(block_rows, left);
      vector_kernels().gather(rows.data(), size, &order[first], count, left, block.data());
      output.append({block.data(), count * size});
    }
  }
  output.finish();
  return runs;
}

void DumpThenSort::merge(const std::vector<RunList>& ranks) {
  const size_t size = schema().record_size();
  std::deque<Descriptor> files;
  std::vector<SortedRun> runs;
  std::vector<Key> fences;
  for (std::span<const uint64_t> list : ranks) {
    const Descriptor& file =
        files.emplace_back(setting_.part(step_, files.size()) + ".runs", O_RDONLY);
    // The kernel's own guess would read far ahead in each run, only to have that dropped.
    posix_fadvise(file.get(), 0, 0, POSIX_FADV_RANDOM);
    for (uint64_t offset = 0; !list.empty(); offset += runs.back().count * size) {
      const auto keys = list.subspan(1, divide_up(list.front(), kFenceRows));
      runs.push_back({&file, offset, list.front(), keys});
      fences.insert(fences.end(), keys.begin(), keys.end());
      list = list.subspan(1 + keys.size());
    }
  }
  std::ranges::sort(fences);

  const synthetic::Share share = setting_.share;
  const auto start_of = [&](const SortedRun& run, uint64_t rank) {
    if (rank == share.ranks) return run.offset + run.count * size;
    return run.seek(schema(), fences[fences.size() * rank / share.ranks]);
  };
  std::vector<Stream> streams;
  for (const SortedRun& run : runs) {
    const size_t room = std::min(kMiB, memory_.size() / runs.size()) / size * size;
    if (room == 0) fail(RIFFLE_NO_MEMORY, "dump-then-sort has too many runs; raise memory");
    streams.emplace_back(*run.file, start_of(run, share.rank), start_of(run, share.rank + 1),
                         memory_.subspan(streams.size() * room, room));
  }

  Spool output(*files_, setting_.my_part(step_) + ".sorted", spool_memory_);
  Buffer block(rows_in_block(size, Layout::rows) * size);
  size_t filled = 0;
  const auto emit = [&](Bytes record) {
    std::memcpy(&block[filled], record.data(), size);
    filled += size;
    if (filled == block.size()) output.append({block.data(), std::exchange(filled, 0)});
  };
  visit_numeric(schema().key_field().type, [&]<typename T>(T) {
    if constexpr (sizeof(T) >= 4) merge_streams<T>(streams, schema(), emit);
  });
  output.append({block.data(), filled});
  output.finish().sync();
}

Digest DumpThenSort::read_back(int64_t step) {
  Digest digest;
  Key last = 0;
  if (setting_.share.rank > 0) return digest;
  for (uint64_t rank = 0; rank < setting_.share.ranks; ++rank) {
    for_each_piece(setting_.part(step, rank) + ".sorted", schema(), [&](Bytes records) {
      for (size_t at = 0; at < records.size(); at += schema().record_size()) {
        const Key key = key_in(schema(), &records[at]);
        if (key < last) fail(RIFFLE_MISMATCH, "dump-then-sort left records out of order");
        last = key;
      }
      digest.add_records(schema(), records);
    });
  }
  return digest;
}

}  // namespace riffle::bench
