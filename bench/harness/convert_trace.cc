// riffle-bench-trace: turns one step of any input that riffle-replay reads into a trace file. It is
// a program of its own because the readers link a serial HDF5, and a rival the parallel one.
#include "bench/harness/descriptor.h"
#include "bench/harness/program.h"
#include "bench/harness/sample.h"
#include "bench/harness/trace.h"
#include "formats/import/common/choices.h"

namespace riffle::bench {
namespace {

struct Conversion {
  importing::InputOptions input;
  std::optional<std::string> key;
  std::optional<std::string> id;
  std::string output;

  terminal::Command describe() {
    using terminal::into;
    input.steps.only_last = true;
    terminal::Command command("riffle-bench-trace", "Convert a step for the benchmarks' --trace.");
    command.argument("INPUT", into(input.paths), "As for riffle-replay").repeatable().required();
    command.option("-o,--output", "FILE", into(output), "The trace file to write").required();
    command.option(
        "--step", "N", [this](const auto& text) { input.steps = StepRange::parse(text); },
        "The step (default: last)");
    command.option("--key", "FIELD", into(key), "The key (default: energy)");
    command.option("--id", "FIELD", into(id), "The id (default: the input's own)");
    command.option("--species", "NAME", into(input.species), "The species, if there are several");
    command.option(
        "--schema", "FIELDS",
        [this](const auto& text) { input.schema = importing::parse_schema(text); },
        "The fields of headerless records, as NAME:TYPE,...");
    command.example("The last of some VPIC dumps", "riffle-bench-trace particles/ -o step.trace");
    return command;
  }

  void run() const {
    const std::unique_ptr<importing::Input> source = importing::open_input(input);
    const importing::Contents& contents = source->contents();
    if (!contents.losses.empty()) fail(RIFFLE_DAMAGED, contents.losses.front());
    Schema fields;
    for (const importing::Field& field : contents.schema.fields) {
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
        .print();
  }
};

}  // namespace
}  // namespace riffle::bench

int main(int argc, char** argv) {
  riffle::bench::Conversion conversion;
  return riffle::bench::run_program(conversion.describe(), argc, argv, [&] { conversion.run(); });
}
