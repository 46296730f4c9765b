#include "formats/import/discovery.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "formats/import/common/file_name.h"
#include "formats/import/listing.h"
#include "formats/import/recognition.h"

namespace riffle::importing {
namespace {

std::string_view describe(Format format) { return traits_of(format).description; }

void set_aside(InputFile& file, std::string_view reason) {
  file.objection = concat(file.path, " is ", describe(file.format), reason);
  file.format = Format::kUnknown;
}

// With --schema, files of unknown format are headerless records if they are named so. Of the known
// formats, only NumPy accepts a schema.
void mark_headerless(std::vector<InputFile>& files) {
  for (InputFile& file : files) {
    const bool is_rank_file = RankFileName::parse(file.path).has_value();
    if (file.format == Format::kUnknown) {
      if (is_rank_file || (file.named_by_user && file.content == Content::kOpaque)) {
        file.format = Format::kHeaderless;
      }
    } else if (file.format != Format::kNpy) {
      set_aside(file, ", which describes its own fields; leave out --schema");
      if (is_rank_file || file.named_by_user) fail(RIFFLE_INVALID_ARGUMENT, file.objection);
    }
  }
}

// Arrays that lie beside a simulation's output are most likely the results of analysing it.
void set_aside_stray_arrays(std::vector<InputFile>& files) {
  const auto is_other_input = [](const InputFile& file) {
    return file.format != Format::kUnknown && file.format != Format::kNpy;
  };
  if (std::ranges::none_of(files, is_other_input)) return;
  for (InputFile& file : files) {
    if (file.format == Format::kNpy && !file.named_by_user && !RankFileName::parse(file.path)) {
      set_aside(file, " among files of another format; to replay it, name it alone");
    }
  }
}

// An empty, mangled or unreadable file that is named like an input goes to that input's reader,
// which says what is wrong with it.
void adopt_damaged_siblings(std::vector<InputFile>& files) {
  std::map<std::string, Format> formats;
  for (const InputFile& file : files) {
    if (file.format == Format::kUnknown || file.format == Format::kHeaderless) continue;
    formats[NumberedName(file.path).pattern] = file.format;
  }
  for (InputFile& file : files) {
    if (file.format != Format::kUnknown) continue;
    const auto sibling = formats.find(NumberedName(file.path).pattern);
    if (sibling != formats.end()) file.format = sibling->second;
  }
}

// One message for each kind of objection to the files that may hold data but are not inputs.
std::vector<std::string> objections_by_kind(const std::vector<InputFile>& files) {
  std::map<std::string, std::vector<const InputFile*>> kinds;
  for (const InputFile& file : files) {
    const bool may_hold_data =
        file.content == Content::kSignature || (file.content == Content::kOpaque && file.size > 0);
    if (file.format != Format::kUnknown || file.objection.empty() || !may_hold_data) continue;
    std::string kind = file.objection;
    kind.erase(std::min(kind.find(file.path), kind.size()), file.path.size());
    kinds[kind].push_back(&file);
  }
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> messages;
  for (const auto& [kind, alike] : kinds) {
    std::string& message = messages.emplace_back(alike.front()->objection);
    for (size_t i = 1; i < std::min(alike.size(), kMostNamed); ++i) {
      message += concat(i == 1 ? "; the same goes for " : ", ", alike[i]->path);
    }
    if (alike.size() > kMostNamed) message += concat(" and ", alike.size() - kMostNamed, " more");
  }
  return messages;
}

// An openPMD series can change its backend, and with it the extension, from one step to the next.
void refuse_other_backends(const std::vector<InputFile>& files, const StepRange& wanted) {
  std::map<std::string, std::set<int64_t>> series;  // the steps that can be read, by pattern
  for (const InputFile& file : files) {
    const NumberedName name(without_extension(file.path));
    if (file.format == Format::kOpenPmd && !name.numbers.empty()) {
      series[name.pattern].insert(static_cast<int64_t>(name.numbers.back()));
    }
  }
  std::vector<InputFile> unread;
  for (const InputFile& file : files) {
    if (file.format != Format::kUnknown || file.content != Content::kSignature) continue;
    const NumberedName name(without_extension(file.path));
    const auto steps = series.find(name.pattern);
    if (steps == series.end()) continue;
    const auto step = static_cast<int64_t>(name.numbers.back());
    if (wanted.only_last ? step > *steps->second.rbegin()
                         : wanted.contains(step) && !steps->second.contains(step)) {
      unread.push_back(file);
    }
  }
  if (unread.empty()) return;
  fail(RIFFLE_DAMAGED, unread.size(),
       " step(s) of the series cannot be read: ", objections_by_kind(unread).front(),
       "; to go without them, choose other steps with --step");
}

[[noreturn]] void reject(const InputFile& file) {
  if (!file.objection.empty()) fail(RIFFLE_DAMAGED, file.objection);
  fail(RIFFLE_DAMAGED, file.path, " is not a ", kFormatsRead,
       " file; if it holds headerless records, describe them with --schema");
}

bool holds_input(const std::string& directory) {
  constexpr size_t kMostExamined = 8;
  try {
    const std::vector<InputFile> files = list_files({directory});
    return std::any_of(
        files.begin(), files.begin() + std::min(files.size(), kMostExamined),
        [](const InputFile& file) { return recognise(file).format != Format::kUnknown; });
  } catch (const Error&) {
    return false;
  }
}

// Codes write each diagnostic to a directory of its own, such as diags/diag1 or diags/hdf5.
std::string advice_on_subdirectories(const std::vector<std::string>& paths) {
  constexpr size_t kMostSearched = 64;
  std::vector<std::string> found = list_subdirectories(paths, kMostSearched);
  std::erase_if(found, [](const std::string& directory) { return !holds_input(directory); });
  return found.empty() ? "" : "name a subdirectory that has files to replay: " + join(found);
}

[[noreturn]] void reject_all(const std::vector<InputFile>& files,
                             const std::vector<std::string>& objections,
                             const InputOptions& options, const Team& team) {
  for (const InputFile& file : files) {
    if (RankFileName::parse(file.path) && file.content != Content::kSignature) reject(file);
  }
  std::string message =
      team.survey(1, [&](size_t) { return advice_on_subdirectories(options.paths); }).front();
  if (!message.empty()) message = concat("no input in ", join(options.paths), " itself; ", message);
  for (const std::string& objection : objections) {
    message += message.empty() ? objection : ". Also, " + objection;
  }
  if (!message.empty()) fail(objections.empty() ? RIFFLE_NOT_FOUND : RIFFLE_DAMAGED, message);
  if (options.schema) {
    fail(RIFFLE_NOT_FOUND, "no files named NAME.STEP.RANK in ", join(options.paths));
  }
  fail(RIFFLE_NOT_FOUND, "no ", kFormatsRead, " files in ", join(options.paths),
       "; name the directory that holds them (only subdirectories named T.STEP are searched)");
}

}  // namespace

std::vector<InputFile> discover(const InputOptions& options, const Team& team,
                                std::vector<std::string>& notes) {
  // One rank lists, which spares the file system and gives all ranks the same view of it.
  const auto listed = team.survey(1, [&](size_t) { return list_files(options.paths); }).front();
  auto files = team.survey(listed.size(), [&](size_t i) { return recognise(listed[i]); });
  if (options.schema) mark_headerless(files);
  set_aside_stray_arrays(files);
  adopt_damaged_siblings(files);
  refuse_other_backends(files, options.steps);

  std::vector<InputFile> inputs;
  for (const InputFile& file : files) {
    if (file.format == Format::kUnknown) {
      if (file.named_by_user) reject(file);
      continue;
    }
    if (!inputs.empty() && inputs.front().format != file.format) {
      fail(RIFFLE_INVALID_ARGUMENT, inputs.front().path, " is ", describe(inputs.front().format),
           " but ", file.path, " is ", describe(file.format), "; name the files of one format");
    }
    inputs.push_back(file);
  }
  const std::vector<std::string> objections = objections_by_kind(files);
  if (inputs.empty()) reject_all(files, objections, options, team);
  for (const std::string& objection : objections) notes.push_back("passed over: " + objection);
  return inputs;
}

}  // namespace riffle::importing
