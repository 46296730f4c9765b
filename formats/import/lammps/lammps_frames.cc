#include "formats/import/lammps/lammps_frames.h"

#include <algorithm>

#include "formats/base/words.h"
#include "formats/import/lammps/lammps_words.h"

namespace riffle::importing {
namespace {

// Takes in the items of one file, in order. What is wrong with an item damages only its own frame.
class FrameBuilder {
 public:
  FrameBuilder(LammpsDump& dump, const LammpsOutline& outline, bool partial_frame,
               std::vector<std::string>& notes)
      : dump_(dump), outline_(outline), partial_frame_(partial_frame), notes_(notes) {}

  void add(const LammpsItem& item) {
    item_ = &item;
    const bool is_last = item_ == &outline_.items.back();
    const std::vector<std::string> title = split_words(lower_case(item.title));
    const std::string kind = title.empty() ? "" : title.front();
    if (kind == "timestep" && has_timestep_) close_interrupted();
    has_timestep_ = has_timestep_ || kind == "timestep";
    follows_time_ = kind == "time";
    is_open_ = true;
    if (kind == row_kind_ && (!is_last || (frame_.count && has_all_rows()))) {
      attempt([&] { add_rows(item); });
      close();
    } else if (is_last && (item.rows == 0 || !outline_.unended_line.empty() || kind == "box" ||
                           kind == row_kind_)) {
      // It is cut off, so not even its numbers can be trusted.
      ends_inside_rows_ = kind == row_kind_ && frame_.count && frame_.step && item.rows > 0;
    } else {
      attempt([&] { add_header(kind, title); });
    }
  }

  void finish() {
    const uint64_t line = outline_.lines;
    std::string cut = outline_.failure;
    if (!cut.empty()) {
      ends_inside_rows_ = false;
    } else if (is_open_) {
      cut = concat(dump_.path, " is cut off at line ", line, ", inside ",
                   frame_.step ? concat("step ", *frame_.step) : "the header of a frame");
    } else if (outline_.ended_inside_gzip) {
      cut = concat(dump_.path, " is cut off: its gzip stream ends early, at line ", line);
    } else if (dump_.frames.empty()) {
      cut = concat(dump_.path, line == 0 ? " is empty" : " has no ITEM: TIMESTEP");
    } else {
      return;
    }
    attempt([&] {
      if (!ends_inside_rows_) fail(RIFFLE_DAMAGED, cut);
      add_cut_rows(cut);
    });
    close();
  }

 private:
  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (frame_.damage.empty()) frame_.damage = error.what();
    }
  }

  void close() {
    frame_.path = dump_.path;
    dump_.frames.push_back(std::exchange(frame_, {}));
    is_open_ = has_timestep_ = false;
  }

  // The next frame starts inside this one's header. ITEM: TIME precedes ITEM: TIMESTEP, so a time
  // that was just read belongs to the next frame.
  void close_interrupted() {
    const std::optional<double> next_time = follows_time_ ? frame_.time : std::nullopt;
    if (frame_.step) {
      attempt([&] { reject(concat("step ", *frame_.step, " ends before its ITEM: ATOMS")); });
      close();
    } else {
      note_empty_header();
      frame_ = {};
    }
    frame_.time = next_time;
  }

  void note_empty_header() {
    notes_.push_back(concat(dump_.path, ": passed over the start of a frame that is cut off near ",
                            "line ", item_->line));
  }

  void add_header(const std::string& kind, const std::vector<std::string>& title) {
    if (kind == "timestep") {
      add_timestep();
    } else if ((kind == "time" || kind == "units") && item_->rows == 0) {
      note_empty_header();
    } else if (kind == "time") {
      frame_.time = require(parse_number<double>(only_word()), "a time");
    } else if (kind == "units") {
      dump_.units = only_word();
    } else if (kind == "number" && title.size() == 3) {
      row_kind_ = title.back();  // "atoms", or the label of a `dump local`
      frame_.count = require(parse_number<uint64_t>(only_word()), "a count");
    } else if (kind == "box") {
      add_box(title);
    }
  }

  // SPPARKS writes the time beside the step. Only blanks may part them, or "1,000" would be step 1.
  void add_timestep() {
    const auto words = split_at_blanks(item_->rows == 1 ? item_->first_rows[0] : "");
    const auto time = words.size() == 2 ? parse_number<double>(words[1]) : std::nullopt;
    frame_.step = require(parse_integer(time ? words[0] : only_word()), "a step number");
    if (time) frame_.time = time;
  }

  [[noreturn]] void reject(const std::string& problem) const {
    fail(RIFFLE_DAMAGED, dump_.path, ", line ", item_->line, ": ", problem);
  }

  template <typename T>
  T require(const std::optional<T>& value, const char* what) const {
    if (!value) reject(concat(in_quotes(item_->first_rows[0]), " after this line is not ", what));
    return *value;
  }

  std::string only_word() const {
    const auto words = split_words(item_->rows == 1 ? item_->first_rows[0] : "");
    if (words.size() != 1)
      reject(in_quotes("ITEM:" + item_->title) + " must be followed by one value");
    return words.front();
  }

  // The second word is "bounds". Then come "xy xz yz" or "abc origin" if the box is triclinic, and
  // the boundary conditions.
  void add_box(const std::vector<std::string>& title) {
    const auto has = [&](const char* word) { return std::ranges::count(title, word) > 0; };
    const size_t width = has("abc") ? 4 : has("xy") ? 3 : 2;
    const size_t front_width = std::max<size_t>(2, width - 1);
    std::vector<double> front, back;
    for (const std::string& row : item_->first_rows) {
      const std::vector<std::string> words = split_words(row);
      for (size_t i = 0; i < words.size() && words.size() == width; ++i) {
        const auto number = parse_number<double>(words[i]);
        if (number) (i < front_width ? front : back).push_back(*number);
      }
    }
    if (item_->rows != 3 || front.size() + back.size() != 3 * width) {
      reject(concat("this box must be followed by 3 lines of ", width, " numbers"));
    }
    frame_.box = {number_attribute(width == 4 ? "box_vectors" : "box_bounds", front)};
    if (width > 2)
      frame_.box.push_back(number_attribute(width == 4 ? "box_origin" : "box_tilt", back));

    const auto is_condition = [](const std::string& word) {
      return word.size() == 2 && word.find_first_not_of("pfsm") == std::string::npos;
    };
    std::string boundary;
    for (const std::string& word : title) {
      if (is_condition(word)) boundary += boundary.empty() ? word : " " + word;
    }
    if (!boundary.empty()) frame_.box.push_back(text_attribute("boundary", boundary));
  }

  // Whether the file's last item is whole. A last line without a line feed is taken to be whole if
  // nothing shows otherwise.
  bool has_all_rows() const {
    if (item_->rows != *frame_.count) return item_->rows > *frame_.count;
    if (outline_.unended_line.empty()) return true;
    if (outline_.ended_inside_gzip) return false;
    const size_t columns = column_names().size();
    if (item_->rows == 0) return columns > 0;
    const std::vector<std::string> values = split_row(outline_.unended_line);
    if (values.size() != columns) return values.size() > columns;
    return is_label(values.back()) ? ends_with_label(*item_)
                                   : parse_number<double>(values.back()).has_value();
  }

  static bool ends_with_label(const LammpsItem& item) {
    return is_label(split_row(item.first_rows.front()).back());
  }

  void add_cut_rows(const std::string& cut) {
    LammpsItem whole_rows = *item_;
    if (!outline_.unended_line.empty()) {
      --whole_rows.rows;
      whole_rows.bytes.end = outline_.unended_offset;
      whole_rows.first_rows.resize(std::min(whole_rows.first_rows.size(), whole_rows.rows));
    }
    accept_fewer_rows(whole_rows.rows, concat(cut, ", which has ", whole_rows.rows, " of its ",
                                              *frame_.count, " rows"));
    add_rows(whole_rows);
  }

  void accept_fewer_rows(uint64_t rows, const std::string& problem) {
    if (!partial_frame_) fail(RIFFLE_DAMAGED, problem, kPartialFrameAdvice);
    notes_.push_back(problem);
    frame_.count = rows;
  }

  // A name from `dump_modify colname` can hold punctuation. A row's number of values shows that.
  std::vector<std::string> column_names() const {
    std::vector<std::string> names = split_words(item_->title);
    if (item_->rows > 0) {
      const std::string& row = item_->first_rows.front();
      const std::vector<std::string> values = split_row(row), whole = split_at_blanks(item_->title);
      if (names.size() > whole.size() && whole.size() == values.size() + 1) names = whole;
    }
    names.erase(names.begin());
    return names;
  }

  void add_rows(const LammpsItem& rows) {
    if (!frame_.step) reject("ITEM: TIMESTEP must come before the atoms");
    if (!frame_.count) reject("ITEM: NUMBER OF ATOMS must come before the atoms");
    if (rows.rows != *frame_.count) {
      const std::string problem = concat("step ", *frame_.step, " should have ", *frame_.count,
                                         " rows after this line, but has ", rows.rows);
      if (rows.rows > *frame_.count) reject(problem);
      accept_fewer_rows(rows.rows, concat(dump_.path, ", line ", rows.line, ": ", problem));
    }
    std::vector<std::string> names = column_names();
    if (names.empty() || names.size() > RIFFLE_MAX_FIELDS) {
      reject(concat("this line must name the columns, of which there may be ", RIFFLE_MAX_FIELDS,
                    ", as in 'ITEM: ATOMS id type x y z'"));
    }
    for (std::string& name : names) {
      while (std::ranges::count(frame_.columns, name) > 0) name += '_';
      frame_.columns.push_back(std::move(name));
    }
    frame_.rows = rows;
  }

  LammpsDump& dump_;
  const LammpsOutline& outline_;
  bool partial_frame_;
  std::vector<std::string>& notes_;
  const LammpsItem* item_ = nullptr;
  LammpsFrame frame_;
  bool is_open_ = false;
  bool has_timestep_ = false;
  bool follows_time_ = false;
  bool ends_inside_rows_ = false;
  std::string row_kind_ = "atoms";
};

}  // namespace

std::string LammpsFrame::where() const {
  return concat("step ", step.value_or(0), " (", path, ", line ", rows.line, ")");
}

std::string LammpsFrame::id_in(std::string_view row) const {
  const size_t place = std::ranges::find(columns, "id", lower_case) - columns.begin();
  const std::vector<std::string> values = split_row(row);
  return place < std::min(values.size(), columns.size()) ? values[place] : "";
}

LammpsDump::LammpsDump(std::string dump_path, const LammpsOutline& outline, bool partial_frame,
                       std::vector<std::string>& notes)
    : path(std::move(dump_path)) {
  FrameBuilder builder(*this, outline, partial_frame, notes);
  for (size_t i = 1; i < outline.items.size(); ++i) builder.add(outline.items[i]);
  builder.finish();

  if (!first_step()) return;
  if (const LammpsItem& preamble = outline.items.front(); preamble.rows > 0) {
    notes.push_back(
        concat(path, ": passed over ", preamble.rows, " line(s) before the first ITEM:"));
  }
  const bool reads_last_line = frames.back().rows.bytes.end > outline.unended_offset;
  if (reads_last_line && !outline.unended_line.empty() &&
      !is_separator(outline.unended_line.back())) {
    notes.push_back(concat(path, ", line ", outline.lines, " has no line ending; if the file was ",
                           "cut off there, its last value is short"));
  }
}

std::optional<int64_t> LammpsDump::first_step() const {
  for (const LammpsFrame& frame : frames) {
    if (frame.step) return frame.step;
  }
  return std::nullopt;
}

}  // namespace riffle::importing
