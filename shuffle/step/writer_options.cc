#include "shuffle/step/writer_options.h"

#include <cstdlib>

#include "formats/base/words.h"
#include "formats/schema/bounds.h"

namespace riffle {
namespace {

// Compares as keys, since an ordered comparison with a NaN would trip a host's floating-point
// traps.
std::optional<double> number_within(std::string_view text, double least, double most) {
  const auto number = parse_number<double>(text);
  const bool within = number && KeyRange{key_of(least), key_of(most)}.contains(key_of(*number));
  return within ? number : std::nullopt;
}

void parse_hot(const Options& options, WriterOptions& parsed) {
  const std::string hot = lower_case(options.text("hot").value_or("top:1%"));
  if (hot.starts_with("top")) {
    const size_t colon = hot.find(':');
    const auto percent = colon != std::string::npos && hot.ends_with('%')
                             ? number_within(hot.substr(colon + 1, hot.size() - colon - 2), 0, 100)
                             : std::nullopt;
    if (!percent) options.reject("hot", "write top:N% with N from 0 to 100, or LO:HI");
    parsed.hot_share = *percent / 100;
    return;
  }
  try {
    parsed.hot_range = parse_key_range(parsed.schema.key_field().type, hot);
  } catch (const Error& error) {
    options.reject("hot", concat("write top:N% or LO:HI (", error.what(), ")"));
  }
}

bool describes_machine(std::string_view variable) {
  return variable == "ROUTE" || variable == "RANKS_PER_NODE" || variable == "IO";
}

}  // namespace

std::string_view placement_name(Placement placement) {
  return std::array{"pointer", "inline", "hybrid", "sorted"}[static_cast<size_t>(placement)];
}

WriterOptions WriterOptions::parse(const Schema& schema, const Options& options) {
  options.allow_only({"key",
                      "id",
                      "placement",
                      "hot",
                      "memory",
                      "compression",
                      "threads",
                      "stall",
                      "if_exists",
                      "resume_after",
                      "route",
                      "ranks_per_node",
                      "ranks_per_file",
                      "io",
                      "layout",
                      "precision",
                      "weight",
                      "index",
                      "stage",
                      "stage_size",
                      "steps_per_commit"});
  WriterOptions parsed;
  parsed.schema = KeyedSchema::choose(schema, options.text("key").value_or(""),
                                      options.text("id").value_or(""));

  parsed.placement = Placement(options.choice("placement", {"pointer", "inline", "hybrid"}));
  parse_hot(options, parsed);
  if (parsed.placement != Placement::hybrid) {
    parsed.hot_share.reset();
    parsed.hot_range = parsed.sends_records() ? KeyRange() : KeyRange::none();
  }

  parsed.memory = options.size("memory", 64 * kMiB, 4 * kMiB);
  parsed.storage = RecordStorage::parse(parsed.schema, options);
  parsed.threads = static_cast<size_t>(options.integer("threads", 1, 1, 1024));
  const auto stall = number_within(options.text("stall").value_or("1"), 0,
                                   std::numeric_limits<double>::infinity());
  if (!stall) options.reject("stall", "it must be a number of seconds, 0 or more, or inf");
  parsed.stall = *stall;

  parsed.if_exists = IfExists(options.choice("if_exists", {"error", "append", "overwrite"}));
  if (options.text("resume_after")) {
    using Limits = std::numeric_limits<int64_t>;
    parsed.resume_after = options.integer("resume_after", 0, Limits::min(), Limits::max());
    if (parsed.if_exists != IfExists::append) {
      options.reject("resume_after", "it needs if_exists=append");
    }
  }

  parsed.route = RouteChoice(options.choice("route", {"auto", "direct", "node"}));
  parsed.ranks_per_node =
      static_cast<uint32_t>(options.integer("ranks_per_node", 0, 1, kMostRanks));
  parsed.ranks_per_file =
      static_cast<uint32_t>(options.integer("ranks_per_file", 1, 1, kMostRanks));
  parsed.io = WriteMode(options.choice("io", {"auto", "buffered", "direct"}));
  parsed.stage = options.text("stage").value_or("");
  if (lower_case(parsed.stage) == "none") parsed.stage.clear();
  if (options.text("stage_size")) parsed.stage_size = options.size("stage_size", 0, 0);
  parsed.steps_per_commit = static_cast<size_t>(options.integer("steps_per_commit", 1, 1, 1 << 20));
  return parsed;
}

void WriterOptions::make_sorted(const RecordStorage& of_copy) {
  placement = Placement::sorted;
  hot_range = KeyRange();
  hot_share.reset();
  storage = of_copy;
  // A batch that did not wait would stay unrouted.
  stall = std::numeric_limits<double>::infinity();
}

Options with_environment(const Schema& schema, Options options, bool is_sorted_copy) {
  // The environment may switch a program away from hybrid, but the program must make sense alone.
  if (WriterOptions::parse(schema, options).placement != Placement::hybrid && options.text("hot")) {
    options.reject("hot", "it needs placement=hybrid");
  }
  for (const char* name :
       {"PLACEMENT", "HOT", "MEMORY", "COMPRESSION", "THREADS", "STALL", "ROUTE", "RANKS_PER_NODE",
        "RANKS_PER_FILE", "IO", "LAYOUT", "STAGE", "STAGE_SIZE", "STEPS_PER_COMMIT"}) {
    if (is_sorted_copy && !describes_machine(name)) continue;
    const std::string variable = concat("RIFFLE_", name);
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr || trim(value).empty()) continue;
    options.set(name, value);
    try {
      WriterOptions::parse(schema, options);
    } catch (const Error& error) {
      fail(error.status(), "the environment variable ", variable, " is wrong: ", error.what());
    }
  }
  return options;
}

}  // namespace riffle
