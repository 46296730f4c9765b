#include "formats/import/openpmd/openpmd_records.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace riffle::importing {
namespace {

// Such as "kg m s^-1", from the powers of the seven base units.
std::string unit_of(const std::vector<double>& powers) {
  constexpr std::array<const char*, 7> kBaseUnits{"m", "kg", "s", "A", "K", "mol", "cd"};
  std::string unit;
  if (powers.size() != kBaseUnits.size()) return unit;
  for (const size_t i : {1, 0, 3, 2, 4, 5, 6}) {
    if (powers[i] == 0) continue;
    unit += concat(unit.empty() ? "" : " ", kBaseUnits[i]);
    if (powers[i] != 1) unit += concat("^", powers[i]);
  }
  return unit;
}

bool is_component(const TreeNode& node) { return node.is_dataset() || node.attribute("value"); }

// These are known by name. Their length cannot tell, because a bunch may have just six particles.
bool describes_whole_bunch(std::string_view record) {
  return (record.starts_with("phaseSpace") && record.ends_with("Moment")) ||
         record == "particleCoordinatesToGlobalTransformation";
}

// Other values depend on these, so they cannot be left out.
bool is_essential(std::string_view record) {
  return record == "position" || record == "momentum" || record == "id" || record == "mass" ||
         record == "weighting" || record.ends_with("Offset");
}

std::vector<std::string> record_names(const TreeNode& species) {
  std::vector<std::string> names = species.children();
  std::erase(names, "particlePatches");
  for (const char* leading : {"id", "momentum", "position"}) {
    if (std::erase(names, leading) > 0) names.insert(names.begin(), leading);
  }
  return names;
}

// Why the node is not a component with a number for each particle, or "" if it is one.
std::string objection_to_component(const TreeNode& node, CommonLength& length) {
  const bool is_dataset = node.is_dataset();
  const std::optional<Attribute> value = is_dataset ? std::nullopt : node.attribute("value");
  if (!is_dataset && !value) {
    return node.where() + " is neither a dataset nor a constant with the attribute 'value'";
  }
  if (!is_numeric(value ? value->type : node.value_type())) {
    return node.where() + " does not hold real numbers";
  }
  if (!is_dataset) return "";
  const std::string objection = objection_to(node);
  return objection.empty() ? length.add(node.shape().front(), node) : objection;
}

// A constant's shape counts only if there is no dataset, because FBPIC writes 1 or leaves it out.
uint64_t count_of_constants(const TreeNode& species,
                            const std::vector<OpenPmdComponent>& components) {
  std::optional<double> count = species.number("numParticles");
  for (const OpenPmdComponent& component : components) {
    count = std::max(count, component.node.number("shape"));
  }
  if (!count && components.empty()) return 0;
  if (!count || !(*count >= 0 && *count < 0x1p53)) {
    fail(RIFFLE_DAMAGED, species.where(), " has only constants, and no attribute 'shape' that ",
         "gives the number of particles");
  }
  return static_cast<uint64_t>(*count);
}

}  // namespace

std::string OpenPmdComponent::column_name() const {
  if (axis.empty()) return record;
  if (record == "position") return axis;
  return (record == "momentum" ? "p" : record + "_") + axis;
}

std::vector<double> OpenPmdComponent::read(Interval rows,
                                           const std::vector<double>& weights) const {
  std::vector<double> values(rows.size(), constant.value_or(0));
  if (!constant) node.read(rows, index, RIFFLE_F64, values.data());
  for (double& value : values) value *= unit_si;
  if (weighting_power == 0 || weights.empty()) return values;
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] /= weighting_power == 1 ? weights[i] : std::pow(weights[i], weighting_power);
  }
  return values;
}

std::vector<std::byte> OpenPmdComponent::read_stored(Interval rows) const {
  const size_t size = type_size(type);
  std::vector<std::byte> values(rows.size() * size);
  if (const auto value = constant ? node.attribute("value") : std::nullopt) {
    for (size_t at = 0; at < values.size(); at += size) {
      std::memcpy(&values[at], value->bytes.data(), size);
    }
  } else {
    node.read(rows, index, type, values.data());
  }
  return values;
}

OpenPmdRecords::OpenPmdRecords(const TreeNode& species) {
  for (const std::string& name : record_names(species)) {
    const TreeNode record = species.child(name);
    if (describes_whole_bunch(name)) {
      left_out_.push_back({name, record.where() + " describes the bunch and not each particle"});
    } else if (is_component(record)) {
      add(name, record, "");
    } else {
      for (const std::string& axis : record.children()) add(name, record, axis);
    }
  }
  count_ = length_.empty() ? count_of_constants(species, components_) : length_.value();
}

void OpenPmdRecords::add(const std::string& name, const TreeNode& record, const std::string& axis) {
  OpenPmdComponent component{name, axis, record.child(axis)};
  const TreeNode& node = component.node;
  if (std::string objection = objection_to_component(node, length_); !objection.empty()) {
    if (is_essential(name)) fail(RIFFLE_DAMAGED, objection);
    left_out_.push_back({component.column_name(), std::move(objection)});
    return;
  }
  // Version 1 gives the dimension on the record, and version 2 may give it on the component.
  const auto powers =
      (node.attribute("unitDimension") ? node : record).numbers<double>("unitDimension");
  component.unit = unit_of(powers);
  component.dimensionless = !powers.empty() && component.unit.empty();
  component.unit_si = node.number("unitSI").value_or(1);
  if (name != "weighting" && record.number("macroWeighted").value_or(0) != 0) {
    component.weighting_power = record.number("weightingPower").value_or(0);
  }
  if (const auto value = node.is_dataset() ? std::nullopt : node.attribute("value")) {
    component.type = value->type;
    component.constant = node.number("value");
    components_.push_back(std::move(component));
    return;
  }
  component.type = node.value_type();
  for (const std::string& column : axes_of(node.shape())) {
    component.axis = axis.empty() || column.empty() ? axis + column : concat(axis, "_", column);
    components_.push_back(component);
    ++component.index;
  }
}

const OpenPmdComponent* OpenPmdRecords::find(const std::string& record,
                                             const std::string& axis) const {
  const auto found = std::ranges::find_if(components_, [&](const OpenPmdComponent& component) {
    return component.record == record && component.axis == axis;
  });
  return found == components_.end() ? nullptr : &*found;
}

const OpenPmdComponent* OpenPmdRecords::offset_of(const OpenPmdComponent& component) const {
  return component.record == "id" ? nullptr : find(component.record + "Offset", component.axis);
}

std::vector<double> OpenPmdRecords::read_weights(Interval rows) const {
  const OpenPmdComponent* weighting = find("weighting");
  return weighting == nullptr ? std::vector<double>() : weighting->read(rows, {});
}

std::vector<double> OpenPmdRecords::read_total(const OpenPmdComponent& component, Interval rows,
                                               const std::vector<double>& weights) const {
  std::vector<double> values = component.read(rows, weights);
  if (const OpenPmdComponent* offset = offset_of(component)) {
    const std::vector<double> offsets = offset->read(rows, weights);
    for (size_t i = 0; i < values.size(); ++i) values[i] += offsets[i];
  }
  return values;
}

}  // namespace riffle::importing
