#include "tests/model/calls.h"

namespace riffle::model {

Handle<riffle_options> make_options(std::string_view settings) {
  auto options = made(riffle_options_destroy, riffle_options_create);
  while (!settings.empty()) {
    const std::string_view word = settings.substr(0, settings.find(' '));
    settings.remove_prefix(std::min(settings.size(), word.size() + 1));
    if (word.empty()) continue;
    const std::string name(word.substr(0, word.find('=')));
    const std::string value(word.substr(name.size() + 1));
    must(riffle_options_set(options.get(), name.c_str(), value.c_str()));
  }
  return options;
}

Handle<riffle_schema> make_schema(const RecordType& type) {
  auto schema = made(riffle_schema_destroy, riffle_schema_create);
  for (const Field& field : type.fields()) {
    must(riffle_schema_add(schema.get(), field.name, field.type, nullptr));
  }
  return schema;
}

Handle<riffle_options> writer_options(const RecordType& type, const std::string& settings) {
  const std::string id = type.indexed ? "id=id " : "";
  const std::string precision =
      type.speed_bits > 0 ? "precision=speed:" + std::to_string(type.speed_bits) + "bits " : "";
  return make_options(id + precision + "key=key memory=4MiB stall=inf " + settings);
}

std::string text_in(const Handle<riffle_values>& values, const char* name) {
  const char* text = nullptr;
  must(riffle_values_text(values.get(), name, &text));
  return text;
}

}  // namespace riffle::model
