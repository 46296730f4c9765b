#include "formats/import/openpmd/openpmd_species.h"

#include <algorithm>
#include <set>

#include "formats/import/common/conversion.h"

namespace riffle::importing {
namespace {

bool is_id(const OpenPmdComponent& component) {
  return component.record == "id" && component.axis.empty();
}

// FBPIC declares its mass to be a length. A dataset that already has that unit keeps it.
std::string unit_of_column(const OpenPmdComponent& component, const InputOptions& options) {
  if (component.record != "mass" || component.unit != "m") return component.unit;
  const Field* existing = options.appended_to ? options.appended_to->find("mass") : nullptr;
  return existing != nullptr && existing->unit == "m" ? "m" : "kg";
}

// Signed IDs keep their bits, so that negative ones stay distinct.
std::vector<std::byte> read_ids(const OpenPmdComponent& id, Interval rows) {
  std::vector<std::byte> stored = id.read_stored(rows);
  if (id.type == RIFFLE_U64 || id.type == RIFFLE_I64) return stored;
  std::vector<std::byte> ids(rows.size() * sizeof(uint64_t));
  if (!convert(id.type, stored.data(), type_size(id.type), rows.size(), RIFFLE_I64, ids.data())) {
    fail(RIFFLE_DAMAGED, id.node.where(), " holds an ID that is not a whole number of 64 bits");
  }
  return ids;
}

}  // namespace

OpenPmdSpecies::OpenPmdSpecies(const TreeNode& iteration, const TreeNode& group, int64_t number,
                               const InputOptions& options)
    : root_(group.root()), records_(group) {
  describe_step(iteration, group, number);
  outline_.records = records_.count();
  outline_.left_out = records_.left_out();
  if (wants_energy(options)) energy_ = find_energy(group, records_, options.mass, outline_);
  if (energy_) outline_.add_column(energy_field(energy_->source));
  list_columns(options);
}

void OpenPmdSpecies::describe_step(const TreeNode& iteration, const TreeNode& group,
                                   int64_t number) {
  const double time_unit = iteration.number("timeUnitSI").value_or(1);
  const auto time = iteration.number("time");
  outline_.time = time ? *time * time_unit : static_cast<double>(number);
  outline_.attributes = group.attributes();
  if (const auto dt = iteration.number("dt")) {
    outline_.attributes.push_back(number_attribute<double>("dt", {*dt * time_unit}));
  }
}

void OpenPmdSpecies::list_columns(const InputOptions& options) {
  // An offset is added to its record, unless the dataset that is appended to has the offset as a
  // field of its own: a field must mean the same in all steps.
  std::set<const OpenPmdComponent*> added;
  for (const OpenPmdComponent& component : records_.components()) {
    const OpenPmdComponent* offset = records_.offset_of(component);
    if (offset == nullptr) continue;
    if (options.appended_to && options.appended_to->find(offset->column_name()) != nullptr) {
      outline_.notes.push_back(concat("did not add ", offset->record, " to ", component.record,
                                      ", because the dataset has it as a field of its own"));
    } else {
      added.insert(offset);
    }
  }
  for (const OpenPmdComponent& component : records_.components()) {
    if (added.contains(&component)) continue;
    outline_.add_column(
        {component.column_name(), type_of_column(component), unit_of_column(component, options)});
    columns_.push_back(
        {outline_.columns.back(), &component, added.contains(records_.offset_of(component))});
    if (component.weighting_power != 0 && records_.find("weighting") == nullptr) {
      outline_.notes.push_back(
          concat("there is no weighting, so ", component.record, " is that of a macroparticle"));
    }
  }
}

riffle_type OpenPmdSpecies::type_of_column(const OpenPmdComponent& component) const {
  if (is_id(component)) return RIFFLE_U64;
  const bool is_scaled = component.unit_si != 1 || records_.offset_of(component) != nullptr ||
                         (component.weighting_power != 0 && records_.find("weighting") != nullptr);
  // These are real numbers even where a script has written a 0 without a decimal point.
  const bool is_quantity = component.record == "position" || component.record == "momentum" ||
                           (component.constant && !component.unit.empty());
  return is_integer(component.type) && !is_scaled && !is_quantity ? component.type : RIFFLE_F64;
}

std::vector<Attribute> OpenPmdSpecies::dataset_attributes() const {
  std::vector<Attribute> attributes;
  for (const char* name : {"mass", "charge"}) {
    const OpenPmdComponent* found = records_.find(name);
    if (found != nullptr && found->constant && found->weighting_power == 0) {
      attributes.push_back(number_attribute<double>(name, {*found->constant * found->unit_si}));
    }
  }
  // Of two attributes with one name, the later holds.
  if (energy_ && energy_->mass) {
    attributes.push_back(number_attribute<double>("mass", {*energy_->mass}));
  }
  for (const char* name : {"openPMD", "software", "softwareVersion", "author", "date", "comment"}) {
    if (auto attribute = root_.attribute(name)) attributes.push_back(std::move(*attribute));
  }
  return attributes;
}

void OpenPmdSpecies::read(Interval rows, const Consumer& consume) const {
  const std::vector<double> weights = records_.read_weights(rows);
  const auto inputs = energy_ ? energy_->inputs : std::vector<const OpenPmdComponent*>();
  std::vector<std::vector<double>> totals(inputs.size());
  for (const auto& [field, component, adds_offset] : columns_) {
    if (field.type != RIFFLE_F64) {
      consume(
          field,
          (is_id(*component) ? read_ids(*component, rows) : component->read_stored(rows)).data());
      continue;
    }
    std::vector<double> values = adds_offset ? records_.read_total(*component, rows, weights)
                                             : component->read(rows, weights);
    consume(field, values.data());
    // What the energy needs is kept, so that it is read only once.
    const size_t input = std::ranges::find(inputs, component) - inputs.begin();
    if (input < inputs.size() && (adds_offset || records_.offset_of(*component) == nullptr)) {
      totals[input] = std::move(values);
    }
  }
  if (!energy_) return;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (totals[i].empty()) totals[i] = records_.read_total(*inputs[i], rows, weights);
  }
  consume(outline_.columns.front(), energy_->compute(rows, totals, weights).data());
}

}  // namespace riffle::importing
