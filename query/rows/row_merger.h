// Keeps windows of sorted rows in a temporary file, and merges them.
//
// The file holds runs of pages. To merge some runs, the window is divided into slots of a page
// each. A free slot goes to the run whose latest key is the lowest, since that one will be needed
// first. No row still in the file can then come before that key, so all up to it are sorted and
// handed on, which leaves at most one page of each run. If the runs outnumber what the slots can
// serve, some are first merged into longer ones.
#pragma once

#include "formats/io/temporary_file.h"
#include "query/rows/row_window.h"

namespace riffle {

class RowMerger {
 public:
  // The references outlive it.
  RowMerger(Execution& execution, RowWindow& window);

  // How many sorted parts of a window's size are merged at once.
  static size_t most_inputs(const RowWindow& window);

  // Adds what the window has just sorted. Equal keys stay in the order in which they are added.
  void add(const RowBatch& sorted);
  // After the last add. Takes over the window, and is empty only at the end.
  RowBatch next();

 private:
  // Rows in a slot that have yet to be handed on.
  struct Held {
    size_t first;
    size_t count;
  };

  struct Input {
    Extent unread;
    Key latest = 0;
    std::vector<Held> held = {};
  };

  Extent write(const RowBatch& sorted);
  void read_page(Input& input);
  void merge_level();
  void start(std::span<const Extent> runs);
  void list_up_to(Input& input, std::optional<Key> last);
  RowBatch next_of_inputs();

  Execution& execution_;
  RowWindow& window_;
  std::vector<RowWindow::Array> arrays_;
  size_t page_rows_;
  size_t page_size_;
  size_t most_inputs_;
  TemporaryFile file_;
  std::vector<Extent> runs_;

  std::vector<Input> inputs_;
  std::vector<size_t> free_slots_;
  Buffer page_;
};

}  // namespace riffle
