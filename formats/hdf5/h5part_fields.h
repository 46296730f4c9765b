// An H5Part export without rows has no step groups, so it lists its fields in a file attribute.
#pragma once

namespace riffle {

// Text with one line for each field: its name, type and unit, which hold no tabs, between tabs.
constexpr const char* kH5PartFieldsAttribute = "riffle_fields";

}  // namespace riffle
