// `riffle info`: what a dataset holds.
#include <algorithm>
#include <map>
#include <numeric>

#include "apps/handles/handles.h"
#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/json_output.h"
#include "apps/terminal/quantities.h"

namespace riffle::cli {
namespace {

using terminal::counted;
using terminal::format_bytes;
using terminal::format_count;

// The start of a value, on one line.
std::string summary_of(const api::Value& value) {
  if (value.type == RIFFLE_TEXT) {
    const std::string_view text(static_cast<const char*>(value.data), value.count);
    size_t end = std::min({text.find_first_of("\r\n"), text.size(), size_t{60}});
    while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;
    const std::string start = printable(text.substr(0, end));
    return end == text.size() ? start : concat(start, "... (", format_bytes(text.size()), ')');
  }
  constexpr size_t kMostShown = 6;
  std::string text;
  for (size_t i = 0; i < std::min(value.count, kMostShown); ++i) {
    visit_numeric(value.type, [&]<typename T>(T) {
      text += concat(i > 0 ? ", " : "", static_cast<const T*>(value.data)[i]);
    });
  }
  return value.count > kMostShown ? concat(text, "... (", counted(value.count, "number"), ')')
                                  : text;
}

// How the steps that could be read store their fields.
class Storage {
 public:
  explicit Storage(size_t fields) : bytes_(fields) {}

  void add(const api::Values& step) {
    ++steps_;
    for (const char* option : {"layout", "index", "weight", "precision"}) {
      if (!step.has(option)) continue;
      settings_[concat(option, '=', printable(step.text(option)))].push_back(
          step.numbers<int64_t>("step").front());
    }
    if (!step.has("field_bytes")) return;
    const std::vector<uint64_t> bytes = step.numbers<uint64_t>("field_bytes");
    for (size_t i = 0; i < std::min(bytes.size(), bytes_.size()); ++i) bytes_[i] += bytes[i];
    records_ += step.u64("records");
  }

  // Empty if no step says.
  TextRow cells_of(size_t field) const {
    if (records_ == 0) return {"", ""};
    const double each = static_cast<double>(bytes_[field]) / static_cast<double>(records_);
    return {format_bytes(bytes_[field]), terminal::format_fixed(each, 2) + " B a record"};
  }

  std::string describe() const {
    TextRows rows;
    for (const auto& [setting, steps] : settings_) {
      const std::string which = steps.size() == 1
                                    ? concat(" (step ", steps.front(), ')')
                                    : concat(" (", counted(steps.size(), "step"), " from ",
                                             steps.front(), " to ", steps.back(), ')');
      rows.push_back({setting + (steps.size() == steps_ ? "" : which)});
    }
    return rows.empty() ? "" : "\nStorage\n" + aligned(rows, "l");
  }

 private:
  size_t steps_ = 0;
  std::map<std::string, std::vector<int64_t>> settings_;  // and the steps that have each
  std::vector<uint64_t> bytes_;
  uint64_t records_ = 0;  // that those hold
};

std::string describe_fields(const api::Dataset& dataset, const api::Values& info,
                            const Storage& storage) {
  TextRows rows;
  for (const auto& [name, type, unit] : dataset.fields()) {
    std::string roles = name == info.text("key") ? "[key] " : "";
    if (info.has("id") && name == info.text("id")) roles += "[id]";
    const TextRow stored = storage.cells_of(rows.size());
    rows.push_back(
        {printable(name), type_name(type), printable(unit), roles, stored[0], stored[1]});
  }
  return "\nFields\n" + aligned(rows, "llllrr");
}

std::string describe_attributes(const api::Values& attributes) {
  TextRows rows;
  for (const std::string& name : attributes.names()) {
    rows.push_back({printable(name), summary_of(attributes.value(name.c_str()))});
  }
  return rows.empty() ? "" : "\nAttributes\n" + aligned(rows, "ll");
}

// The fullest owner's records over the mean.
std::string balance_of(const api::Values& step) {
  const std::vector<double> loads = step.numbers<double>("owner_records");
  const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
  if (total == 0) return "-";
  return terminal::format_fixed(std::ranges::max(loads) * static_cast<double>(loads.size()) / total,
                                3);
}

std::vector<std::string> describe_step(const api::Values& step) {
  const auto shown = [&step](const char* name) {
    return step.has(name) ? summary_of(step.value(name)) : "-";
  };
  return {shown("step"),
          terminal::format_significant(step.f64("time"), 7),
          format_count(step.u64("records")),
          shown("key_min"),
          shown("key_max"),
          shown("ranks"),
          shown("placement"),
          balance_of(step),
          format_bytes(step.u64("stored_bytes"))};
}

std::string info_text(const std::string& path, const api::Dataset& dataset, std::string& problems) {
  const api::Values info = dataset.info();
  const std::vector<int64_t> steps = info.numbers<int64_t>("steps");
  const std::vector<uint64_t> records = info.numbers<uint64_t>("records");
  uint64_t bytes = 0;
  Storage storage(dataset.fields().size());
  TextRows rows = {
      {"step", "time", "records", "key min", "key max", "ranks", "placement", "balance", "stored"}};
  for (size_t i = 0; i < steps.size(); ++i) {
    try {
      const api::Values step = dataset.step_info(steps[i]);
      rows.push_back(describe_step(step));
      storage.add(step);
      bytes += step.u64("stored_bytes");
    } catch (const Error& error) {
      problems += concat(error.what(), '\n');
      rows.push_back({concat(steps[i]), "", format_count(records[i]), "unreadable"});
    }
  }
  return concat(path, ": ", counted(steps.size(), "step"), ", ",
                counted(std::accumulate(records.begin(), records.end(), uint64_t{0}), "record"),
                ", ", format_bytes(bytes), ", format version ", info.u64("format_version"), '\n',
                describe_fields(dataset, info, storage), storage.describe(),
                describe_attributes(dataset.attributes()),
                steps.empty() ? "" : "\nSteps\n" + aligned(rows, "rrrrrrlrr"));
}

}  // namespace

void run_info(const InfoArguments& arguments) {
  const api::Dataset dataset(arguments.dataset);
  std::string problems;
  const std::string text = arguments.json ? info_json(dataset, problems)
                                          : info_text(arguments.dataset, dataset, problems);
  if (!problems.empty()) print_and_fail(text, Error(RIFFLE_DAMAGED, problems));
  print(text);
}

}  // namespace riffle::cli
