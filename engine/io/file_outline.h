#pragma once

#include <string_view>

#include "engine/io/tensor_file.h"

namespace stridescope {

/// The members of a file as a tree, grouped by the prefixes of their names up to a dot or a slash, in natural order.
/// Node i is member i, and the groups come after those. A short list has no groups.
class FileOutline {
public:
    static constexpr int kRoot = -1;

    struct Node {
        /// A member's name, or the prefix that a group's members share. It points into the file.
        std::string_view name;
        int parent = kRoot;
        /// Its position among its parent's children.
        int row = 0;
        std::vector<int> children;
        Index tensors = 0;
        Index bytes = 0;
    };

    explicit FileOutline(io::TensorFilePtr file);

    const io::TensorFile& file() const { return *file_; }
    int size() const { return static_cast<int>(nodes_.size()); }
    const Node& operator[](int node) const { return node == kRoot ? root_ : nodes_[node]; }

    /// Returns the member that a node stands for, or null for a group.
    const io::Member* memberAt(int node) const;
    /// The name without that of the parent.
    std::string_view labelOf(int node) const {
        return nodes_[node].name.substr((*this)[nodes_[node].parent].name.size());
    }
    std::optional<int> findGroup(std::string_view name) const;

    /// The members in natural order whose names hold every word of `search`, whatever the case of ASCII letters.
    std::vector<int> matching(std::string_view search) const;

private:
    Node& nodeAt(int node) { return node == kRoot ? root_ : nodes_[node]; }
    void attach(int child, int parent, std::string_view name);

    io::TensorFilePtr file_;
    Node root_;
    std::vector<Node> nodes_;
    std::vector<int> inNaturalOrder_;
    std::unordered_map<std::string_view, int> groups_;
};

}  // namespace stridescope
