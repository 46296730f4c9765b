// The attributes that let an H5Part export be read back as it was.
#pragma once

namespace riffle {

// Of a file without rows, which has no step groups. Text with one line for each field: its name,
// type and unit, which hold no tabs, between tabs.
constexpr const char* kH5PartFieldsAttribute = "riffle_fields";

// Of a dataset that only repeats the named one in a type that ParaView shows.
constexpr const char* kH5PartCopyAttribute = "riffle_copy_of";

}  // namespace riffle
