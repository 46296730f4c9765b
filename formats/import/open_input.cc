#include "formats/import/open_input.h"

#include "formats/import/discovery.h"
#include "formats/import/recognition.h"

namespace riffle::importing {
namespace {

// An option that silently did nothing would leave the user believing that it had.
void refuse_other_formats_options(const InputOptions& options, const InputFile& file) {
  if (options.lammps_run && file.format != Format::kLammps) {
    fail(RIFFLE_INVALID_ARGUMENT, "--run picks a run of a LAMMPS dump, which ", file.path,
         " is not; leave it out");
  }
  if ((options.mass || options.join) && file.format != Format::kOpenPmd &&
      file.format != Format::kH5Part) {
    fail(RIFFLE_INVALID_ARGUMENT, options.mass ? "--mass" : "--join",
         " is for openPMD and H5Part, but the input is ", traits_of(file.format).description,
         "; leave it out");
  }
}

}  // namespace

std::unique_ptr<Input> open_input(const InputOptions& options, const Team& team) {
  std::unique_ptr<Input> input;
  team.agree([&] {
    std::vector<std::string> notes;
    const std::vector<InputFile> files = discover(options, team, notes);
    refuse_other_formats_options(options, files.front());
    input = traits_of(files.front().format).open(files, options, team);
    for (std::string& note : notes) input->add_note(std::move(note));
  });
  return input;
}

}  // namespace riffle::importing
