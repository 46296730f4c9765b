#include "apps/replay/arguments.h"

#include <algorithm>
#include <array>

#include "apps/terminal/command_line.h"
#include "formats/base/particle_mass.h"

namespace riffle::replay {
namespace {

using terminal::add_example;
using terminal::add_option;
using terminal::into;
using terminal::UsageError;

struct WriterOption {
  const char* name;
  const char* value_name;
  const char* help;
};

// The writer checks the values.
constexpr std::array<WriterOption, 21> kWriterOptions{{
    {"key", "FIELD", "The field to partition and sort by (default: energy)"},
    {"id", "FIELD", "The field to index for riffle track, or none (default: a dump's own id)"},
    {"weight", "FIELD",
     "The field to index for weighted spectra, or none (default: that of VPIC or openPMD)"},
    {"index", "A,B", "Further fields to index by range, as in ux,z, or none"},
    {"placement", "WHAT", "What crosses the network: pointer (default), inline or hybrid"},
    {"hot", "RANGE", "With hybrid, the keys whose records travel: top:1% (default) or LO:HI"},
    {"memory", "SIZE", "The writer's memory on each rank (default: 64MiB)"},
    {"compression", "CODEC", "auto (default), packed, snappy or none; all are lossless"},
    {"layout", "LAYOUT", "rows (default) for narrow fetches, or columns for scans of a few fields"},
    {"precision", "LIST",
     "Round float fields for good, as in ux:12bits,x:0.001; a distance is in the field's unit "
     "(default: none)"},
    {"threads", "N", "Threads that sort and encode on each rank (default: 1)"},
    {"stall", "SECONDS", "How long to wait for silent peers, or inf (default: 1)"},
    {"if_exists", "ACTION", "If the dataset exists: error (default), append or overwrite"},
    {"resume_after", "STEP", "With --if-exists append, delete the steps after this one"},
    {"route", "ROUTE", "auto (default), direct, or node to go through each node's ranks"},
    {"ranks_per_node", "N", "Ranks on a node (default: detected)"},
    {"ranks_per_file", "N", "Ranks of a node that share a file (default: 1)"},
    {"io", "MODE", "auto (default), buffered, or direct to bypass the page cache"},
    {"stage", "DIR",
     "A directory on each node's own storage, which logs go to first (default: none)"},
    {"stage_size", "SIZE", "The most of it to use on a node (default: half of what is free)"},
    {"steps_per_commit", "N", "With --async, steps that may share logs and a commit (default: 1)"},
}};

void add_input_options(CLI::App& command, importing::InputOptions& input) {
  command.option_defaults()->group("Input");
  add_option(
      command, "--step", "STEPS", [&](const auto& text) { input.steps = StepRange::parse(text); },
      "The steps to replay: N, A:B, last or all (default)");
  add_option(command, "--species", "NAME", into(input.species),
             "The species, if there are several");
  add_option(
      command, "--schema", "FIELDS",
      [&](const auto& text) { input.schema = importing::parse_schema(text); },
      "The fields of headerless records, as NAME:TYPE[:UNIT],...");
  command.add_flag("--common-columns", input.common_columns,
                   "If the columns change between steps, keep those that every step has");
  command.add_flag("--partial-frame", input.partial_frame,
                   "If a LAMMPS dump ends inside a frame, keep that frame's whole rows too");
  add_option(command, "--run", "N", into(input.lammps_run),
             "If a LAMMPS dump holds several runs whose steps overlap, read only the Nth");
  add_option(
      command, "--mass", "MASS", [&](const auto& text) { input.mass = parse_mass(text); },
      "For the energy of openPMD or H5Part particles: kilograms, electron or proton");
  command.add_flag("--join", input.join,
                   "If several openPMD or H5Part files hold a step, take the particles of all");
}

void add_synthetic_options(CLI::App& command, Arguments& arguments) {
  command.option_defaults()->group("Synthetic particles, in place of an input");
  add_option(
      command, "--synthetic", "SHAPE",
      [&](const auto& name) { arguments.shape = synthetic::parse_shape(name); },
      "How the energies are distributed: vpic, uniform, drift, sorted or ties");
  add_option(command, "--records", "N", into(arguments.records),
             "Records in a step, over all ranks; 1K is 1024 and 1M is 1024K (default: 1M)");
  add_option(command, "--steps", "N", into(arguments.steps), "Steps, numbered from 0 (default: 1)");
  add_option(command, "--seed", "N", into(arguments.seed), "The random seed (default: 1)");
}

void add_writer_options(CLI::App& command, std::map<std::string, std::string>& values) {
  command.option_defaults()->group("Writer");
  for (const WriterOption& option : kWriterOptions) {
    std::string flag = concat("--", option.name);
    std::ranges::replace(flag, '_', '-');
    add_option(
        command, flag, option.value_name,
        [&values, name = option.name](const std::string& value) { values[name] = value; },
        option.help);
  }
}

}  // namespace

terminal::Reply run_command_line(int argc, const char* const* argv,
                                 const std::function<void(const Arguments&)>& work) {
  Arguments arguments;
  terminal::Program command(
      kProgramName,
      "Write particle files, or synthetic particles, as a Riffle dataset. Run it under "
      "mpirun, on any number of ranks.");
  add_option(command, "INPUT", "", into(arguments.input.paths),
             "Files or directories: VPIC, LAMMPS, openPMD, H5Part or headerless records. Or one "
             "Riffle dataset, whose own key, id, weight, index, layout, compression and "
             "precision are then the defaults")
      ->expected(1, -1)
      ->allow_extra_args();
  add_option(command, "-o,--output", "DATASET", into(arguments.output), "The dataset to write")
      ->required();
  command.add_flag("--async", arguments.is_async, "Go on to the next step while each is committed");
  command.add_flag("-q,--quiet", arguments.quiet, "Print only notes and errors");
  add_option(
      command, "--define", "NAME[:TYPE[:UNIT]]=EXPR",
      [&](const auto& text) { arguments.definitions.push_back(Definition::parse(text)); },
      "Also store a field that is computed from the others, and can be the key; repeat it for more")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_input_options(command, arguments.input);
  add_synthetic_options(command, arguments);
  add_writer_options(command, arguments.writer_options);

  add_example(command, "VPIC dumps, or an openPMD series",
              "mpirun -n 8 riffle-replay particles/ -o run.riffle");
  add_example(command, "A LAMMPS dump",
              "mpirun -n 4 riffle-replay dump.lammpstrj --key c_ke -o md.riffle");
  add_example(command, "The same, sorted by a kinetic energy from the columns mass, vx, vy and vz",
              "mpirun -n 4 riffle-replay dump.lammpstrj --define "
              "'energy:f32=mass*(vx**2+vy**2+vz**2)/2' -o md.riffle");
  add_example(command, "Headerless records in files named NAME.STEP.RANK",
              "mpirun -n 4 riffle-replay trace/ --schema energy:f32,id:u64 -o trace.riffle");
  add_example(command, "A copy of a dataset, with another key and layout",
              "mpirun -n 8 riffle-replay run.riffle --key ux --layout columns -o by-ux.riffle");
  add_example(command, "Synthetic particles",
              "mpirun -n 2 riffle-replay --synthetic vpic --records 16M --steps 4 -o test.riffle");
  add_example(command, "Go on from step 8000",
              "mpirun -n 8 riffle-replay particles/ --step 8000: --if-exists append -o run.riffle");
  command.callback([&] {
    arguments.check();
    work(arguments);
  });
  return command.run(argc, argv);
}

void Arguments::check() const {
  if (output.empty()) throw UsageError("--output needs the path of a dataset");
  if (shape && !input.paths.empty()) throw UsageError("give an INPUT or --synthetic, not both");
  if (!shape && input.paths.empty()) throw UsageError("give an INPUT, or --synthetic SHAPE");
  if (shape && (input.schema || !input.species.empty() || input.common_columns ||
                input.partial_frame || input.lammps_run || input.mass || input.join)) {
    throw UsageError("of the input options, only --step goes with --synthetic");
  }
  if (!shape && (records || steps || seed)) {
    throw UsageError(
        "--records, --steps and --seed need --synthetic; --step picks an input's steps");
  }
}

}  // namespace riffle::replay
