#include "tac/support/Files.h"

#include "llvm/Support/Path.h"

namespace tac {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t maxTextBytes = size_t{256} << 20;
constexpr size_t outputBufferBytes = size_t{64} << 10;

Error cannotWrite(StringRef path, const std::string &cause) {
  return makeError("{0}: cannot write: {1}", path, cause);
}

Error fill(llvm::raw_fd_ostream &stream, StringRef path, FileWriter write) {
  stream.SetBufferSize(outputBufferBytes);
  Error error = write(stream);
  stream.flush();
  std::error_code code = stream.error();
  // An error left on the stream would abort the process.
  stream.clear_error();
  if (error || !code)
    return error;
  return cannotWrite(path, code.message());
}

Error writeDirectly(StringRef path, FileWriter write) {
  std::error_code code;
  llvm::raw_fd_ostream stream(path, code);
  if (code)
    return cannotWrite(path, code.message());
  return fill(stream, path, write);
}

} // namespace

Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return makeError("{0}: cannot read: {1}", path,
                     buffer.getError().message());
  return std::move(*buffer);
}

StringRef withoutByteOrderMark(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

Expected<std::string> readTextFile(StringRef path) {
  TAC_ASSIGN(auto buffer, mapFile(path));
  if (buffer->getBufferSize() > maxTextBytes)
    return makeError("{0}: larger than the limit of {1} MiB", path,
                     maxTextBytes >> 20);
  return withoutByteOrderMark(buffer->getBuffer()).str();
}

OutputFiles::~OutputFiles() {
  for (Staged &entry : staged)
    llvm::consumeError(entry.file.discard());
  for (const StagedFolder &folder : folders)
    std::ignore = fs::remove_directories(folder.hidden);
  for (const std::string &folder : newFolders)
    std::ignore = fs::remove(folder);
}

Error OutputFiles::addFolder(StringRef path) {
  auto older = newFolders.begin();
  for (StringRef folder = path; !folder.empty() && !fs::exists(folder);
       folder = llvm::sys::path::parent_path(folder))
    newFolders.insert(older, folder.str());
  if (std::error_code code = fs::create_directories(
          path, /*IgnoreExisting=*/true, fs::perms::all_all))
    return cannotWrite(path, code.message());
  if (!fs::is_directory(path))
    return cannotWrite(path, "it is not a folder");
  llvm::SmallString<128> real, hidden;
  std::error_code code = fs::real_path(path, real);
  if (!code)
    code = fs::createUniqueDirectory(real + "/.tac", hidden);
  if (code)
    return cannotWrite(path, code.message());
  folders.push_back({real.str().str(), hidden.str().str()});
  return Error::success();
}

Error OutputFiles::addToFolder(StringRef name, FileWriter write) {
  StagedFolder &folder = folders.back();
  std::string path = (folder.path + "/" + name).str();
  TAC_TRY(claim(path, path));
  std::error_code code;
  llvm::raw_fd_ostream stream((folder.hidden + "/" + name).str(), code);
  if (code)
    return cannotWrite(path, code.message());
  folder.names.push_back(name.str());
  return fill(stream, path, write);
}

Error OutputFiles::claim(StringRef path, StringRef target) {
  return targets.insert(target).second
             ? Error::success()
             : cannotWrite(path, "it is named as two different outputs");
}

Error OutputFiles::add(StringRef path, FileWriter write) {
  fs::file_status status;
  bool exists = !fs::status(path, status);
  if (path == "-" || (exists && !fs::is_regular_file(status)))
    return writeDirectly(path, write);

  // Follow a link, so that the file it names is replaced and the link stays.
  llvm::SmallString<128> target(path);
  std::error_code code =
      exists ? fs::real_path(path, target) : fs::make_absolute(target);
  if (code)
    return cannotWrite(path, code.message());
  TAC_TRY(claim(path, target));

  llvm::SmallString<128> pattern = llvm::sys::path::parent_path(target);
  llvm::sys::path::append(pattern, ".tac-%%%%%%%%.tmp");
  Expected<fs::TempFile> file = fs::TempFile::create(pattern);
  if (!file)
    return cannotWrite(path, llvm::toString(file.takeError()));
  staged.push_back({std::move(*file), target.str().str()});
  int descriptor = staged.back().file.FD;
  if (exists)
    code = fs::setPermissions(descriptor, status.permissions());
  if (code)
    return cannotWrite(path, code.message());
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
  return fill(stream, path, write);
}

Error OutputFiles::commit() {
  for (StagedFolder &folder : folders)
    for (const std::string &name : std::exchange(folder.names, {}))
      if (std::error_code code =
              fs::rename(folder.hidden + "/" + name, folder.path + "/" + name))
        return cannotWrite(folder.path + "/" + name, code.message());
  while (!staged.empty()) {
    Staged entry = std::move(staged.front());
    staged.pop_front();
    if (Error error = entry.file.keep(entry.path))
      return cannotWrite(entry.path, llvm::toString(std::move(error)));
  }
  targets.clear();
  newFolders.clear();
  for (const std::string &path : std::exchange(obsolete, {}))
    if (std::error_code code = fs::remove(path))
      return makeError("{0}: cannot remove: {1}", path, code.message());
  return Error::success();
}

Error writeFile(StringRef path, FileWriter write) {
  OutputFiles files;
  TAC_TRY(files.add(path, write));
  return files.commit();
}

} // namespace tac
