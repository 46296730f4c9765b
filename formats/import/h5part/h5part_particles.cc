#include "formats/import/h5part/h5part_particles.h"

#include <algorithm>
#include <array>

#include "formats/base/words.h"
#include "formats/hdf5/h5part_fields.h"

namespace riffle::importing {
namespace {

// The format names no attribute for the time. These are the ones that OPAL and ParaView use.
double time_of(const TreeNode& step, int64_t number) {
  for (const Attribute& attribute : step.attributes()) {
    const std::string name = lower_case(attribute.name);
    if (is_numeric(attribute.type) && (name == "time" || name == "timevalue")) {
      return step.numbers<double>(attribute.name).front();
    }
  }
  return static_cast<double>(number);
}

// OPAL spells it "#beta#gamma".
bool is_beta_gamma(std::string unit) {
  std::erase_if(unit, [](char c) { return c == '#' || c == '*' || c == '_' || c == ' '; });
  return lower_case(unit) == "betagamma" || unit == "βγ" || unit == "mc";
}

// In kg m/s.
std::optional<double> size_of_momentum_unit(std::string_view unit) {
  constexpr double kElectronVolt = 1.602176634e-19 / kSpeedOfLight;
  constexpr std::array<std::pair<std::string_view, double>, 7> kUnits{{
      {"", 1},
      {"kg m s^-1", 1},
      {"kg m/s", 1},
      {"eV/c", kElectronVolt},
      {"keV/c", 1e3 * kElectronVolt},
      {"MeV/c", 1e6 * kElectronVolt},
      {"GeV/c", 1e9 * kElectronVolt},
  }};
  for (const auto& [name, size] : kUnits) {
    if (name == unit) return size;
  }
  return std::nullopt;
}

}  // namespace

H5PartParticles::H5PartParticles(const TreeNode& step, const TreeNode& group, int64_t number,
                                 const InputOptions& options)
    : root_(step.root()), mass_(options.mass) {
  outline_.time = time_of(step, number);
  outline_.attributes = step.attributes();
  if (group.path() != step.path()) {
    std::ranges::move(group.attributes(), std::back_inserter(outline_.attributes));
  }
  list_columns(group);
  if (wants_energy(options) && (mass_ || find("energy") == nullptr)) find_energy();
  if (energy_) outline_.add_column(energy_field(*energy_));
  for (Column& column : columns_) {
    outline_.add_column(column.field);
    column.field = outline_.columns.back();
  }
}

void H5PartParticles::list_columns(const TreeNode& group) {
  CommonLength length;
  for (const std::string& name : group.children()) {
    const TreeNode dataset = group.child(name);
    if (!dataset.is_dataset()) continue;  // such as H5Block's fields
    if (dataset.attribute(kH5PartCopyAttribute)) continue;
    if (std::string objection = objection_to(dataset); !objection.empty()) {
      outline_.left_out.push_back({name, std::move(objection)});
      continue;
    }
    const std::vector<uint64_t> shape = dataset.shape();
    const std::string difference = length.add(shape.front(), dataset);
    if (!difference.empty()) fail(RIFFLE_DAMAGED, difference);
    size_t index = 0;
    for (const std::string& axis : axes_of(shape)) {
      const Field field{axis.empty() ? name : concat(name, "_", axis), dataset.value_type(),
                        dataset.text("unit").value_or("")};
      columns_.push_back({field, dataset, index++});
    }
  }
  outline_.records = length.value();
}

const H5PartParticles::Column* H5PartParticles::find(const std::string& name) const {
  const auto found = std::ranges::find_if(
      columns_, [&](const Column& column) { return column.field.name == name; });
  return found == columns_.end() ? nullptr : &*found;
}

// OPAL gives the units in attributes of the file.
std::string H5PartParticles::unit_of(const Column& column) const {
  const Field& field = column.field;
  return field.unit.empty() ? root_.text(field.name + "Unit").value_or("") : field.unit;
}

void H5PartParticles::find_energy() {
  // VPIC's U is beta gamma. Its dX tells such files from those where U is a fluid's velocity.
  const bool is_vpic = find("dX") != nullptr && find("px") == nullptr;
  for (const char* axis : {"x", "y", "z"}) {
    const Column* column = find(concat(is_vpic ? "U" : "p", axis));
    if (column != nullptr && is_numeric(column->field.type)) momentum_.push_back(column);
  }
  if (momentum_.size() < 3) {
    if (mass_ || !momentum_.empty()) {
      outline_.why_no_energy =
          is_vpic ? "it needs all of Ux, Uy and Uz" : "it needs all of px, py and pz";
    }
    return;
  }
  const std::string unit = unit_of(*momentum_[0]);
  const std::optional<double> size = size_of_momentum_unit(unit);
  if (unit != unit_of(*momentum_[1]) || unit != unit_of(*momentum_[2])) {
    outline_.why_no_energy = "the momentum's components have different units";
  } else if (is_vpic || is_beta_gamma(unit)) {
    energy_ = EnergySource::kBetaGamma;
    if (mass_) outline_.notes.emplace_back("the momentum is beta gamma, so --mass is not needed");
  } else if (!size) {
    outline_.why_no_energy = concat("the momentum's unit '", unit, "' is not known");
  } else if (!mass_) {
    outline_.why_no_energy = unit.empty()
                                 ? "the momentum has no unit; if it is in kg m/s, add --mass"
                                 : "the mass is not known; add --mass";
  } else {
    energy_ = *mass_ == 0 ? EnergySource::kMasslessMomentum : EnergySource::kMomentum;
    momentum_unit_ = *size;
    if (unit.empty()) outline_.notes.emplace_back("took px, py and pz to be in kg m/s");
  }
}

std::vector<Attribute> H5PartParticles::dataset_attributes() const {
  std::vector<Attribute> attributes = root_.attributes();
  if (mass_) attributes.push_back(number_attribute<double>("mass", {*mass_}));
  return attributes;
}

void H5PartParticles::read(Interval rows, const Consumer& consume) const {
  std::vector<std::byte> values;
  for (const auto& [field, dataset, index] : columns_) {
    values.resize(rows.size() * type_size(field.type));
    dataset.read(rows, index, field.type, values.data());
    consume(field, values.data());
  }
  if (!energy_) return;
  std::vector<std::vector<double>> components;
  for (const Column* column : momentum_) {
    std::vector<double>& component = components.emplace_back(rows.size());
    column->dataset.read(rows, column->index, RIFFLE_F64, component.data());
    for (double& value : component) value *= momentum_unit_;
  }
  const std::vector<double> masses(rows.size(), mass_.value_or(0));
  consume(outline_.columns.front(), energies_of(*energy_, components, masses).data());
}

}  // namespace riffle::importing
