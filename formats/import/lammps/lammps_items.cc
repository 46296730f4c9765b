#include "formats/import/lammps/lammps_items.h"

#include <algorithm>

#include "formats/base/words.h"
#include "formats/import/lammps/lammps_words.h"
#include "formats/import/lammps/line_reader.h"

namespace riffle::importing {
namespace {

constexpr std::string_view kItemMark = "item:";
constexpr uint64_t kRecognisedWithin = 8192;  // bytes from the start of the text
constexpr uint64_t kSmallestPiece = 256;
constexpr uint64_t kPiecesPerRank = 8;

bool is_title(std::string_view line) {
  return (line.front() == 'I' || line.front() == 'i') &&
         lower_case(line.substr(0, kItemMark.size())) == kItemMark;
}

// "ITE" at the very end of a file is a frame that was cut off, not a row of the one before.
bool is_cut_title(std::string_view line) { return std::string_view("ITEM:").starts_with(line); }

// Most rows hold only numbers, and need not be looked into. The loop has no branch, so that it is
// vectorised.
bool has_letters(std::string_view row) {
  unsigned char found = 0;
  for (const unsigned char c : row)
    found |= static_cast<unsigned char>(c >= 'A' && (c | 32) != 'e');
  return found != 0;
}

// Where a job was killed inside a line, the first line that its restart appends follows at once.
// The piece before it cannot be trusted, so it is not a row.
void drop_interrupted_line(std::string_view& line) {
  if (line.find(':') == std::string_view::npos) return;
  for (const std::string_view title : {"ITEM: TIME", "ITEM: UNITS"}) {
    if (const size_t at = line.rfind(title); at != std::string_view::npos) line.remove_prefix(at);
  }
}

uint64_t longest_label(std::string_view row) {
  const auto take = has_punctuated_labels(row) ? take_up_to_blank : take_word;
  uint64_t longest = 0;
  for (auto word = take(row); !word.empty(); word = take(row)) {
    if (word.size() > longest && !is_number(word)) longest = word.size();
  }
  return longest;
}

void add_row(LammpsItem& item, std::string_view row, uint64_t end) {
  if (has_letters(row)) item.longest_label = std::max(item.longest_label, longest_label(row));
  if (item.rows++ < LammpsItem::kRowsKept) item.first_rows.emplace_back(row);
  item.bytes.end = end;
}

void add_lines(LammpsOutline& outline, LineReader& reader) {
  std::string_view line;
  for (uint64_t start = reader.offset(); reader.next(line); start = reader.offset()) {
    ++outline.lines;
    outline.unended_offset = start;
    if (!has_content(line)) continue;
    drop_interrupted_line(line);
    if (reader.ended_inside_line() && !line.ends_with('\r')) outline.unended_line = line;
    if (is_title(line) || (reader.ended_inside_line() && is_cut_title(line))) {
      LammpsItem& item = outline.items.emplace_back();
      item.title = line.substr(std::min(line.size(), kItemMark.size()));
      item.line = outline.lines;
      item.bytes = {reader.offset(), reader.offset()};
    } else {
      add_row(outline.items.back(), line, reader.offset());
    }
  }
  outline.ended_inside_gzip = reader.ended_inside_gzip();
}

LammpsOutline outline_piece(const InputFile& file, Interval bytes) {
  LammpsOutline outline;
  try {
    if (file.content == Content::kSignature && !file.objection.empty()) {
      fail(RIFFLE_DAMAGED, file.objection);
    }
    LineReader reader(file.path);
    reader.seek(bytes.begin, bytes.end);
    add_lines(outline, reader);
  } catch (const Error& error) {
    // Gzip's checksum does not tell where the damage starts.
    if (file.gzip) outline = {};
    outline.failure = error.what();
  }
  return outline;
}

void append_piece(LammpsOutline& whole, LammpsOutline piece) {
  if (!whole.failure.empty()) return;
  whole.failure = std::move(piece.failure);
  LammpsItem& open = whole.items.back();
  LammpsItem& rest = piece.items.front();
  if (rest.rows > 0) open.bytes.end = rest.bytes.end;
  open.rows += rest.rows;
  open.longest_label = std::max(open.longest_label, rest.longest_label);
  for (std::string& row : rest.first_rows) {
    if (open.first_rows.size() < LammpsItem::kRowsKept) open.first_rows.push_back(std::move(row));
  }
  for (size_t i = 1; i < piece.items.size(); ++i) {
    whole.items.emplace_back(std::move(piece.items[i])).line += whole.lines;
  }
  whole.lines += piece.lines;
  if (piece.lines > 0) {
    whole.unended_line = std::move(piece.unended_line);
    whole.unended_offset = piece.unended_offset;
  }
  whole.ended_inside_gzip = piece.ended_inside_gzip;
}

}  // namespace

bool is_lammps_dump(const std::string& path) {
  LineReader reader(path);
  reader.seek(0, kRecognisedWithin);
  try {
    for (std::string_view line; reader.next(line);) {
      drop_interrupted_line(line);
      if (!has_content(line) || !is_title(line)) continue;
      line.remove_prefix(kItemMark.size());
      if (lower_case(take_word(line)) == "timestep") return true;
    }
  } catch (const Error&) {
    // A binary file is simply not a dump, but damaged gzip is worth a message.
    if (reader.is_gzip()) throw;
  }
  return false;
}

std::vector<LammpsOutline> outline_dumps(const std::vector<InputFile>& files, const Team& team) {
  uint64_t total = 0;
  for (const InputFile& file : files) total += file.size;
  const uint64_t piece_size = std::max(kSmallestPiece, total / team.share().ranks / kPiecesPerRank);

  // Pieces stop at the size that was listed, so all ranks see one length of a growing file.
  std::vector<std::pair<size_t, Interval>> pieces;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].gzip || files[i].size == 0) {
      pieces.emplace_back(i, Interval{0, UINT64_MAX});
      continue;
    }
    for (uint64_t at = 0; at < files[i].size; at += piece_size) {
      pieces.emplace_back(i, Interval{at, std::min(at + piece_size, files[i].size)});
    }
  }
  auto found = team.survey(pieces.size(), [&](size_t i) {
    return outline_piece(files[pieces[i].first], pieces[i].second);
  });
  std::vector<LammpsOutline> outlines(files.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    append_piece(outlines[pieces[i].first], std::move(found[i]));
  }
  return outlines;
}

}  // namespace riffle::importing
