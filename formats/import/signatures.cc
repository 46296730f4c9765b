// Headerless records can start with anything, so each signature is as long as its format allows.
#include "formats/import/signatures.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "formats/base/words.h"
#include "formats/import/lammps/lammps_words.h"
#include "formats/schema/field_type.h"

namespace riffle::importing {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kAdios2 =
    " is ADIOS2 output, but not a BP4 or BP5 directory; name the whole directory, or convert BP3 "
    "with openpmd-pipe";
constexpr std::string_view kAmrex =
    " is an AMReX plotfile or checkpoint, which Riffle does not read; have the simulation write "
    "openPMD in HDF5, or load the particles with yt and save them as .npy";
constexpr std::string_view kLammpsBinary =
    " is a LAMMPS binary dump; convert it to text with LAMMPS's tool binary2txt";
constexpr std::string_view kXyz =
    " is an XYZ file, which Riffle does not read; write a LAMMPS text dump ('dump custom'), or "
    "convert it to one with OVITO";
constexpr std::string_view kParquet =
    " is a Parquet file, which Riffle does not read; convert it with "
    "numpy.save(FILE, pandas.read_parquet(PATH).to_records(index=False))";
constexpr std::string_view kOtherDumpStyle =
    " is a dump of the style cfg, dcd or yaml, which Riffle does not read; write a LAMMPS text "
    "dump ('dump custom'), or convert it to one with OVITO";
constexpr std::string_view kUtf16 = " is UTF-16 text; save it as UTF-8";

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view format;
};

constexpr std::string_view kAdios2Tag = "ADIOS-BP v";
constexpr auto kSignatures = std::to_array<Signature>({
    {0, kAdios2Tag, kAdios2},
    {0, "HyperCLaw-V", kAmrex},
    {0, "Version_Two_Dot_", kAmrex},
    {0, "CheckPointVersion_", kAmrex},
    {0, "\x08\0\0\0HEAD"sv, kGadget},
    {0, "\0\0\0\x08HEAD"sv, kGadget},
    {8, "DUMPATOM", kLammpsBinary},
    {8, "DUMPCUSTOM", kLammpsBinary},
    {0, "LammpS RestartT",
     " is a LAMMPS restart file; write its atoms as text with read_restart and write_dump"},
    {0, "Number of particles = ", kOtherDumpStyle},
    {0, "\x54\0\0\0CORD"sv, kOtherDumpStyle},
    {0, "---\ncreator: LAMMPS", kOtherDumpStyle},
    {0, "PAR1\x15", kParquet},
    {0, "\x28\xb5\x2f\xfd", " is compressed with zstd; decompress it first, with unzstd"},
    {4, "1AY&SY", " is compressed with bzip2; decompress it first, with bunzip2"},
    {0, "\xfd\x37zXZ", " is compressed with xz; decompress it first, with unxz"},
    {0, "\xff\xfeI\0T\0"sv, kUtf16},
    {0, "\xfe\xff\0I\0T"sv, kUtf16},
});

std::string_view by_signature(std::string_view head) {
  for (const auto& [offset, bytes, format] : kSignatures) {
    if (head.size() > offset && head.substr(offset).starts_with(bytes)) return format;
  }
  return {};
}

// BP3 has its tag only in a footer.
bool has_bp3_footer(const BinaryFile& file) {
  constexpr uint64_t kFooterSize = 56;
  const uint64_t size = file.size();
  if (size < kFooterSize) return false;
  std::string tag(kAdios2Tag.size(), '\0');
  file.read(size - kFooterSize, tag.data(), tag.size());
  return tag == kAdios2Tag;
}

// Gadget's first format is Fortran records: a header of 256 bytes that starts with six counts, and
// then the positions of that many particles.
bool is_gadget(std::string_view head, bool big_endian) {
  if (head.size() < 268) return false;
  const auto word = [&](size_t offset) {
    const auto value = load<uint32_t>(head.data() + offset);
    return big_endian ? __builtin_bswap32(value) : value;
  };
  uint32_t particles = 0;
  for (size_t type = 0; type < 6; ++type) particles += word(4 + 4 * type);
  return word(0) == 256 && word(260) == 256 && particles > 0 &&
         (word(264) == 12 * particles || word(264) == 24 * particles);
}

// A count, a comment, and then an atom's name and position.
bool is_xyz(std::string_view head) {
  std::array<std::string_view, 3> lines;
  for (std::string_view& line : lines) {
    line = head.substr(0, head.find('\n'));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
  }
  const std::vector<std::string> atom = split_words(lines[2]);
  return parse_number<uint64_t>(lines[0]) && atom.size() >= 4 &&
         std::all_of(atom.begin() + 1, atom.begin() + 4, is_number);
}

}  // namespace

std::string_view unread_file_format(const BinaryFile& file, std::string_view head) {
  if (const std::string_view format = by_signature(head); !format.empty()) return format;
  if (is_gadget(head, false) || is_gadget(head, true)) return kGadget;
  if (is_xyz(head)) return kXyz;
  if (head.starts_with("PK\x03\x04") && head.find(".npy") != std::string_view::npos) {
    return " is a NumPy .npz archive; save its columns as one structured array, with numpy.save";
  }
  if (head.starts_with("ITEM:") && head.find("\rITEM:") != std::string_view::npos) {
    return " ends its lines with CR alone; save it with LF or CRLF";
  }
  return has_bp3_footer(file) ? kAdios2 : "";
}

std::string_view unread_directory_format(const std::string& path) {
  std::string head(32, '\0');
  std::ifstream(path + "/Header").read(head.data(), std::ssize(head));
  return by_signature(head) == kAmrex ? kAmrex : "";
}

}  // namespace riffle::importing
