#include "widgets/files/file_listing.h"
#include "engine/io/file_tree.h"

namespace stridescope {

FileListing FileListing::read(const std::filesystem::path& path, RunControl& control) {
    // The stamp comes first, so that a change in between is noticed later.
    const platform::FileStamp stamp = io::dataStampOf(path);
    return {path, stamp, io::TensorFile::open(path, control).map([](io::TensorFilePtr file) {
                return std::make_shared<const FileOutline>(std::move(file));
            })};
}

}  // namespace stridescope
