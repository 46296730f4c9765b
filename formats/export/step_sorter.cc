#include "formats/export/step_sorter.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>
#include <utility>

#include "formats/base/strided.h"
#include "formats/export/output_stream.h"
#include "formats/export/staged_file.h"
#include "formats/schema/field_type.h"

namespace riffle::exporting {
namespace {

constexpr size_t kMostSortedBytes = size_t{16} << 20;

// Some rows of one step in the hidden file: the Segment before them, and then their columns. The
// chain keeps the memory for a step fixed, however many segments it has.
struct Segment {
  uint64_t offset = 0;
  uint64_t rows = 0;  // 0 ends the chain
};

class StepSorter : public TableWriter {
 public:
  StepSorter(std::unique_ptr<TableWriter> table, const std::vector<Column>& columns,
             std::string path)
      : table_(std::move(table)),
        path_(std::move(path)),
        step_column_(find_column(columns, "step")),
        held_(columns.size()) {
    size_t row_bytes = sizeof(uint32_t);
    for (const Column& column : columns) row_bytes += sizes_.emplace_back(type_size(column.type));
    most_rows_ = std::max<size_t>(kMostSortedBytes / row_bytes, 1);
  }

  void write(std::span<const void* const> arrays, size_t rows) override {
    const auto* numbers = static_cast<const int64_t*>(arrays[step_column_]);
    auto step = steps_.end();
    for (size_t first = 0, count = 0; first < rows; first += count) {
      if (held_rows_ == most_rows_) spill();
      count = std::min(rows - first, most_rows_ - held_rows_);
      for (size_t i = 0; i < sizes_.size(); ++i) {
        held_[i].reserve(most_rows_ * sizes_[i]);
        held_[i].append(static_cast<const char*>(arrays[i]) + first * sizes_[i], count * sizes_[i]);
      }
      // A trajectory's next row is mostly of the next step, so the hint spares the search.
      for (const int64_t number : std::span(numbers + first, count)) {
        if (step != steps_.end()) ++step;
        if (step == steps_.end() || step->first != number) step = steps_.try_emplace(number).first;
        step->second.held.push_back(static_cast<uint32_t>(held_rows_++));
      }
    }
  }

  void finish() override {
    for (const auto& [number, step] : steps_) {
      std::vector<Segment> chain{step.last};
      while (chain.back().rows > 0) {
        Segment earlier;
        read(chain.back().offset, &earlier, sizeof earlier);
        chain.push_back(earlier);
      }
      for (chain.pop_back(); !chain.empty(); chain.pop_back()) {
        lay_out(chain.back().rows);
        read(chain.back().offset + sizeof(Segment), block_.data(), block_bytes());
        pass_on(chain.back().rows);
      }
      gather(step.held);
      pass_on(step.held.size());
    }
    file_.reset();
    table_->finish();
  }

 private:
  struct Step {
    Segment last;
    std::vector<uint32_t> held;  // positions in held_
  };

  size_t block_bytes() const { return block_.size() * sizeof(uint64_t); }

  // Makes block_ hold an aligned array for each column.
  void lay_out(size_t rows) {
    starts_.clear();
    size_t words = 0;
    for (const size_t size : sizes_) {
      starts_.push_back(words);
      words += (rows * size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    }
    block_.resize(words);
  }

  void gather(const std::vector<uint32_t>& rows) {
    lay_out(rows.size());
    for (size_t i = 0; i < sizes_.size() && !rows.empty(); ++i) {
      StridedValues::column(bytes_of(held_[i]).data(), sizes_[i])
          .gather(rows.data(), rows.size(), reinterpret_cast<uint8_t*>(&block_[starts_[i]]),
                  sizes_[i]);
    }
  }

  void pass_on(size_t rows) {
    std::vector<const void*> arrays;
    arrays.reserve(starts_.size());
    for (const size_t start : starts_) arrays.push_back(block_.data() + start);
    table_->write(arrays, rows);
  }

  void spill() {
    if (!file_) file_.emplace(path_);
    OutputStream stream(file_->descriptor(), path_);
    for (auto& [number, step] : steps_) {
      if (step.held.empty()) continue;
      gather(step.held);
      stream.write({reinterpret_cast<const char*>(&step.last), sizeof(Segment)});
      stream.write({reinterpret_cast<const char*>(block_.data()), block_bytes()});
      step = {{file_bytes_, step.held.size()}, {}};
      file_bytes_ += sizeof(Segment) + block_bytes();
    }
    stream.flush();
    for (std::string& column : held_) column.clear();
    held_rows_ = 0;
  }

  void read(uint64_t offset, void* into, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t got = pread(file_->descriptor(), static_cast<char*>(into) + done, size - done,
                                static_cast<off_t>(offset + done));
      if (got < 0 && errno == EINTR) continue;
      if (got <= 0) fail_with_errno(got < 0 ? errno : EIO, "read", file_->staging_path());
      done += static_cast<size_t>(got);
    }
  }

  std::unique_ptr<TableWriter> table_;
  std::string path_;
  size_t step_column_;
  std::vector<size_t> sizes_;      // of a value, by column
  std::vector<std::string> held_;  // by column
  size_t held_rows_ = 0;
  size_t most_rows_ = 0;
  std::map<int64_t, Step> steps_;
  std::vector<uint64_t> block_;
  std::vector<size_t> starts_;      // in block_, by column
  std::optional<StagedFile> file_;  // never committed
  uint64_t file_bytes_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> sort_by_step(std::unique_ptr<TableWriter> table,
                                          const std::vector<Column>& columns,
                                          const std::string& path) {
  return std::make_unique<StepSorter>(std::move(table), columns, path);
}

}  // namespace riffle::exporting
