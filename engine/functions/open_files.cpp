#include "engine/functions/open_files.h"

#include <algorithm>

#include "engine/io/file_tree.h"
#include "engine/storage/reservation.h"

namespace stridescope {
namespace {

/// A file has any number of paths, and each is opened on its own, so its list of members has to be counted.
Result<io::TensorFilePtr> counted(io::TensorFilePtr file) {
    Index bytes = 0;
    for (const io::Member& member : file->members()) {
        bytes += Index{sizeof member} + 2 * std::ssize(member.name) + std::ssize(member.shape) * Index{sizeof(Index)} +
                 (member.failure ? std::ssize(member.failure->message) : 0);
    }
    Reservation reservation;
    TRY(reservation.grow(bytes));
    const io::TensorFile* const shared = file.get();
    return io::TensorFilePtr(sharedWith(std::move(file), std::move(reservation)), shared);
}

}  // namespace

OpenFiles::Entry& OpenFiles::entryOf(const std::filesystem::path& path) {
    const auto known = entries_.find(path.native());
    if (known != entries_.end()) return known->second;
    return entries_.emplace(path.native(), Entry{io::dataStampOf(path)}).first->second;
}

void OpenFiles::inherit(const UsedFile& file) {
    if (!file.opened && !file.rawStorage) return;
    Entry& entry = entryOf(file.path);
    if (entry.stamp != file.stamp) return;
    if (file.opened) {
        entry.opened = file.opened;
        entry.isInherited = true;
    }
    if (file.rawStorage && std::ranges::count(entry.rawStorages, file.rawStorage->node, &Tensor::node) == 0)
        entry.rawStorages.push_back(*file.rawStorage);
}

bool OpenFiles::dropInherited(const std::filesystem::path& path) {
    Entry& entry = entryOf(path);
    if (entry.isInherited) entry.opened.reset();
    return std::exchange(entry.isInherited, false);
}

Result<io::TensorFilePtr> OpenFiles::open(const std::filesystem::path& path, RunControl& control) {
    Entry& entry = entryOf(path);
    if (!entry.opened) entry.opened = io::TensorFile::open(path, control).and_then(counted);
    return *entry.opened;
}

}  // namespace stridescope
