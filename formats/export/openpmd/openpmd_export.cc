#include "formats/export/openpmd/openpmd_export.h"

#include <utility>

#include "formats/export/openpmd/openpmd_writer.h"

namespace riffle::exporting {

#ifdef RIFFLE_EXPORT_HDF5
std::unique_ptr<TableWriter> open_openpmd(const std::string& path, std::vector<Column> columns,
                                          Origin origin, const OpenPmdOptions& options,
                                          const Notify& notify) {
  FilePattern files(path);
  if (!origin.steps.empty() && origin.steps.front() < 0) {
    fail(RIFFLE_INVALID_ARGUMENT, "openPMD has no negative steps, such as ", origin.steps.front(),
         "; leave them out with --step 0:");
  }
  SpeciesPlan plan = plan_species(columns, origin, options);
  std::vector<std::string> notes = plan.notes;
  if (files.is_series() && origin.steps.empty()) {
    notes.emplace_back("there is no step, so no file is written");
  }
  if (const auto other = files.find_other(origin.steps)) {
    notes.push_back(concat(*other, " is not of this export, but readers will take it for a part ",
                           "of the series"));
  }
  auto writer =
      make_openpmd_writer(std::move(files), std::move(columns), std::move(origin), std::move(plan));
  for (const std::string& note : notes) notify(note);
  return writer;
}
#else
std::unique_ptr<TableWriter> open_openpmd(const std::string& path, std::vector<Column> /*columns*/,
                                          Origin /*origin*/, const OpenPmdOptions& /*options*/,
                                          const Notify& /*notify*/) {
  fail_without_hdf5(path);
}
#endif

}  // namespace riffle::exporting
