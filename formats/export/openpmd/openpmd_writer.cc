#include "formats/export/openpmd/openpmd_writer.h"

#include <algorithm>
#include <ctime>
#include <forward_list>
#include <map>
#include <utility>

#include "formats/export/openpmd/column_units.h"
#include "formats/export/step_writer.h"
#include "formats/hdf5/openpmd_fields.h"

namespace riffle::exporting {
namespace {

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S %z", &local)};
}

// An expression may be longer than a field's name can be, or have tabs and line ends.
std::string name_for_replay(const Column& column, const RecordPlan& record) {
  const bool is_name = column.name.size() <= RIFFLE_MAX_NAME_LENGTH &&
                       column.name.find_first_of("\t\n\v\f\r") == std::string::npos;
  return is_name ? column.name : record.name;
}

// Values are those of one physical particle, and these add up over a macroparticle.
bool is_extensive(const RecordPlan& record) {
  const Dimension& is = record.dimension;
  return record.name == "weighting" || record.name == "momentum" || is == kMass || is == kCharge ||
         is == kMomentum || is == kEnergy;
}

class OpenPmdWriter : public StepWriter {
 public:
  OpenPmdWriter(FilePattern files, std::vector<Column> all, Origin origin, SpeciesPlan plan)
      : StepWriter(std::move(all)),
        files_(std::move(files)),
        origin_(std::move(origin)),
        plan_(std::move(plan)) {
    for (const RecordPlan& record : plan_.records) {
      for (const ComponentPlan& component : record.components) {
        if (!component.column) continue;
        add_dataset(*component.column, type_in(record, component), component.offset);
      }
    }
    // A path that cannot be written fails before any row is read.
    if (!files_.is_series() || !origin_.steps.empty()) open_file();
  }

  void finish() override {
    finish_step();
    write_empty_steps(origin_.steps.size());
    if (output_) close_file();
    for (StagedFile& file : staged_) file.commit();
  }

 private:
  riffle_type type_in(const RecordPlan& record, const ComponentPlan& component) const {
    const riffle_type own = columns()[*component.column].type;
    return record.name == "id" || !is_numeric(own) ? RIFFLE_U64 : own;
  }

  const Hdf5Output& output() const override { return *output_; }

  void open_file() {
    staged_.emplace_front(files_.is_series() ? files_.path_of(origin_.steps[next_])
                                             : files_.path());
    const Hdf5Output& out = output_.emplace(staged_.front(), Hdf5Output::Version::k18);
    const hid_t root = out.root();
    out.attach_text(root, "openPMD", "1.1.0");
    out.attach_number<uint32_t>(root, "openPMDextension", 0);
    out.attach_text(root, "basePath", "/data/%T/");
    out.attach_text(root, "particlesPath", "particles/");
    out.attach_text(root, "iterationEncoding", files_.is_series() ? "fileBased" : "groupBased");
    out.attach_text(root, "iterationFormat", files_.is_series() ? files_.name() : "/data/%T/");
    out.attach_text(root, "software", "Riffle");
    out.attach_text(root, "softwareVersion", origin_.riffle_version);
    out.attach_text(root, "date", date_now());
    for (const char* name : {"author", "comment"}) {
      if (const std::string text = text_of(origin_, name); !text.empty()) {
        out.attach_text(root, name, text);
      }
    }
    attach_all(root, kExportedAttribute, origin_.attributes);
    list_fields(root);
    out.create_group(root, "data");
  }

  void close_file() {
    output_->close();
    output_.reset();
    staged_.front().seal();
  }

  void attach_all(hid_t object, const char* prefix, const Values& attributes) const {
    for (const Value& value : attributes.all()) {
      const std::string name = prefix + value.name;
      const void* data = value.storage.data();
      if (value.type == RIFFLE_TEXT) {
        output_->attach_text(object, name, {static_cast<const char*>(data), value.count});
      } else if (value.count == 1) {
        output_->attach_scalar(object, name, value.type, data);
      } else if (value.count > 1) {
        output_->attach_array(object, name, value.type, data, value.count);
      }
    }
  }

  void list_fields(hid_t root) const {
    std::map<size_t, std::string> lines;  // by column
    for (const RecordPlan& record : plan_.records) {
      for (const ComponentPlan& component : record.components) {
        if (!component.column || component.offset > 0) continue;
        const Column& column = columns()[*component.column];
        const bool is_axis = !component.axis.empty() && is_numeric(column.type);
        lines[*component.column] =
            concat(record.name, is_axis ? concat('/', component.axis) : "", '\t',
                   name_for_replay(column, record), '\t', type_name(column.type), '\t', column.unit,
                   '\t', exported_scale(component.unit_si, record.dimension));
        if (column.name == origin_.key) output_->attach_text(root, kExportedKey, column.name);
        if (column.name == origin_.id) output_->attach_text(root, kExportedId, column.name);
        if (column.name == origin_.weight) output_->attach_text(root, kExportedWeight, column.name);
      }
    }
    output_->attach_number(root, kExportedTimeUnit, plan_.time_unit_si);
    size_t number = 0;
    for (const auto& [column, line] : lines) {
      output_->attach_text(root, concat(kExportedField, number++), line);
    }
  }

  void write_empty_steps(size_t end) {
    while (next_ < end) {
      create_iteration(0, /*grows=*/false);
      end_step({});
    }
  }

  std::vector<Hdf5Id> begin_step(const Step& step, bool grows) override {
    write_empty_steps(std::ranges::lower_bound(origin_.steps, step.number) - origin_.steps.begin());
    if (next_ == origin_.steps.size() || origin_.steps[next_] != step.number) {
      fail(RIFFLE_INTERNAL_ERROR, "step ", step.number, " was not chosen");
    }
    return create_iteration(step.rows, grows);
  }

  // Only now is the number of particles known, which a constant has as its shape.
  void end_step(const Step& step) override {
    for (const Hdf5Id& constant : constants_) {
      output_->attach_array(constant, "shape", RIFFLE_U64, &step.rows, 1);
    }
    constants_.clear();
    ++next_;
    if (files_.is_series()) close_file();
  }

  // Without an attribute, it is the mean since the step before or until the next, or else 0.
  double time_step(const Values& attributes) const {
    for (const Values* each : {&attributes, &origin_.attributes}) {
      if (const auto dt = number_of(*each, "dt")) return *dt;
    }
    const size_t later = std::max<size_t>(next_, 1);
    if (later >= origin_.steps.size()) return 0;
    return (origin_.times[later] - origin_.times[later - 1]) /
           static_cast<double>(origin_.steps[later] - origin_.steps[later - 1]);
  }

  std::vector<Hdf5Id> create_iteration(uint64_t rows, bool grows) {
    if (!output_) open_file();
    const Hdf5Output& out = *output_;
    const int64_t number = origin_.steps[next_];
    const Values attributes = origin_.step_attributes(number);
    const Hdf5Id iteration = out.create_group(out.root(), concat("data/", number));
    out.attach_number(iteration, "time", origin_.times[next_]);
    out.attach_number(iteration, "dt", time_step(attributes));
    out.attach_number(iteration, "timeUnitSI", plan_.time_unit_si);
    const Hdf5Id species = out.create_group(out.create_group(iteration, "particles"), plan_.name);
    attach_all(species, "", attributes);

    std::vector<Hdf5Id> datasets;
    for (const RecordPlan& record : plan_.records) {
      const bool is_scalar = record.components.front().axis.empty();
      const Hdf5Id parent = is_scalar ? species : out.create_group(species, record.name);
      if (!is_scalar) describe(parent, record);
      for (const ComponentPlan& component : record.components) {
        Hdf5Id node = create_component(parent, record, component, rows, grows);
        if (is_scalar) describe(node, record);
        out.attach_number(node, "unitSI", component.unit_si);
        (component.column ? datasets : constants_).push_back(std::move(node));
      }
    }
    return datasets;
  }

  Hdf5Id create_component(hid_t parent, const RecordPlan& record, const ComponentPlan& component,
                          uint64_t rows, bool grows) const {
    const std::string& name = component.axis.empty() ? record.name : component.axis;
    if (!component.column) {
      Hdf5Id group = output_->create_group(parent, name);
      output_->attach_number(group, "value", component.constant);
      return group;
    }
    return output_->create_dataset(parent, name, type_in(record, component), rows, grows);
  }

  void describe(hid_t node, const RecordPlan& record) const {
    const Hdf5Output& out = *output_;
    out.attach_array(node, "unitDimension", RIFFLE_F64, record.dimension.data(),
                     record.dimension.size());
    out.attach_number(node, "timeOffset", 0.0);
    out.attach_number<uint32_t>(node, "macroWeighted", record.name == "weighting" ? 1 : 0);
    out.attach_number(node, "weightingPower", is_extensive(record) ? 1.0 : 0.0);
    if (!record.comment.empty()) out.attach_text(node, "comment", record.comment);
  }

  FilePattern files_;
  Origin origin_;
  SpeciesPlan plan_;
  size_t next_ = 0;                       // in origin_.steps: the first that has not ended
  std::forward_list<StagedFile> staged_;  // the newest first
  std::optional<Hdf5Output> output_;
  std::vector<Hdf5Id> constants_;  // of the step that has begun
};

}  // namespace

std::unique_ptr<TableWriter> make_openpmd_writer(FilePattern files, std::vector<Column> columns,
                                                 Origin origin, SpeciesPlan plan) {
  return std::make_unique<OpenPmdWriter>(std::move(files), std::move(columns), std::move(origin),
                                         std::move(plan));
}

}  // namespace riffle::exporting
