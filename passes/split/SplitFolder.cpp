#include "tac/passes/split/SplitFolder.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace tac {
namespace {

namespace fs = llvm::sys::fs;

std::string pathIn(StringRef folder, StringRef name) {
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, name);
  return path.str().str();
}

/// Of a link itself, which could lead out of the folder.
fs::file_status statusOf(StringRef path) {
  fs::file_status status;
  std::ignore = fs::status(path, status, /*follow=*/false);
  return status;
}

Error checkRegular(StringRef path) {
  fs::file_status status = statusOf(path);
  if (fs::is_regular_file(status))
    return Error::success();
  return makeError("{0}: {1}", path,
                   fs::exists(status) ? "a link or a folder, and not a file"
                                      : "no such file");
}

Expected<Manifest> readManifest(StringRef folder) {
  std::string path = pathIn(folder, manifestName);
  TAC_TRY(checkRegular(path));
  TAC_ASSIGN(std::string text, readTextFile(path));
  return inContext(path, parseManifest(text));
}

/// The files that an earlier split wrote, which are ours to replace.
Expected<llvm::StringSet<>> earlierFiles(StringRef folder) {
  llvm::StringSet<> names;
  if (!fs::exists(statusOf(pathIn(folder, manifestName))))
    return names;
  TAC_ASSIGN(Manifest earlier,
             inContext("will not replace", readManifest(folder)));
  for (const Manifest::File &file : earlier.files)
    if (StringRef name = file.name;
        (name == metadataFileName ||
         (name.starts_with(partPrefix) && name.ends_with(partSuffix))) &&
        fs::is_regular_file(statusOf(pathIn(folder, name))))
      names.insert(name);
  return names;
}

} // namespace

Error stageSplit(const SplitModel &split, StringRef folder,
                 OutputFiles &files) {
  TAC_TRY(files.addFolder(folder));
  TAC_ASSIGN(llvm::StringSet<> earlier, earlierFiles(folder));
  for (auto [file, bytes] : llvm::zip(split.manifest.files, split.files)) {
    std::string path = pathIn(folder, file.name);
    if (!earlier.erase(file.name) && fs::exists(statusOf(path)))
      return makeError("will not replace {0}: it is not from an earlier split",
                       path);
    TAC_TRY(files.addToFolder(file.name, [&](raw_ostream &out) {
      bytes.writeTo(out);
      return Error::success();
    }));
  }
  for (StringRef name : earlier.keys())
    files.remove(pathIn(folder, name));
  return files.add(pathIn(folder, manifestName), [&](raw_ostream &out) {
    out << toText(split.manifest);
    return Error::success();
  });
}

Expected<Manifest> readSplitFolder(StringRef folder) {
  TAC_ASSIGN(Manifest manifest, readManifest(folder));
  for (const Manifest::File &file : manifest.files) {
    std::string path = pathIn(folder, file.name);
    TAC_TRY(checkRegular(path));
    if (uint64_t size = statusOf(path).getSize(); size != file.bytes)
      return makeError("{0}: it has {1} bytes, but the manifest says {2}; it "
                       "is damaged, or from another split",
                       path, size, file.bytes);
  }
  return manifest;
}

} // namespace tac
