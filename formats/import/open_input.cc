#include "formats/import/common/input.h"

#include "formats/import/common/readers.h"

namespace riffle::importing {
namespace {

Reader& reader_of(const InputFile& file) {
  switch (file.format) {
    case Format::kVpic:
      return open_vpic;
    case Format::kHeaderless:
      return open_headerless;
    case Format::kLammps:
      return open_lammps;
    case Format::kNpy:
      return open_npy;
#ifdef RIFFLE_IMPORT_HDF5
    case Format::kOpenPmd:
      return open_openpmd;
    case Format::kH5Part:
      return open_h5part;
#endif
    default:
      fail(RIFFLE_INTERNAL_ERROR, "no reader for ", file.path);
  }
}

// An option that silently did nothing would leave the user believing that it had.
void refuse_idle_options(const InputFile& file, const InputOptions& options) {
  if (options.run && file.format != Format::kLammps) {
    fail(RIFFLE_INVALID_ARGUMENT, "--run picks a run of a LAMMPS dump, which ", file.path,
         " is not; leave it out");
  }
}

}  // namespace

std::unique_ptr<Input> open_input(const InputOptions& options, const Team& team) {
  std::unique_ptr<Input> input;
  team.agree([&] {
    std::vector<std::string> notes;
    const std::vector<InputFile> files = discover(options, team, notes);
    refuse_idle_options(files.front(), options);
    input = reader_of(files.front())(files, options, team);
    for (std::string& note : notes) input->add_note(std::move(note));
  });
  return input;
}

}  // namespace riffle::importing
