#include "apps/riffle/console.h"

#include <algorithm>
#include <cstdio>

#include "formats/base/utf8.h"
#include "formats/export/output_stream.h"

namespace riffle::cli {

void print(std::string_view result) {
  auto out = exporting::OutputStream::standard_output();
  out.write(result);
  out.flush();
}

void print_and_fail(std::string_view result, const Error& failure) {
  try {
    print(result);
  } catch (const exporting::ClosedPipe&) {
    throw failure;
  }
  throw failure;
}

void tell(std::string_view message) noexcept {
  while (!message.empty()) {
    const std::string_view line = message.substr(0, message.find('\n'));
    std::fprintf(stderr, "riffle: %.*s\n", static_cast<int>(line.size()), line.data());
    message.remove_prefix(std::min(message.size(), line.size() + 1));
  }
}

std::string printable(std::string_view text) {
  const bool is_utf8 = is_plain_text(text);
  std::string safe(text);
  for (char& c : safe) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || (byte > '~' && !is_utf8)) c = byte == '\t' ? ' ' : '?';
  }
  return safe;
}

std::string listed(std::span<const std::string> words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    text += concat(i == 0 ? "" : i + 1 < words.size() ? ", " : " and ", words[i]);
  }
  return text;
}

void Aligner::make_room_for(const TextRow& row) {
  for (size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], characters_in(row[i]));
}

std::string Aligner::line(const TextRow& row) const {
  std::string text;
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string padding(widths_[i] - std::min(widths_[i], characters_in(row[i])), ' ');
    text += "  ";
    text += alignment_[i] == 'r' ? padding + row[i] : row[i] + padding;
  }
  text.resize(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

std::string aligned(const TextRows& rows, std::string_view alignment) {
  Aligner aligner(alignment);
  for (const TextRow& row : rows) aligner.make_room_for(row);
  std::string text;
  for (const TextRow& row : rows) text += aligner.line(row);
  return text;
}

}  // namespace riffle::cli
