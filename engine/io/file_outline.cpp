#include "engine/io/file_outline.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "engine/core/natural_order.h"
#include "engine/core/text.h"

namespace stridescope {
namespace {

/// Lists the prefixes that can name a group: "a." and "a.b." for "a.b.c".
std::vector<std::string_view> prefixesOf(std::string_view name) {
    constexpr std::size_t kDeepest = 8;
    std::vector<std::string_view> prefixes;
    for (std::size_t end = 1; end + 1 < name.size() && prefixes.size() < kDeepest; ++end) {
        if (name[end] == '.' || name[end] == '/') prefixes.push_back(name.substr(0, end + 1));
    }
    return prefixes;
}

}  // namespace

FileOutline::FileOutline(io::TensorFilePtr file)
    : file_(std::move(file)), nodes_(file_->members().size()), inNaturalOrder_(nodes_.size()) {
    constexpr std::size_t kLongestFlatList = 24;
    constexpr int kSmallestGroup = 3;
    const std::vector<io::Member>& members = file_->members();
    std::iota(inNaturalOrder_.begin(), inNaturalOrder_.end(), 0);
    std::ranges::sort(inNaturalOrder_,
                      [&](int a, int b) { return isNaturallyBefore(members[a].name, members[b].name); });

    std::unordered_map<std::string_view, int> sharers;
    for (std::size_t member = 0; members.size() > kLongestFlatList && member < members.size(); ++member) {
        for (const std::string_view prefix : prefixesOf(members[member].name)) ++sharers[prefix];
    }
    for (const int member : inNaturalOrder_) {
        const std::vector<std::string_view> prefixes = prefixesOf(members[member].name);
        int parent = kRoot;
        for (std::size_t depth = 0; depth < prefixes.size() && sharers[prefixes[depth]] >= kSmallestGroup; ++depth) {
            // A group that would hold nothing but the next one is left out.
            if (depth + 1 < prefixes.size() && sharers[prefixes[depth + 1]] == sharers[prefixes[depth]]) continue;
            const auto [group, isNew] = groups_.try_emplace(prefixes[depth], size());
            if (isNew) {
                nodes_.emplace_back();
                attach(group->second, parent, prefixes[depth]);
            }
            parent = group->second;
        }
        attach(member, parent, members[member].name);
        const Index bytes = members[member].failure ? 0 : members[member].listedBytes();
        for (int node = member;; node = nodes_[node].parent) {
            ++nodeAt(node).tensors;
            nodeAt(node).bytes += std::min(bytes, kLargestIndex - nodeAt(node).bytes);
            if (node == kRoot) break;
        }
    }
}

void FileOutline::attach(int child, int parent, std::string_view name) {
    nodes_[child] = {name, parent, static_cast<int>(nodeAt(parent).children.size())};
    nodeAt(parent).children.push_back(child);
}

const io::Member* FileOutline::memberAt(int node) const {
    return node >= 0 && node < std::ssize(file_->members()) ? &file_->members()[node] : nullptr;
}

std::optional<int> FileOutline::findGroup(std::string_view name) const {
    const auto found = groups_.find(name);
    return found == groups_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<int> FileOutline::matching(std::string_view search) const {
    std::vector<std::string> words;
    std::istringstream stream(asciiLower(search));
    for (std::string word; stream >> word;) words.push_back(word);
    if (words.empty()) return inNaturalOrder_;

    std::vector<int> found;
    for (const int member : inNaturalOrder_) {
        const std::string lowered = asciiLower(nodes_[member].name);
        const auto isInName = [&](const std::string& word) { return lowered.find(word) != std::string::npos; };
        if (std::ranges::all_of(words, isInName)) found.push_back(member);
    }
    return found;
}

}  // namespace stridescope
