// Reading files, and replacing them atomically.
#pragma once

#include "tac/support/Error.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <list>

namespace tac {

/// A text file that the build put into the library.
struct EmbeddedFile {
  StringLiteral path;
  StringLiteral text;
};

/// Maps a file; "-" is standard input. The buffer's identifier is `path`.
Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(StringRef path);

/// `text` without a leading UTF-8 byte-order mark.
StringRef withoutByteOrderMark(StringRef text);

/// Reads a file that people edit, such as a config or a CSV.
Expected<std::string> readTextFile(StringRef path);

using FileWriter = function_ref<Error(raw_ostream &)>;

/// Files that replace their namesakes only once all have been written in full.
/// Those that are not committed leave nothing behind.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes beside `path`. Standard output ("-"), devices and pipes cannot be
  /// replaced, and are written at once.
  Error add(StringRef path, FileWriter write);
  /// Makes the folder, and those above it, if they are not there.
  Error addFolder(StringRef path);
  /// Writes a file of the folder that was added last. There may be thousands:
  /// they wait, closed, in a hidden folder, and are the first to be committed.
  Error addToFolder(StringRef name, FileWriter write);
  /// Removes the file once the others are in place.
  void remove(StringRef path) { obsolete.push_back(path.str()); }
  Error commit();

private:
  struct Staged {
    llvm::sys::fs::TempFile file;
    std::string path;
  };
  struct StagedFolder {
    std::string path, hidden;
    std::vector<std::string> names;
  };
  Error claim(StringRef path, StringRef target);

  llvm::StringSet<> targets;
  std::list<Staged> staged;
  std::vector<StagedFolder> folders;
  /// Each before the one that holds it.
  std::list<std::string> newFolders;
  std::vector<std::string> obsolete;
};

/// Replaces one file atomically.
Error writeFile(StringRef path, FileWriter write);

} // namespace tac
