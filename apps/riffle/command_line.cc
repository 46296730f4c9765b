// The options, help and examples of every command.
#include "apps/terminal/command_line.h"

#include "apps/riffle/commands.h"
#include "apps/riffle/histogram_pictures.h"
#include "apps/riffle/lists/field_list.h"
#include "apps/terminal/quantities.h"
#include "formats/base/particle_mass.h"
#include "formats/base/words.h"
#include "formats/export/openpmd/si_unit.h"

namespace riffle::cli {
namespace {

using terminal::add_example;
using terminal::add_option;
using terminal::into;
using terminal::UsageError;

constexpr const char* kStepsHelp = "N, A:B, A:B:STRIDE, last, all, or a list such as 0,800,1600";

Shard parse_shard(std::string_view text) {
  const size_t slash = text.find('/');
  const auto index = parse_number<uint64_t>(text.substr(0, slash));
  const auto count = parse_number<uint64_t>(text.substr(slash + 1));
  if (slash == std::string_view::npos || !index || !count || *index >= *count) {
    throw UsageError(concat("'", text, "' is not I/N with I from 0 to N-1, such as 0/4"));
  }
  return {*index, *count};
}

double parse_fraction(const std::string& text, const char* example) {
  const std::optional<double> fraction = parse_number<double>(text);
  if (!fraction || !(*fraction >= 0 && *fraction <= 1)) {
    throw UsageError(concat("'", text, "' is not a fraction from 0 to 1, such as ", example));
  }
  return *fraction;
}

Definition parse_definition(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw UsageError(concat("'", text, "' is not NAME=EXPR, such as 'r=hypot(x,z)'"));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

// In a list, an empty item leaves its axis the default.
std::vector<std::optional<uint64_t>> parse_bins(const std::string& text) {
  const std::vector<std::string> items = lists::split_at_commas(text);
  std::vector<std::optional<uint64_t>> bins(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    if (items.size() == 1 || !items[i].empty()) bins[i] = terminal::parse_count(items[i]);
  }
  return bins;
}

terminal::Setter into_field_list(std::optional<std::string>& target) {
  return [&target](const std::string& list) {
    if (lists::split_fields(list, {}).empty()) throw UsageError("name at least one field");
    target = list;
  };
}

CLI::App& add_command(CLI::App& program, const std::string& name, const std::string& summary) {
  return *program.add_subcommand(name, summary)->group("Commands");
}

// Makes `command` call `run`, and gives the arguments that it will pass, for parsing to fill.
template <typename Arguments>
Arguments& arguments_for(CLI::App& command, void (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  command.callback([arguments, run] { run(*arguments); });
  return *arguments;
}

void add_dataset_argument(CLI::App& command, std::string& path) {
  add_option(command, "DATASET", "", into(path), "The dataset's directory")->required();
}

void add_step_option(CLI::App& command, const terminal::Setter& set) {
  add_option(command, "--step", "S", set, concat(kStepsHelp, " (default: all)"));
}

void add_resources(CLI::App& command, Resources& resources) {
  command.option_defaults()->group("Resources");
  add_option(command, "--memory", "SIZE", into(resources.memory),
             "Memory for indexes and records, at least 4MiB (default: 128MiB)");
  add_option(command, "--threads", "N", into(resources.threads),
             "Threads that read and decode (default: the cores available, up to 8)");
}

void add_steps_and_filter(CLI::App& command, QuestionArguments& arguments) {
  add_dataset_argument(command, arguments.dataset);
  add_step_option(command, into(arguments.steps));
  const auto define = [&arguments](const std::string& text) {
    arguments.definitions.push_back(parse_definition(text));
  };
  add_option(command, "--define", "NAME=EXPR", define,
             "Name an expression, such as 'r=hypot(x,z)', to use wherever a field can stand; may "
             "be repeated")
      ->take_all();
  add_option(command, "--where", "TEST", into(arguments.where),
             "Keep records that pass a test such as 'x > 0 and not ux**2 <= 2'; ever(STEPS, TEST) "
             "tests the same ID in other steps");
  const auto set_sample = [&arguments](const std::string& text) {
    arguments.sample = parse_fraction(text, "0.01");
  };
  add_option(command, "--sample", "P", set_sample,
             "Keep a random share P, from 0 to 1: with an id field, the same IDs in every step");
  add_option(command, "--seed", "N", into(arguments.seed), "Choose another sample (default: 0)");
}

void add_key_range(CLI::App& command, QuestionArguments& arguments) {
  add_option(command, "--range,--key-range", "LO:HI", into(arguments.range),
             "Keep keys from LO to HI, both included; either may be left out");
}

void add_fields(CLI::App& command, QuestionArguments& arguments) {
  add_option(command, "--fields", "A,B", into_field_list(arguments.fields),
             "The columns: fields, step, time and expressions (default: step and every field)");
}

void add_output(
    CLI::App& command, QuestionArguments& arguments,
    const char* help = "Write a .csv, .npy or .h5part file (default: CSV on standard output)") {
  const auto set = [&arguments](const std::string& path) {
    exporting::table_format(path);  // refuses a wrong ending before any work is done
    arguments.output = path;
  };
  add_option(command, "-o,--output", "FILE", set, help);
}

void add_record_output(CLI::App& command, QuestionArguments& arguments) {
  const auto set_path = [&arguments](const std::string& path) {
    if (!exporting::is_openpmd(path)) exporting::table_format(path);
    arguments.output = path;
  };
  add_option(command, "-o,--output", "FILE", set_path,
             "Write a .csv, .npy or .h5part file, or openPMD as .h5: with %T or %06T in the name, "
             "a file for each step (default: CSV on standard output)");

  exporting::OpenPmdOptions& options = arguments.openpmd;
  const auto add = [&command](const char* name, const char* value, const terminal::Setter& set,
                              const char* help) {
    return add_option(command, name, value, set, help)->group("For openPMD");
  };
  const auto set_mass = [&options](const std::string& text) { options.mass = parse_mass(text); };
  const auto set_charge = [&options](const std::string& text) {
    options.charge = exporting::parse_charge(text);
  };
  add("--species", "NAME", into(options.species), "The species' name (default: the dataset's)");
  add("--mass", "KG", set_mass,
      "One particle's mass: kilograms, electron or proton (default: the dataset's)");
  add("--charge", "C", set_charge,
      "One particle's charge: coulombs, or as in -1e (default: the dataset's)");
  add("--unit", "A,B=UNIT", into(options.units),
      "The unit of these columns, or of time, as in x,y,z=5.3um; may be repeated")
      ->take_all();
}

void add_last_options(CLI::App& command, QuestionArguments& arguments) {
  command.add_flag("--skip-damaged", arguments.skip_damaged,
                   "Pass over damaged parts in place of failing, and say what was lost");
  command.add_flag(
      "--explain", arguments.explain,
      "Say which index was used and why, and what was read, as a line of JSON on standard error");
  add_resources(command, arguments.resources);
  add_option(command, "--plan", "HOW", into(arguments.resources.plan),
             "auto (default) takes the cheapest way; index or scan insist on one");
}

void add_info(CLI::App& program) {
  CLI::App& command = add_command(program, "info", "Show a dataset's fields, attributes and steps");
  auto& arguments = arguments_for(command, run_info);
  add_dataset_argument(command, arguments.dataset);
  command.add_flag("--json", arguments.json, "Print everything, as JSON");
  add_example(command, "An overview", "riffle info run.riffle");
  add_example(command, "The step numbers", "riffle info run.riffle --json | jq '.steps[].step'");
}

void add_query(CLI::App& program) {
  CLI::App& command =
      add_command(program, "query", "Print or count the records in a range of keys");
  auto& arguments = arguments_for(command, run_query);
  add_steps_and_filter(command, arguments);
  add_key_range(command, arguments);
  add_fields(command, arguments);
  command.add_flag("--count", arguments.count, "Print only the number of matching records");
  add_option(command, "--limit", "N", into(arguments.limit), "Stop after N rows in all");
  command.add_flag("--unordered", arguments.unordered,
                   "Give each step's rows in the fastest order, not by key");
  const auto set_shard = [&arguments](const std::string& text) {
    arguments.shard = parse_shard(text);
  };
  add_option(command, "--shard", "I/N", set_shard,
             "Keep part I, counted from 0, of N disjoint and balanced parts");
  add_option(command, "--batch", "FILE", into(arguments.batch),
             "Run a query for each line 'epoch,min,max' of FILE (- for standard input), and "
             "print the count and time of each; epochs count the steps from 0");
  add_record_output(command, arguments);
  add_last_options(command, arguments);
  add_example(command, "Records of the last step with keys from 16 to 64",
              "riffle query run.riffle --step last --range 16:64 --fields id,x,y,z");
  add_example(command, "How many keys are 200 or more",
              "riffle query run.riffle --range 200: --count");
  add_example(command, "One in a hundred of the records that were cold at step 0",
              "riffle query run.riffle --step last --where 'ever(0, energy < 0.3)' --sample 0.01");
  add_example(command, "A file for ParaView or VisIt",
              "riffle query run.riffle --range 100: --where 'x > 0' -o tail.h5part");
  add_example(command, "A file for each step, for openPMD-viewer",
              "riffle query run.riffle --range 100: --mass electron --charge -1e -o tail_%T.h5");
}

void add_top(CLI::App& program) {
  CLI::App& command = add_command(
      program, "top", "Print each step's records with the highest keys, or values of a field");
  auto& arguments = arguments_for(command, run_top);
  add_option(command, "-n", "K", into(arguments.count), "Records for each step")->required();
  add_option(command, "--by", "F", into(arguments.by),
             "The field or expression to rank by (default: the key)");
  command.add_flag("--lowest", arguments.lowest, "Take the lowest, ascending");
  add_steps_and_filter(command, arguments);
  add_key_range(command, arguments);
  add_fields(command, arguments);
  add_record_output(command, arguments);
  add_last_options(command, arguments);
  add_example(command, "The 100 highest keys of the last step",
              "riffle top run.riffle -n 100 --step last");
  add_example(command, "Each step's lowest key among the records with x > 0",
              "riffle top run.riffle -n 1 --lowest --where 'x > 0'");
  add_example(command, "The 10 fastest across the x axis",
              "riffle top run.riffle -n 10 --define 'u=hypot(uy,uz)' --by u --fields id,u");
}

void add_axes(CLI::App& command, HistArguments& arguments) {
  add_option(
      command, "--field", "F[,G[,H]]", into(arguments.field),
      "The field or expression to bin, or one for each of up to three axes (default: the key)");
  const auto set_bins = [&arguments](const std::string& text) {
    arguments.bins = parse_bins(text);
  };
  add_option(command, "--bins", "N[,N...]", set_bins,
             "The number of bins, for all axes or for each (default: 20)");
  add_option(command, "--range", "LO:HI[,LO:HI...]", into(arguments.field_range),
             "The span of each axis, in the values of its --field; an end left out is that "
             "field's finite extreme. It is no cut on the key: for that, use --key-range");
  add_option(command, "--edges", "E,E,...", into(arguments.edges),
             "Rising edges, in place of --bins and --range. Repeat it for each axis; '' leaves an "
             "axis to those two")
      ->take_all();
  command.add_flag("--log", arguments.log,
                   "Bins of equal ratio on every axis; zero and less fall in no bin");
  add_option(command, "--log-axes", "F[,G]", into(arguments.log_axes),
             "The same, but only for these items of --field");
}

void add_hist_output(CLI::App& command, HistArguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON");
  command.add_flag("--bars", arguments.bars,
                   "Draw bars, or a map of two axes, even into a file or pipe, in place of CSV");
  command.add_flag(
      "--density", arguments.density,
      "In an .svg picture or a map, divide by the bins' widths or areas, as for dN/dE");
  const auto set = [&arguments](const std::string& path) {
    try {
      if (!is_picture(path)) exporting::table_format(path);
    } catch (const Error& error) {
      throw UsageError(concat(error.what(), "; for a picture, use .svg"));
    }
    arguments.output = path;
  };
  add_option(command, "-o,--output", "FILE", set,
             "Write a .csv, .npy or .h5part file, or an .svg picture: spectra of up to 64 steps, "
             "or maps of up to 12");
}

void add_hist(CLI::App& program) {
  CLI::App& command =
      add_command(program, "hist", "Show each step's histogram of one, two or three fields");
  auto& arguments = arguments_for(command, run_hist);
  add_axes(command, arguments);
  add_option(command, "--weight", "F", into(arguments.weight),
             "Sum this field or expression in place of counting");
  add_steps_and_filter(command, arguments);
  add_option(command, "--key-range", "LO:HI", into(arguments.range),
             "Keep only records with keys from LO to HI, whatever is binned");
  add_hist_output(command, arguments);
  add_last_options(command, arguments);
  add_example(command, "The last step's spectrum", "riffle hist run.riffle --log --step last");
  add_example(command, "A weighted profile along x, of the records with keys of 2 or more",
              "riffle hist run.riffle --field x --bins 100 --key-range 2: --weight w --json");
  add_example(command, "A picture of phase space",
              "riffle hist run.riffle --field x,ux --bins 256,128 --range 0:320,-4:4 -o plot.svg");
}

void add_quantile(CLI::App& program) {
  CLI::App& command =
      add_command(program, "quantile", "Print exact quantiles of each step's keys, or of a field");
  auto& arguments = arguments_for(command, run_quantile);
  add_option(command, "--field", "F", into(arguments.field),
             "The field or expression to rank (default: the key)");
  add_option(command, "--weight", "F", into(arguments.weight),
             "Take fractions of the sum of this field or expression, not of the count");
  add_steps_and_filter(command, arguments);
  const auto add = [&arguments](const std::string& text) {
    arguments.fractions.push_back(parse_fraction(text, "0.99"));
  };
  add_option(command, "FRACTION", "", add,
             "From 0 to 1: q gives the ceil(qN)-th smallest of N values")
      ->required()
      ->expected(1, -1)
      ->allow_extra_args();
  add_key_range(command, arguments);
  add_output(command, arguments);
  add_last_options(command, arguments);
  add_example(command, "The median and the 99th percentile", "riffle quantile run.riffle 0.5 0.99");
  add_example(command, "The radius that holds 90% of the weight",
              "riffle quantile run.riffle 0.9 --field 'hypot(x,y)' --weight w");
}

void add_stats(CLI::App& program) {
  CLI::App& command =
      add_command(program, "stats", "Show each step's count, extremes, means and covariances");
  auto& arguments = arguments_for(command, run_stats);
  add_option(command, "--fields", "A,B", into_field_list(arguments.summarised),
             "Up to 32 fields or expressions (default: the key)");
  add_option(command, "--weight", "F", into(arguments.weight),
             "Weigh the means and covariances by this field or expression");
  add_steps_and_filter(command, arguments);
  add_key_range(command, arguments);
  command.add_flag("--json", arguments.json, "Print JSON");
  add_output(
      command, arguments,
      "Write a .csv, .npy or .h5part file (default: tables on a terminal, and otherwise CSV)");
  add_last_options(command, arguments);
  add_example(command, "The moments that give a beam's emittance",
              "riffle stats run.riffle --fields x,ux --weight w --json");
  add_example(command, "How far from the axis the keys of 2 or more are",
              "riffle stats run.riffle --define 'r=hypot(x,y)' --fields r --range 2:");
}

void add_track(CLI::App& program) {
  CLI::App& command =
      add_command(program, "track", "Follow records through the steps by their IDs");
  auto& arguments = arguments_for(command, run_track);
  const auto set_ids = [&arguments](const std::string& text) {
    arguments.ids = lists::parse_id_list(text);
  };
  add_option(command, "--ids", "1,2,3", set_ids, "The IDs to follow");
  add_option(command, "--ids-from", "FILE", into(arguments.ids_from),
             "Read the IDs from a plain list or a CSV with the id column; - is standard input");
  add_steps_and_filter(command, arguments);
  add_key_range(command, arguments);
  add_fields(command, arguments);
  add_record_output(command, arguments);
  add_last_options(command, arguments);
  add_example(command, "Two trajectories",
              "riffle track run.riffle --ids 17,4711 --fields id,time,x,y,z");
  add_example(command, "The history of the last step's 100 highest keys",
              "riffle top run.riffle -n 100 --step last | riffle track run.riffle --ids-from -");
}

void add_verify(CLI::App& program) {
  CLI::App& command =
      add_command(program, "verify", "Check every checksum, order, count and pointer");
  auto& arguments = arguments_for(command, run_verify);
  add_dataset_argument(command, arguments.dataset);
  add_step_option(command, into(arguments.steps));
  command.add_flag("--rebuild-catalog", arguments.rebuild_catalog,
                   "First list every whole step that the catalog lacks, or make a lost one anew");
  add_example(command, "Check a copy before deleting the original",
              "riffle verify archive/run.riffle");
  add_example(command, "Recover from a lost catalog", "riffle verify run.riffle --rebuild-catalog");
}

void add_drop(CLI::App& program) {
  CLI::App& command = add_command(program, "drop", "Delete steps for good, and free their space");
  auto& arguments = arguments_for(command, run_drop);
  add_dataset_argument(command, arguments.dataset);
  add_option(command, "--step", "S", into(arguments.steps), kStepsHelp)->required();
  add_example(command, "Delete the steps up to 4000", "riffle drop run.riffle --step :4000");
}

void add_drain(CLI::App& program) {
  CLI::App& command =
      add_command(program, "drain", "Commit the steps that a killed job had staged on this node");
  auto& arguments = arguments_for(command, run_drain);
  add_option(command, "STAGE", "", into(arguments.stage),
             "The directory that the job had as its stage")
      ->required();
  add_example(command, "On every node, after the job and before it restarts",
              "riffle drain /dev/shm");
}

void add_compact(CLI::App& program) {
  CLI::App& command =
      add_command(program, "compact", "Write a fully sorted copy, for the fastest queries");
  auto& arguments = arguments_for(command, run_compact);
  add_dataset_argument(command, arguments.dataset);
  add_option(command, "-o,--output", "OUT", into(arguments.output), "The new dataset")->required();
  add_step_option(command, into(arguments.steps));
  add_option(command, "--compression", "HOW", into(arguments.compression),
             "auto, packed, snappy or none (default: auto)");
  add_option(command, "--layout", "HOW", into(arguments.layout),
             "rows or columns (default: each step's own)");
  add_option(command, "--index", "A,B", into(arguments.index),
             "Further fields to index by range, or none (default: each step's own)");
  add_option(command, "--if-exists", "WHAT", into(arguments.if_exists),
             "error, append or overwrite (default: error)");
  add_resources(command, arguments.resources);
  add_example(command, "Sort the last step",
              "riffle compact run.riffle --step last -o last.riffle");
}

void add_report(CLI::App& program) {
  CLI::App& command =
      add_command(program, "report", "Write an HTML page of spectra, cuts, balance and bytes");
  auto& arguments = arguments_for(command, run_report);
  add_dataset_argument(command, arguments.dataset);
  add_option(command, "-o,--output", "FILE", into(arguments.output), "The page to write")
      ->required();
  add_example(command, "A page that opens in any browser, with no network",
              "riffle report run.riffle -o report.html");
}

}  // namespace

terminal::Reply run_command_line(int argc, const char* const* argv) {
  terminal::Program program("riffle", "Query and maintain the datasets that Riffle writes.");
  for (const auto add : {add_info, add_query, add_top, add_hist, add_quantile, add_stats, add_track,
                         add_verify, add_drop, add_drain, add_compact, add_report}) {
    add(program);
  }
  program.require_subcommand(1);
  program.advise("top", "--field",
                 "did you mean '--by', to rank by it, or '--fields', to choose the columns?");
  program.advise("quantile", "--by", "did you mean '--field'?");
  program.advise("hist", "--log",
                 "--log takes no value and applies to every axis; name some with --log-axes");
  add_example(program, "See what a dataset holds", "riffle info run.riffle");
  add_example(program, "Follow the 100 highest keys of the last step through every step",
              "riffle top run.riffle -n 100 --step last | riffle track run.riffle --ids-from -");
  add_example(program, "Learn more about a command", "riffle query --help");
  return program.run(argc, argv);
}

}  // namespace riffle::cli
