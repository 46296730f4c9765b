#include "formats/import/recognition.h"

#include <algorithm>
#include <array>

#include "formats/import/adios2/adios2_node.h"
#include "formats/import/adios2/bp_directory.h"
#include "formats/import/common/binary_file.h"
#include "formats/import/common/file_name.h"
#include "formats/import/lammps/lammps_items.h"
#include "formats/import/lammps/lammps_words.h"
#include "formats/import/npy/npy_array.h"
#include "formats/import/signatures.h"
#include "formats/import/vpic/vpic_dump.h"

#ifdef RIFFLE_IMPORT_HDF5
#include "formats/hdf5/h5part_fields.h"
#include "formats/import/hdf5/hdf5_node.h"
#endif

namespace riffle::importing {
namespace {

constexpr auto kFormats = std::to_array<FormatTraits>({
  {Format::kVpic, "a VPIC dump", open_vpic}, {Format::kHeaderless, "headerless", open_headerless},
      {Format::kLammps, "a LAMMPS dump", open_lammps}, {Format::kNpy, "a NumPy array", open_npy},
#if defined(RIFFLE_IMPORT_HDF5) || defined(RIFFLE_IMPORT_ADIOS2)
      {Format::kOpenPmd, "an openPMD file", open_openpmd},
#endif
#ifdef RIFFLE_IMPORT_HDF5
      {Format::kH5Part, "an H5Part file", open_h5part},
#endif
});

constexpr size_t kHeadBytes = 8192 + 8;
constexpr size_t kSmallestGzip = 20;

// The signature is at the start, or after a user block whose size is a power of two from 512.
bool is_hdf5(std::string_view head) {
  for (size_t at = 0; at < head.size(); at = std::max<size_t>(512, 2 * at)) {
    if (head.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

Format hdf5_format(const std::string& path) {
#ifdef RIFFLE_IMPORT_HDF5
  const TreeNode root = open_hdf5(path);
  if (root.attribute("openPMD")) return Format::kOpenPmd;
  if (root.attribute(kH5PartFieldsAttribute)) return Format::kH5Part;
  for (const std::string& name : root.children()) {
    if (name.starts_with("Step#")) return Format::kH5Part;
    if (name.starts_with("PartType")) fail(RIFFLE_DAMAGED, path, kGadget);
  }
  fail(RIFFLE_DAMAGED, path, " is HDF5, but neither openPMD (it has no attribute 'openPMD') nor ",
       "H5Part (it has no group Step#N)");
#else
  fail(RIFFLE_DAMAGED, path, " is HDF5, which this build cannot read; install HDF5's development ",
       "files and configure with -DRIFFLE_WITH_HDF5=ON");
#endif
}

Format adios2_format(const std::string& path) {
#ifdef RIFFLE_IMPORT_ADIOS2
  if (Adios2Opener().open(path, 0).value().attribute("openPMD")) return Format::kOpenPmd;
  fail(RIFFLE_DAMAGED, path, " is ADIOS2 output, but not openPMD (it has no attribute 'openPMD')");
#else
  fail(RIFFLE_DAMAGED, path,
       " is ADIOS2 (BP) output, which this build cannot read; install ADIOS2 ",
       "(conda-forge's libadios2, or Spack's adios2) and configure with -DRIFFLE_WITH_ADIOS2=ON, ",
       "or convert openPMD to HDF5 with openpmd-pipe");
#endif
}

// A few bytes of binary records may be printable by chance, so a very short file is not text.
bool is_text(std::string_view head) {
  const auto is_printable = [](char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || is_blank(c);
  };
  return head.size() >= 32 && head.find('\n') != std::string_view::npos &&
         std::ranges::all_of(head, is_printable);
}

// Fails with the objection, if there is one.
void examine(InputFile& file) {
  if (file.is_bp) {
    file.format = adios2_format(file.path);
    return;
  }
  const BinaryFile opened(file.path);
  std::string head(std::min<uint64_t>(file.size, kHeadBytes), '\0');
  opened.read(0, head.data(), head.size());
  if (head.empty()) fail(RIFFLE_DAMAGED, file.path, " is empty");
  // The signature, the only method, and flags without the reserved bits.
  file.gzip = head.starts_with("\x1f\x8b\x08") && head.size() > 3 && (head[3] & 0xe0) == 0;
  const std::string_view unread = unread_file_format(opened, head);

  // Set first, so that a file which one of these tests rejects is not taken for headerless.
  file.content = Content::kSignature;
  if (is_vpic_particle_dump(file.path, head)) {
    file.format = Format::kVpic;
  } else if (head.starts_with(kNpySignature)) {
    file.format = Format::kNpy;
  } else if (is_hdf5(head)) {
    file.format = hdf5_format(file.path);
  } else if (!unread.empty()) {
    fail(RIFFLE_DAMAGED, file.path, unread);
  }
  if (file.format != Format::kUnknown) return;

  // Headerless records may start with gzip's signature by chance. They fail to decompress here,
  // and so stay opaque.
  file.content = is_text(head) ? Content::kText : Content::kOpaque;
  if (is_lammps_dump(file.path)) {
    file.content = Content::kSignature;
    file.format = Format::kLammps;
  } else if (file.gzip && head.size() >= kSmallestGzip) {
    file.content = Content::kSignature;
    fail(RIFFLE_DAMAGED, file.path, " is compressed with gzip, which Riffle reads only for LAMMPS ",
         "text dumps; decompress it first");
  } else if (file.content == Content::kText) {
    fail(RIFFLE_DAMAGED, file.path, " is text, but not a LAMMPS dump, which has the line 'ITEM: ",
         "TIMESTEP'; load a table with numpy.genfromtxt and save it as .npy");
  } else if (file.named_by_user) {
    const std::string directory = concat(directory_of(file.path), ".");
    if (is_bp_directory(directory)) {
      file.content = Content::kSignature;
      fail(RIFFLE_DAMAGED, file.path, " is a part of ADIOS2 output; name the whole directory");
    }
    if (const std::string_view whole = unread_directory_format(directory); !whole.empty()) {
      file.content = Content::kSignature;
      fail(RIFFLE_DAMAGED, "the directory of ", file.path, whole);
    }
  }
}

}  // namespace

const FormatTraits& traits_of(Format format) {
  return kFormats.at(std::ranges::find(kFormats, format, &FormatTraits::format) - kFormats.begin());
}

InputFile recognise(InputFile file) {
  try {
    if (file.objection.empty()) examine(file);
  } catch (const Error& error) {
    file.objection = error.what();
  }
  return file;
}

}  // namespace riffle::importing
