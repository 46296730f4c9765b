#include "query/rows/row_merger.h"

#include <queue>

#include "formats/base/checksum.h"

namespace riffle {
namespace {

// Smaller reads would cost more than a further level does.
constexpr size_t kLeastPageSize = 16 * kKiB;
constexpr size_t kLeastSlots = 8;
constexpr size_t kUsualSlots = 512;

// Each array has its place in the page after this, whether or not the page is full.
struct PageHeader {
  uint64_t hash;  // of all that follows it
  uint64_t rows;
};

size_t size_of_row(std::span<const RowWindow::Array> arrays) {
  size_t size = 0;
  for (const RowWindow::Array& array : arrays) size += array.size;
  return size;
}

size_t rows_in_page(size_t capacity, size_t row_size) {
  const size_t slots = std::clamp(capacity * row_size / kLeastPageSize, kLeastSlots, kUsualSlots);
  return std::clamp<size_t>(capacity / slots, 1, (kReadSize - sizeof(PageHeader)) / row_size);
}

}  // namespace

RowMerger::RowMerger(Execution& execution, RowWindow& window)
    : execution_(execution),
      window_(window),
      arrays_(window.arrays()),
      page_rows_(rows_in_page(window.capacity(), size_of_row(arrays_))),
      page_size_(sizeof(PageHeader) + page_rows_ * size_of_row(arrays_)),
      most_inputs_(most_inputs(window)) {}

size_t RowMerger::most_inputs(const RowWindow& window) {
  return window.capacity() / rows_in_page(window.capacity(), size_of_row(window.arrays())) * 3 / 4;
}

Extent RowMerger::write(const RowBatch& sorted) {
  const size_t pages = divide_up(sorted.size(), page_rows_);
  const Extent extent{file_.extend(pages * page_size_), pages * page_size_};
  const size_t at_once = kReadSize / page_size_;
  execution_.dataset().for_each_task(divide_up(pages, at_once), [&](size_t task, size_t) {
    const BufferPool::Loan buffer(execution_.dataset().buffers(), kReadSize);
    const size_t count = std::min(at_once, pages - task * at_once);
    for (size_t i = 0; i < count; ++i) {
      const MutableBytes page = buffer.bytes().subspan(i * page_size_, page_size_);
      const size_t first = (task * at_once + i) * page_rows_;
      const size_t rows = std::min(page_rows_, sorted.size() - first);
      if (rows < page_rows_) std::ranges::fill(page, 0);
      uint8_t* out = &page[sizeof(PageHeader)];
      for (const auto& [values, size] : arrays_) {
        StridedValues::column(values, size).gather(sorted.order + first, rows, out, size);
        out += page_rows_ * size;
      }
      store(page.data(), PageHeader{0, rows});
      store(page.data(), hash_bytes(page.subspan(sizeof(uint64_t))));
    }
    file_.write(extent.offset + task * at_once * page_size_,
                buffer.bytes().first(count * page_size_));
  });
  execution_.temporary_bytes += extent.size;
  return extent;
}

void RowMerger::add(const RowBatch& sorted) {
  if (sorted.size() > 0) runs_.push_back(write(sorted));
}

void RowMerger::read_page(Input& input) {
  page_.resize(page_size_);
  file_.read(input.unread.offset, page_);
  execution_.io().count_read(page_size_);
  const auto header = load<PageHeader>(page_.data());
  if (header.hash != hash_bytes(Bytes(page_).subspan(sizeof(uint64_t)))) {
    fail(RIFFLE_IO_ERROR,
         "a temporary file does not read back as it was written; set TMPDIR to another directory");
  }
  input.unread = {input.unread.offset + page_size_, input.unread.size - page_size_};

  const size_t first = free_slots_.back() * page_rows_;
  free_slots_.pop_back();
  const uint8_t* in = &page_[sizeof(PageHeader)];
  for (const auto& [values, size] : arrays_) {
    std::memcpy(values + first * size, in, header.rows * size);
    in += page_rows_ * size;
  }
  input.held.push_back({first, header.rows});
  input.latest = window_.sort_key(first + header.rows - 1);
}

void RowMerger::start(std::span<const Extent> runs) {
  inputs_.clear();
  for (const Extent run : runs) inputs_.push_back({run});
  free_slots_.resize(window_.capacity() / page_rows_);
  std::iota(free_slots_.rbegin(), free_slots_.rend(), 0);
}

// Lists the input's rows whose keys are at most `last`.
void RowMerger::list_up_to(Input& input, std::optional<Key> last) {
  if (!last) return;
  size_t emptied = 0;
  for (Held& rows : input.held) {
    size_t count = 0;
    for (size_t end = rows.count; count < end;) {
      const size_t middle = count + (end - count) / 2;
      window_.sort_key(rows.first + middle) <= * last ? count = middle + 1 : end = middle;
    }
    window_.list(rows.first, count);
    if (count < rows.count) {
      rows = {rows.first + count, rows.count - count};
      break;
    }
    free_slots_.push_back(rows.first / page_rows_);
    ++emptied;
  }
  input.held.erase(input.held.begin(), input.held.begin() + static_cast<ptrdiff_t>(emptied));
}

RowBatch RowMerger::next_of_inputs() {
  // A key and an input: equal keys come in the order of the inputs.
  using Place = std::pair<Key, size_t>;
  for (;;) {
    std::priority_queue<Place, std::vector<Place>, std::greater<>> waiting;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i].unread.size > 0) waiting.emplace(inputs_[i].latest, i);
    }
    while (!waiting.empty() && !free_slots_.empty()) {
      const size_t i = waiting.top().second;
      waiting.pop();
      read_page(inputs_[i]);
      if (inputs_[i].unread.size > 0) waiting.emplace(inputs_[i].latest, i);
    }
    const auto [key, input] = waiting.empty() ? Place(~Key{0}, inputs_.size()) : waiting.top();
    const std::optional<Key> before = key > 0 ? std::optional(key - 1) : std::nullopt;
    for (size_t i = 0; i < inputs_.size(); ++i) list_up_to(inputs_[i], i <= input ? key : before);
    const RowBatch rows = window_.sort();
    if (rows.size() > 0 || waiting.empty()) return rows;
  }
}

// Merges neighbours, but no more of them than it takes to leave few enough.
void RowMerger::merge_level() {
  std::vector<Extent> longer;
  std::span<const Extent> rest = runs_;
  while (rest.size() > 1 && longer.size() + rest.size() > most_inputs_) {
    const size_t surplus = longer.size() + rest.size() - most_inputs_;
    const std::span<const Extent> some =
        rest.first(std::min({most_inputs_, surplus + 1, rest.size()}));
    start(some);
    Extent merged{file_.extend(0), 0};
    for (RowBatch rows; (rows = next_of_inputs()).size() > 0;) merged.size += write(rows).size;
    for (const Extent run : some) file_.discard(run.offset, run.size);
    longer.push_back(merged);
    rest = rest.subspan(some.size());
  }
  longer.insert(longer.end(), rest.begin(), rest.end());
  runs_ = std::move(longer);
}

RowBatch RowMerger::next() {
  while (runs_.size() > most_inputs_) merge_level();
  if (!runs_.empty()) start(std::exchange(runs_, {}));
  return next_of_inputs();
}

}  // namespace riffle
