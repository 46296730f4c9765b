// The part of Python's literal syntax in which NumPy writes the header of a .npy file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace riffle::importing {

struct PythonLiteral {
  enum class Kind { kWord, kString, kSequence };

  // Strings come out as UTF-8. Fails with a message that lacks the file.
  static PythonLiteral parse(std::string_view text, bool is_latin1);

  // The value of a dictionary's key. Fails if there is none.
  const PythonLiteral& at(std::string_view key) const;

  Kind kind = Kind::kWord;
  std::string text;  // of a string, or of a word such as 12 or True
  // Of a tuple or a list. A dictionary is a sequence in which keys and values alternate.
  std::vector<PythonLiteral> items;
};

}  // namespace riffle::importing
