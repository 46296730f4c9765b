#include "query/scan/scan.h"

#include <algorithm>

#include "query/scan/planner.h"

namespace riffle {
namespace {

// Less than this is not worth waking another thread for.
constexpr size_t kBytesForThread = 64 * kKiB;

// Reads pieces on one thread, with buffers of its own.
class PieceReader {
 public:
  PieceReader(const ScanPlanner& planner, size_t thread,
              FunctionRef<void(const BlockMatches&)> visit)
      : planner_(planner),
        step_(planner.step()),
        thread_(thread),
        visit_(visit),
        skips_damage_(step_.execution().query().skip_damaged),
        buffer_(step_.dataset().buffers(), kReadSize),
        blocks_(buffer_.bytes(), skips_damage_),
        tile_(step_.schema()) {}

  void read(const Piece& piece, size_t number) {
    const RunRef& run = piece.run;
    blocks_.open(run.reader(), *run.run, *piece.index, piece.blocks, planner_.eager_groups(run));
    const auto& filter = planner_.selection().filter;
    size_t matching = 0;
    for (size_t block = piece.blocks.begin; block < piece.blocks.end; ++block) {
      tile_.open(blocks_, block);
      if (skips_damage_ &&
          !step_.attempt(Part::of(run.id, block), tile_.size(), [&] { tile_.load_all(); }))
        continue;
      trim(piece, block);
      if (filter) filter->apply(tile_, run.block(block));
      if (tile_.size() == 0) continue;
      ++matching;
      const size_t before = block - piece.blocks.begin;
      visit_({tile_, run.block(block), piece.index->keys(block), number, piece.first_slot + before,
              piece.position + before * run->block_rows, thread_});
    }
    if (filter && run->groups > 1)
      filter->note_blocks(matching, piece.blocks.end - piece.blocks.begin);
    step_.execution().data_blocks_read += piece.blocks.end - piece.blocks.begin;
  }

 private:
  // The number of leading records whose key is `most` or less.
  size_t rows_up_to(Key most) {
    const uint8_t* values = tile_.values(step_.schema().key).first;
    return visit_numeric(step_.schema().key_field().type, [&]<typename T>(T) -> size_t {
      const auto* first = reinterpret_cast<const BitsOf<T>*>(values);
      const auto is_before = [most](const BitsOf<T>& bits) { return key_at<T>(&bits) <= most; };
      return std::partition_point(first, first + tile_.size(), is_before) - first;
    });
  }

  // Keeps the rows that are the run's share.
  void trim(const Piece& piece, size_t block) {
    const KeyRange held = piece.index->keys(block);
    const auto& [keys, rows] = piece.share;
    const uint64_t first = uint64_t{block} * piece.run->block_rows;
    uint64_t begin = keys.low > held.low ? rows_up_to(keys.low - 1) : 0;
    uint64_t end = keys.high < held.high ? rows_up_to(keys.high) : tile_.size();
    begin = std::max(first + begin, rows.begin) - first;
    end = std::min(first + end, rows.end) - first;
    tile_.keep(begin, std::max(begin, end) - begin);
  }

  const ScanPlanner& planner_;
  StepReader& step_;
  size_t thread_;
  FunctionRef<void(const BlockMatches&)> visit_;
  bool skips_damage_;
  BufferPool::Loan buffer_;
  BlockReader blocks_;
  Tile tile_;
};

// Tells the system of the pieces to come, once reads have proved slow. Safe to share.
class Hints {
 public:
  Hints(const ScanPlanner& planner, std::span<const Piece> pieces)
      : planner_(planner),
        pieces_(pieces),
        // Within one group of one run, the system's own read-ahead does better.
        given_(pieces.front().run.id == pieces.back().run.id &&
                       planner.eager_groups(pieces.front().run).size() == 1
                   ? pieces.size()
                   : 0) {}

  void give_from(size_t current) {
    size_t first = given_;
    const size_t end = std::min(pieces_.size(), current + 2 * kPiecesAtOnce);
    if (!planner_.step().is_cold() || first >= std::min(end, current + kPiecesAtOnce) ||
        !given_.compare_exchange_strong(first, end)) {
      return;
    }
    for (size_t i = std::max(first, current); i < end;) {
      const Piece& piece = pieces_[i];
      BlockSpan blocks = piece.blocks;
      while (++i < end && pieces_[i].run.id == piece.run.id &&
             piece.index->bytes({blocks.end, pieces_[i].blocks.begin}, kFirstGroup) <=
                 kLargestGap) {
        blocks.end = pieces_[i].blocks.end;
      }
      for (const uint32_t group : planner_.eager_groups(piece.run)) {
        piece.run.log->announce(piece.index->extent(blocks, group));
      }
    }
  }

 private:
  static constexpr size_t kPiecesAtOnce = 32;
  // A device reads over a gap of this size sooner than it takes another request.
  static constexpr size_t kLargestGap = 16 * kKiB;

  const ScanPlanner& planner_;
  std::span<const Piece> pieces_;
  std::atomic<size_t> given_;
};

}  // namespace

void read_plan(const ScanPlanner& planner, const ReadPlan& plan,
               FunctionRef<void(const BlockMatches&)> visit) {
  StepReader& step = planner.step();
  step.execution().blocks_skipped += plan.blocks_skipped;
  if (plan.pieces.empty()) return;
  const size_t threads = std::min<uint64_t>({step.dataset().memory().threads, plan.pieces.size(),
                                             1 + (plan.bytes + plan.rows) / kBytesForThread});
  std::atomic<size_t> next = 0;
  Hints hints(planner, plan.pieces);
  step.dataset().workers().for_each(threads, [&](size_t thread) {
    PieceReader reader(planner, thread, visit);
    for (size_t i = next++; i < plan.pieces.size(); i = next++) {
      hints.give_from(i);
      reader.read(plan.pieces[i], i);
    }
  });
}

ScanPlanner plan_scan(StepReader& step, const Selection& selection, FieldList fields) {
  const std::optional<FieldRange> index = choose_index(step, selection, fields);
  return {step, selection, std::move(fields), index};
}

void scan_records(StepReader& step, const Selection& selection, FieldList fields,
                  FunctionRef<void(const BlockMatches&)> visit) {
  ScanPlanner planner = plan_scan(step, selection, std::move(fields));
  while (!planner.done()) read_plan(planner, planner.next(kNoLimit), visit);
}

}  // namespace riffle
