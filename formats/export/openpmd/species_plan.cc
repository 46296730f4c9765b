#include "formats/export/openpmd/species_plan.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "formats/export/openpmd/column_units.h"

namespace riffle::exporting {
namespace {

// The standard's own records, and the names that openPMD-viewer takes to mean parts of them.
constexpr auto kReservedNames = std::to_array<const char*>(
    {"position", "positionOffset", "momentum", "weighting", "id", "mass", "charge",
     "particlePatches", "x", "y", "z", "r", "ux", "uy", "uz", "ur", "w"});

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

// openPMD allows only ASCII letters, digits and '_'.
std::string as_word(std::string_view name, const char* otherwise) {
  constexpr size_t kLongest = 200;
  std::string word;
  bool after_gap = false;
  for (const char c : name) {
    const bool was_after_gap = std::exchange(after_gap, !is_word_character(c));
    if (was_after_gap && !after_gap && !word.empty()) word += '_';
    if (!after_gap) word += c;
    if (c == '/') word += word.empty() ? "over" : "_over";
  }
  return word.empty() ? otherwise : word.substr(0, kLongest);
}

void add_to_list(std::string& list, std::string_view item) {
  list += concat(list.empty() ? "" : ", ", item);
}

class Planner {
 public:
  Planner(const std::vector<Column>& columns, const Origin& origin, const OpenPmdOptions& options)
      : columns_(columns),
        origin_(origin),
        options_(options),
        units_(column_units(columns, origin, options)) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = columns[i].name;
      if (find_column(columns, name) != i) {
        fail(RIFFLE_INVALID_ARGUMENT, "openPMD cannot hold two columns named '", name, "'");
      }
      if (name != "step" && name != "time") left_.insert(i);
    }
    if (left_.empty()) fail(RIFFLE_INVALID_ARGUMENT, "openPMD needs a field besides step and time");
  }

  SpeciesPlan plan() && {
    const std::string& given = options_.species;
    plan_.name = as_word(given.empty() ? text_of(origin_, "species") : given, "particles");
    if (!given.empty() && given != plan_.name) {
      fail(RIFFLE_INVALID_ARGUMENT, "--species: openPMD's names have only letters, digits and _");
    }
    note_large_options();
    add_time();
    add_position();
    const bool has_mass = add_mass();
    const bool has_momentum = add_momentum(has_mass);
    if (!has_mass) note_no_mass(has_momentum);
    add_charge();
    add_weighting();
    add_id();
    add_others();
    if (!unscaled_.empty()) {
      note("no scale is known for ", unscaled_, ", so readers will take the values for SI; ",
           "give one as in --unit x,y,z=5.3um --unit time=17.7fs");
    }
    return std::move(plan_);
  }

 private:
  template <typename... Parts>
  void note(const Parts&... parts) {
    plan_.notes.push_back(concat(parts...));
  }

  std::optional<SiUnit> unit_of(size_t column) const {
    return units_[column].empty() ? std::nullopt : parse_unit(units_[column], mass_);
  }

  // A numeric column that has no record yet, and whose unit does not contradict the dimension.
  std::optional<size_t> find(const std::string& name, const Dimension& dimension) const {
    const size_t column = find_column(columns_, name);
    if (!left_.contains(column) || !is_numeric(columns_[column].type)) return std::nullopt;
    const auto unit = unit_of(column);
    return !unit || unit->dimension == dimension ? std::optional(column) : std::nullopt;
  }

  // The components of the first of the `spellings` that has any, where '*' stands for the axis.
  RecordPlan find_vector(const char* name, const Dimension& dimension,
                         std::initializer_list<std::string_view> spellings) const {
    RecordPlan record{name, dimension};
    for (const std::string_view spelling : spellings) {
      for (const char axis : {'x', 'y', 'z'}) {
        std::string field(spelling);
        std::ranges::replace(field, '*', axis);
        if (const auto column = find(field, dimension)) {
          record.components.push_back({concat(axis), column});
        }
      }
      if (!record.components.empty()) break;
    }
    return record;
  }

  void add(RecordPlan record) {
    for (ComponentPlan& component : record.components) {
      if (!component.column) continue;
      left_.erase(*component.column);
      if (record.dimension == kDimensionless && record.name == "momentum") continue;
      if (const auto unit = unit_of(*component.column)) {
        component.unit_si = unit->size;
      } else if (record.dimension != kDimensionless) {
        add_to_list(unscaled_, columns_[*component.column].name);
      }
    }
    plan_.records.push_back(std::move(record));
  }

  // Such numbers are mostly in a simulation's own units, or in e, u or MeV.
  void note_large_options() {
    constexpr double kLarge = 1e-3;
    if (const double mass = options_.mass.value_or(0); mass >= kLarge) {
      note("took --mass to be ", mass, " kilograms for each particle");
    }
    if (const double charge = options_.charge.value_or(0); std::abs(charge) >= kLarge) {
      note("took --charge to be ", charge,
           " coulombs for each particle; elementary charges are written as in -1e");
    }
  }

  void add_time() {
    const size_t column = find_column(columns_, "time");
    if (const auto unit = column < columns_.size() ? unit_of(column) : std::nullopt) {
      plan_.time_unit_si = unit->size;
    } else if (std::ranges::any_of(origin_.times, [](double time) { return time != 0; })) {
      add_to_list(unscaled_, "time");
    }
  }

  void add_position() {
    RecordPlan position = find_vector("position", kLength, {"*", "*u"});
    if (position.components.empty()) {
      plan_.notes.emplace_back(
          "there is no column x, y or z of lengths, so the file lacks the position that openPMD "
          "requires, and strict readers may refuse it");
      return;
    }
    RecordPlan offset{"positionOffset", kLength};
    for (const ComponentPlan& each : position.components) {
      offset.components.push_back({each.axis, std::nullopt});
    }
    add(std::move(position));
    add(std::move(offset));
  }

  // VPIC's are in the simulation's own units.
  std::optional<double> stated(const char* name, const char* unit) {
    const Values& attributes = origin_.attributes;
    const bool is_vpic =
        attributes.find("cvac") != nullptr || attributes.find("charge_to_mass") != nullptr;
    const auto value = is_vpic ? std::nullopt : number_of(attributes, name);
    if (value && attributes.find("openPMD") == nullptr) {
      note("took the dataset's attribute ", name, ", ", *value, ", to be in ", unit, "; --", name,
           " replaces it");
    }
    return value;
  }

  // A column takes the place of the constant, unless the user gave that.
  bool add_scalar(const char* name, const Dimension& dimension, std::optional<size_t> column,
                  std::optional<double> constant, bool is_given) {
    if (is_given) column.reset();
    if (column || constant) add({name, dimension, {{"", column, constant.value_or(0)}}});
    return column || constant;
  }

  bool add_mass() {
    mass_ = options_.mass ? options_.mass : stated("mass", "kg");
    return add_scalar("mass", kMass, find("mass", kMass), mass_, options_.mass.has_value());
  }

  // openPMD-viewer cannot read a momentum without a mass, and leaves it as it is for a mass of 0.
  void note_no_mass(bool has_momentum) {
    if (has_momentum) {
      add({"mass", kMass, {{"", std::nullopt}}, "not known; 0 stands in for it"});
    }
    note("the mass is not known, so ",
         has_momentum ? "it is written as 0, and the momentum stays in its own unit"
                      : "none is written",
         "; give it with --mass KG, electron or proton");
  }

  bool add_momentum(bool has_mass) {
    RecordPlan momentum = find_vector("momentum", kMomentum, {"p*", "u*"});
    bool is_beta_gamma = false;
    std::string assumed;
    for (const ComponentPlan& component : momentum.components) {
      const size_t column = *component.column;
      if (units_[column].empty() && columns_[column].name.starts_with('u')) {
        units_[column] = "mc";
        add_to_list(assumed, columns_[column].name);
      }
      is_beta_gamma = is_beta_gamma || units_[column] == "mc";
    }
    if (!assumed.empty()) note("took ", assumed, " to be in units of mc; --unit gives another");
    if (is_beta_gamma && mass_.value_or(0) == 0) {
      if (has_mass && !mass_) {
        note("a momentum in units of m c needs one mass for all particles to be openPMD's ",
             "momentum; give it with --mass");
        return false;
      }
      momentum.dimension = kDimensionless;
      momentum.comment = "in units of m c";
    }
    if (momentum.components.empty()) return false;
    add(std::move(momentum));
    return true;
  }

  void add_charge() {
    auto column = find("charge", kCharge);
    // Without a unit, q may as well be a tag or a weight.
    if (const auto q = find("q", kCharge); !column && q && unit_of(*q)) column = q;
    const auto charge = options_.charge ? options_.charge : stated("charge", "C");
    if (!add_scalar("charge", kCharge, column, charge, options_.charge.has_value())) {
      note("the charge is not known, so none is written; give it as in --charge -1e");
    }
  }

  // WarpX's weighting is for each metre of a 2D run, but a w with a unit may be a velocity.
  void add_weighting() {
    for (const char* name : {"weighting", "w", "weight", origin_.weight.c_str()}) {
      const size_t column = find_column(columns_, name);
      if (!left_.contains(column) || !is_numeric(columns_[column].type)) continue;
      if (columns_[column].name != "weighting" && !units_[column].empty() && units_[column] != "1")
        continue;
      add({"weighting", unit_of(column).value_or(SiUnit()).dimension, {{"", column}}});
      return;
    }
  }

  void add_id() {
    const auto id = std::ranges::find_if(columns_, &Column::is_id);
    const size_t column = id - columns_.begin();
    if (left_.erase(column) > 0) plan_.records.push_back({"id", kDimensionless, {{"", column}}});
  }

  // openPMD-api reads neither text nor a second dimension, so bytes become words of u64.
  std::vector<ComponentPlan> components_of(size_t column) const {
    const riffle_type type = columns_[column].type;
    if (is_numeric(type)) return {{"", column}};
    std::vector<ComponentPlan> words;
    for (size_t offset = 0; offset < type_size(type); offset += sizeof(uint64_t)) {
      words.push_back({concat(words.size()), column, 0, 1, offset});
    }
    return words;
  }

  void add_others() {
    std::set<std::string> taken(kReservedNames.begin(), kReservedNames.end());
    std::string renamed, unknown;
    // The columns whose names can stay get them first.
    for (const bool may_rename : {false, true}) {
      for (const size_t column : std::vector(left_.begin(), left_.end())) {
        const std::string& own = columns_[column].name;
        std::string name = as_word(own, "field");
        while (may_rename && taken.contains(name)) name += '_';
        if ((name != own && !may_rename) || !taken.insert(name).second) continue;
        if (name != own) add_to_list(renamed, concat("'", own, "' as ", name));
        const std::string& text = units_[column];
        const auto unit = unit_of(column);
        // A unit that lacks only the mass has had its note.
        if (!parse_unit(text, /*mass=*/1)) add_to_list(unknown, concat(own, " ('", text, "')"));
        add({name, unit ? unit->dimension : kDimensionless, components_of(column),
             unit || text.empty() ? "" : "in units of " + text});
      }
    }
    if (!renamed.empty()) note("for openPMD, wrote ", renamed);
    if (!unknown.empty()) {
      note("wrote ", unknown, " without a dimension, as the unit is not known; --unit gives one");
    }
  }

  const std::vector<Column>& columns_;
  const Origin& origin_;
  const OpenPmdOptions& options_;
  std::vector<std::string> units_;  // by column
  std::set<size_t> left_;           // the columns that have no record yet
  std::optional<double> mass_;      // of every particle, in kg
  std::string unscaled_;
  SpeciesPlan plan_;
};

}  // namespace

SpeciesPlan plan_species(const std::vector<Column>& columns, const Origin& origin,
                         const OpenPmdOptions& options) {
  return Planner(columns, origin, options).plan();
}

std::optional<double> number_of(const Values& attributes, std::string_view name) {
  const Value* value = attributes.find(name);
  if (value == nullptr || !is_numeric(value->type) || value->count != 1) return std::nullopt;
  const double number = visit_numeric(value->type, [value]<typename T>(T) {
    return static_cast<double>(load<T>(value->storage.data()));
  });
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace riffle::exporting
