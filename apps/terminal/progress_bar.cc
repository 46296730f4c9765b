#include "apps/terminal/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "apps/terminal/quantities.h"
#include "formats/base/error.h"

namespace riffle::terminal {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

bool can_redraw() {
  const char* kind = std::getenv("TERM");
  return kind == nullptr || std::string_view(kind) != "dumb";
}

std::string describe(uint64_t done, uint64_t total, double seconds) {
  if (total == 0) return format_count(done);
  constexpr size_t kCells = 30;
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  std::string cells(static_cast<size_t>(share * kCells), '#');
  cells.resize(kCells, '.');
  std::string text = concat('[', cells, "] ", static_cast<int>(share * 100), '%');
  const double left = share > 0 ? seconds * (1 - share) / share : 0;
  if (seconds >= 1 && left >= 1) text += concat(", ", format_seconds(left), " left");
  return text;
}

}  // namespace

size_t terminal_columns(int descriptor) {
  if (isatty(descriptor) == 0) return 0;
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

ProgressBar::ProgressBar(std::string label, bool enabled, size_t relayed_columns)
    : label_(std::move(label)),
      relayed_columns_(relayed_columns),
      enabled_(enabled && columns() > 0 && can_redraw()) {}

size_t ProgressBar::columns() const {
  const size_t own = terminal_columns(STDERR_FILENO);
  return own > 0 ? own : relayed_columns_;
}

void ProgressBar::update(uint64_t done, uint64_t total) {
  if (!enabled_) return;
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(100);

  const double seconds = std::chrono::duration<double>(now - start_).count();
  const std::string line = concat(label_, ' ', describe(done, total, seconds));
  // A line that wraps could not be erased.
  const size_t room = columns() - 1;
  std::fputs((kEraseLine + line.substr(0, room)).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::set_label(std::string label) { label_ = std::move(label); }

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) std::fputs(kEraseLine, stderr);
}

int ProgressBar::callback(void* bar, uint64_t done, uint64_t total) {
  static_cast<ProgressBar*>(bar)->update(done, total);
  return 0;
}

}  // namespace riffle::terminal
