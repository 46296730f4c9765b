#include "query/scan/scan.h"

#include <algorithm>

#include "query/scan/matching_runs.h"

namespace riffle {
namespace {

constexpr size_t kMostHintedPieces = 64;
// Less than this is not worth waking another thread for.
constexpr size_t kBytesForThread = 64 * kKiB;

// Reads pieces on one thread, with buffers of its own.
class PieceReader {
 public:
  PieceReader(StepReader& step, const Selection& selection, size_t number,
              FunctionRef<void(const BlockMatches&)> visit)
      : step_(step),
        selection_(selection),
        number_(number),
        visit_(visit),
        record_size_(step.schema().record_size()),
        buffer_(step.dataset().buffers(), kReadSize) {}

  void read(const Piece& piece) {
    const LogReader& log = step_.log(piece.run.id.log);
    std::optional<BlockReader> all;
    const auto read_all = [&] { all.emplace(fetch(log, piece, piece.blocks)); };
    // Where a file is cut off or has a bad sector, single blocks may still be readable.
    step_.execution().query().skip_damaged ? ignore_failure(read_all) : read_all();

    for (size_t block = piece.blocks.begin; block < piece.blocks.end; ++block) {
      Bytes records;
      const auto decode = [&] {
        records = (all ? *all : fetch(log, piece, {block, block + 1}))
                      .records(block, record_size_, decompressed_);
      };
      if (!step_.attempt(Part::of(piece.run.id, block), piece.run->rows_in(block), decode))
        continue;
      records = filtered(trimmed(piece, block, records));
      if (records.empty()) continue;
      visit_({records, piece.first_slot + block - piece.blocks.begin, number_});
    }
    step_.execution().data_blocks_read += piece.blocks.end - piece.blocks.begin;
  }

 private:
  BlockReader fetch(const LogReader& log, const Piece& piece, BlockSpan blocks) {
    MutableBytes buffer = buffer_.bytes();
    if (const size_t size = piece.index->extent(blocks).size; size > buffer.size()) {
      oversized_.resize(size);
      buffer = oversized_;
    }
    return {log, *piece.run.run, *piece.index, blocks, buffer};
  }

  // The number of leading records whose key is `most` or less.
  size_t rows_up_to(Bytes records, Key most) const {
    const Field& key = step_.schema().key_field();
    return visit_numeric(key.type, [&]<typename T>(T) {
      size_t low = 0;
      for (size_t high = records.size() / record_size_; low < high;) {
        const size_t middle = (low + high) / 2;
        key_at<T>(&records[middle * record_size_ + key.offset]) <= most ? low = middle + 1
                                                                        : high = middle;
      }
      return low;
    });
  }

  Bytes trimmed(const Piece& piece, size_t block, Bytes records) const {
    const KeyRange held = piece.index->keys(block);
    const auto& [keys, rows] = piece.share;
    const uint64_t first = uint64_t{block} * piece.run->block_rows;
    uint64_t begin = keys.low > held.low ? rows_up_to(records, keys.low - 1) : 0;
    uint64_t end =
        keys.high < held.high ? rows_up_to(records, keys.high) : piece.run->rows_in(block);
    begin = std::max(first + begin, rows.begin) - first;
    end = std::min(first + end, rows.end) - first;
    if (begin >= end) return {};
    return records.subspan(begin * record_size_, (end - begin) * record_size_);
  }

  Bytes filtered(Bytes records) {
    if (!selection_.filter) return records;
    if (matches_.size() < records.size()) matches_.resize(records.size());
    return {matches_.data(), selection_.filter->select(records, matches_.data()) * record_size_};
  }

  StepReader& step_;
  const Selection& selection_;
  size_t number_;
  FunctionRef<void(const BlockMatches&)> visit_;
  size_t record_size_;
  BufferPool::Loan buffer_;
  Buffer oversized_;
  Buffer decompressed_;
  Buffer matches_;
};

// Tells the system of the pieces to come, once reads have proved slow. Safe to share.
class Hints {
 public:
  Hints(StepReader& step, std::span<const Piece> pieces) : step_(step), pieces_(pieces) {}

  void give_from(size_t current) {
    // Within one run, the system's own read-ahead does better.
    if (!step_.is_cold() || pieces_.front().run.id == pieces_.back().run.id) return;
    const size_t end = std::min(pieces_.size(), current + kMostHintedPieces);
    for (size_t i = given_; i < end; i = given_) {
      if (!given_.compare_exchange_weak(i, i + 1) || i < current) continue;
      step_.pooled_log(pieces_[i].run.id.log).announce(pieces_[i].index->extent(pieces_[i].blocks));
    }
  }

 private:
  StepReader& step_;
  std::span<const Piece> pieces_;
  std::atomic<size_t> given_ = 0;
};

}  // namespace

void read_plan(StepReader& step, const Selection& selection, const ReadPlan& plan,
               FunctionRef<void(const BlockMatches&)> visit) {
  step.execution().blocks_skipped += plan.blocks_skipped;
  const size_t threads = std::min<uint64_t>(
      {step.dataset().memory().threads, plan.pieces.size(), 1 + plan.bytes / kBytesForThread});
  std::atomic<size_t> next = 0;
  Hints hints(step, plan.pieces);
  step.dataset().workers().for_each(threads, [&](size_t number) {
    PieceReader reader(step, selection, number, visit);
    for (size_t i = next++; i < plan.pieces.size(); i = next++) {
      hints.give_from(i);
      reader.read(plan.pieces[i]);
    }
  });
}

void scan_records(StepReader& step, const Selection& selection,
                  FunctionRef<void(const BlockMatches&)> visit) {
  ScanPlanner planner(step, selection, matching_runs(step, selection.keys));
  while (!planner.done()) read_plan(step, selection, planner.next(kNoLimit), visit);
}

}  // namespace riffle
