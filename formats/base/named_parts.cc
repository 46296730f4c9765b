#include "formats/base/named_parts.h"

#include <algorithm>

namespace riffle {

void NamedParts::add(std::string_view name, Need need, Bytes data) {
  parts_.push_back({std::string(name), need, {data.begin(), data.end()}});
}

void NamedParts::add_numbers(std::string_view name, Need need,
                             std::initializer_list<uint64_t> numbers) {
  ByteWriter out;
  for (const uint64_t number : numbers) out.varint(number);
  add(name, need, out.bytes());
}

std::optional<Buffer> NamedParts::take(std::string_view name) {
  const auto part = std::ranges::find(parts_, name, &Part::name);
  if (part == parts_.end()) return std::nullopt;
  Buffer data = std::move(part->data);
  parts_.erase(part);
  expect(std::ranges::find(parts_, name, &Part::name) == parts_.end(), "a part occurs twice");
  return data;
}

void NamedParts::expect_none_required() const {
  for (const Part& part : parts_) {
    if (part.need == Need::optional) continue;
    fail(RIFFLE_NEWER_FORMAT, "it has a part '", part.name,
         "' that this Riffle does not know; upgrade Riffle");
  }
}

void NamedParts::encode(ByteWriter& out) const {
  out.varint(parts_.size());
  for (const Part& part : parts_) {
    out.text(part.name);
    out.fixed(part.need);
    out.blob(part.data);
  }
}

NamedParts NamedParts::decode(ByteReader& in) {
  NamedParts parts;
  for (size_t left = in.rest().empty() ? 0 : in.count(3); left > 0; --left) {
    const std::string_view name = in.text();
    const auto need = static_cast<Need>(in.varint_up_to(1));
    parts.add(name, need, in.blob());
  }
  return parts;
}

}  // namespace riffle
