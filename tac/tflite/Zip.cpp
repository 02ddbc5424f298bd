#include "tac/tflite/Zip.h"

#include "llvm/Support/Endian.h"

namespace tac::tflite {
namespace {

using namespace llvm::support::endian;

constexpr StringLiteral endMagic = "PK\x05\x06";
constexpr StringLiteral end64Magic = "PK\x06\x06";
constexpr StringLiteral locatorMagic = "PK\x06\x07";
constexpr StringLiteral entryMagic = "PK\x01\x02";
constexpr size_t endBytes = 22, end64Bytes = 56, locatorBytes = 20,
                 entryBytes = 46, maxCommentBytes = 0xFFFF;
/// In a 32-bit field: the value is in a ZIP64 record.
constexpr uint32_t escaped = UINT32_MAX;

/// A place in the file that holds an offset.
struct OffsetField {
  uint64_t position;
  bool wide;
};

struct Archive {
  uint64_t start = 0;
  uint64_t directory = 0;
  /// Empty if offsets count from the archive's own start, and so need no
  /// change.
  SmallVector<OffsetField> fields;
};

/// The ZIP64 extra field lists the escaped values: two sizes, then the offset.
std::optional<OffsetField> wideOffsetOf(StringRef file, StringRef entry) {
  StringRef extra = entry.substr(entryBytes + read16le(entry.data() + 28),
                                 read16le(entry.data() + 30));
  size_t skipped = 4 + 8 * (read32le(entry.data() + 20) == escaped) +
                   8 * (read32le(entry.data() + 24) == escaped);
  for (; extra.size() >= skipped + 8;
       extra = extra.substr(4 + read16le(extra.data() + 2)))
    if (read16le(extra.data()) == 1)
      return OffsetField{extra.data() - file.data() + skipped, true};
  return std::nullopt;
}

uint64_t readField(const char *at, bool wide) {
  return wide ? read64le(at) : read32le(at);
}

std::optional<Archive> parseArchive(StringRef file) {
  StringRef last = file.take_back(endBytes + maxCommentBytes);
  // Searching forward is many times as fast, and every model pays for this.
  size_t found = StringRef::npos;
  for (size_t next = 0; (next = last.find(endMagic, next)) != StringRef::npos;
       ++next)
    found = next;
  if (found == StringRef::npos || last.size() - found < endBytes)
    return std::nullopt;
  uint64_t end = last.data() - file.data() + found;
  uint64_t size = read32le(file.data() + end + 12);
  uint64_t stated = read32le(file.data() + end + 16);
  Archive archive;
  if (stated != escaped)
    archive.fields.push_back({end + 16, false});
  if (uint64_t end64 = end - locatorBytes - end64Bytes;
      end64 < end &&
      file.substr(end - locatorBytes).starts_with(locatorMagic) &&
      file.substr(end64).starts_with(end64Magic)) {
    archive.fields.append({{end - locatorBytes + 8, true}, {end64 + 48, true}});
    size = read64le(file.data() + end64 + 40);
    stated = read64le(file.data() + end64 + 48);
    end = end64;
  }
  if (size > end || stated > end - size)
    return std::nullopt;

  archive.start = archive.directory = end - size;
  uint64_t base = archive.directory - stated;
  for (StringRef entry = file.substr(archive.directory, size);
       !entry.empty();) {
    if (entry.size() < entryBytes || !entry.starts_with(entryMagic))
      return std::nullopt;
    std::optional<OffsetField> field = OffsetField{
        static_cast<uint64_t>(entry.data() - file.data() + 42), false};
    if (read32le(entry.data() + 42) == escaped)
      field = wideOffsetOf(file, entry);
    if (!field)
      return std::nullopt;
    archive.fields.push_back(*field);
    archive.start =
        std::min(archive.start,
                 base + readField(file.data() + field->position, field->wide));
    entry =
        entry.substr(entryBytes + read16le(entry.data() + 28) +
                     read16le(entry.data() + 30) + read16le(entry.data() + 32));
  }
  if (base != 0)
    archive.fields.clear();
  return archive;
}

} // namespace

std::optional<uint64_t> findZip(StringRef file) {
  std::optional<Archive> archive = parseArchive(file);
  return archive ? std::optional(archive->start) : std::nullopt;
}

Expected<MovedTail> moveTail(StringRef file, StringRef tail,
                             uint64_t newOffset) {
  uint64_t oldOffset = file.size() - tail.size();
  std::optional<Archive> archive = parseArchive(file);
  if (!archive || archive->directory < oldOffset)
    return MovedTail{tail, ""};
  MovedTail moved{file.slice(oldOffset, archive->directory),
                  file.substr(archive->directory).str()};
  for (auto [position, wide] : archive->fields) {
    char *field = moved.directory.data() + (position - archive->directory);
    uint64_t offset = readField(field, wide) - oldOffset + newOffset;
    if (wide)
      write64le(field, offset);
    else if (offset < escaped)
      write32le(field, offset);
    else
      return makeError("the appended ZIP would lie past 4 GB without ZIP64");
  }
  return moved;
}

} // namespace tac::tflite
