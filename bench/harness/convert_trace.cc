// riffle-bench-trace: turns one step of any input that riffle-replay reads into a trace file. It is
// a program of its own because the readers link a serial HDF5, and a rival the parallel one.
#include "bench/harness/descriptor.h"
#include "bench/harness/program.h"
#include "bench/harness/sample.h"
#include "bench/harness/trace.h"
#include "formats/import/common/choices.h"
#include "formats/import/open_input.h"

namespace riffle::bench {
namespace {

struct Conversion {
  importing::InputOptions input;
  std::optional<std::string> key;
  std::optional<std::string> id;
  std::string output;

  void add_options(CLI::App& command) {
    input.steps.only_last = true;
    add_option(command, "INPUT", "", into(input.paths), "As for riffle-replay")
        ->expected(1, -1)
        ->allow_extra_args()
        ->required();
    add_option(command, "-o,--output", "FILE", into(output), "The trace file to write")->required();
    add_option(
        command, "--step", "N", [this](const auto& text) { input.steps = StepRange::parse(text); },
        "The step (default: last)");
    add_option(command, "--key", "FIELD", into(key), "The key (default: energy)");
    add_option(command, "--id", "FIELD", into(id), "The id (default: the input's own)");
    add_option(command, "--species", "NAME", into(input.species),
               "The species, if there are several");
    add_option(
        command, "--schema", "FIELDS",
        [this](const auto& text) { input.schema = importing::parse_schema(text); },
        "The fields of headerless records, as NAME:TYPE,...");
    add_example(command, "The last of some VPIC dumps",
                "riffle-bench-trace particles/ -o step.trace");
  }

  void run() const {
    const std::unique_ptr<importing::Input> source = importing::open_input(input);
    const importing::Contents& contents = source->contents();
    if (!contents.losses.empty()) fail(RIFFLE_DAMAGED, contents.losses.front());
    Schema fields;
    for (const Field& field : contents.schema.fields) {
      fields.add(field.name, field.type, field.unit);
    }
    const KeyedSchema keyed =
        KeyedSchema::choose(fields, key ? *key : importing::choose_key(contents.schema),
                            id.value_or(contents.default_id));

    const Descriptor file(output, O_WRONLY | O_CREAT | O_TRUNC);
    file.write(trace_file_header(keyed));
    importing::Batcher batcher(keyed.record_size(), kMiB, [&](const std::byte* rows, size_t count) {
      file.write(bytes_of(std::span(rows, count * keyed.record_size())));
    });
    source->read(contents.steps.size() - 1, {0, 1}, batcher);
    batcher.flush();
    Sample()
        .number("step", contents.steps.back().number)
        .number("records", contents.steps.back().records)
        .number("has_id", keyed.id ? 1 : 0)
        .number("analysable", analysable(keyed) ? 1 : 0)
        .print();
  }
};

}  // namespace
}  // namespace riffle::bench

int main(int argc, char** argv) {
  riffle::bench::Conversion conversion;
  riffle::terminal::Program program("riffle-bench-trace",
                                    "Convert a step for the benchmarks' --trace.");
  conversion.add_options(program);
  program.callback([&] { conversion.run(); });
  return riffle::bench::run_program(program, argc, argv);
}
