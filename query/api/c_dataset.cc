// The functions of read.h that open and describe a dataset.
#include "query/api/handles.h"
#include "query/dataset/step_choice.h"

using namespace riffle;

namespace {

Dataset& dataset_of(const riffle_dataset* handle) { return *required(handle, "dataset")->dataset; }

// Runs the body of a function whose result is describe(dataset).
template <typename Describe>
riffle_status give_values(const riffle_dataset* dataset, riffle_values** values, const char* name,
                          Describe describe) {
  return guarded([&] {
    riffle_values*& handle = cleared(values, name);
    handle = new riffle_values{describe(dataset_of(dataset))};
  });
}

std::shared_ptr<const Manifest> manifest_of(Dataset& dataset, int64_t step) {
  const auto catalog = dataset.catalog();
  return dataset.manifest(*catalog, choose_step(*catalog, step), dataset.counters());
}

Values info_of(const Catalog& catalog) {
  Values info = describe_steps(catalog.steps);
  info.set_number<uint64_t>("format_version", catalog.version);
  info.set_text("key", catalog.schema.key_field().name);
  if (const Field* id = catalog.schema.id_field()) info.set_text("id", id->name);
  return info;
}

}  // namespace

riffle_status riffle_dataset_open(const char* path, const riffle_options* options,
                                  riffle_dataset** dataset) {
  return guarded([&] {
    riffle_dataset*& handle = cleared(dataset, "dataset");
    const Options given = options_or_defaults(options);
    given.allow_only({"memory", "threads", "open_files", "plan"});
    auto opened = std::make_shared<Dataset>(required(path, "path"), ReadOptions::from(given));
    handle = new riffle_dataset{opened, {opened->schema()}};
  });
}

void riffle_dataset_close(riffle_dataset* dataset) { delete dataset; }

riffle_status riffle_dataset_refresh(riffle_dataset* dataset) {
  return guarded([&] { dataset_of(dataset).refresh(); });
}

riffle_status riffle_dataset_schema(const riffle_dataset* dataset, const riffle_schema** schema) {
  return guarded([&] {
    const riffle_schema*& handle = cleared(schema, "schema");
    handle = &required(dataset, "dataset")->schema;
  });
}

riffle_status riffle_dataset_info(const riffle_dataset* dataset, riffle_values** info) {
  return give_values(dataset, info, "info", [](Dataset& open) { return info_of(*open.catalog()); });
}

riffle_status riffle_step_info(const riffle_dataset* dataset, int64_t step, riffle_values** info) {
  return give_values(dataset, info, "info",
                     [step](Dataset& open) { return manifest_of(open, step)->info(); });
}

riffle_status riffle_dataset_attributes(const riffle_dataset* dataset, riffle_values** attributes) {
  return give_values(dataset, attributes, "attributes",
                     [](Dataset& open) { return open.catalog()->attributes; });
}

riffle_status riffle_step_attributes(const riffle_dataset* dataset, int64_t step,
                                     riffle_values** attributes) {
  return give_values(dataset, attributes, "attributes",
                     [step](Dataset& open) { return manifest_of(open, step)->attributes; });
}

riffle_status riffle_dataset_stats(const riffle_dataset* dataset, riffle_values** stats) {
  return give_values(dataset, stats, "stats", [](Dataset& open) {
    Values counters;
    open.counters().report(counters);
    return counters;
  });
}
