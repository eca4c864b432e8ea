#pragma once

#include <stop_token>

#include "engine/ops/materialize.h"
#include "stridescope/array.h"

/// Converts between the types of the public headers, which need the standard library alone, and those of the engine.
namespace stridescope {

struct Array::State : HeldTensor {};

struct ArrayAccess {
    static Array arrayOf(HeldTensor held) {
        return Array(std::make_shared<Array::State>(Array::State{std::move(held)}));
    }
    static const HeldTensor& heldBy(const Array& array) { return *array.state_; }
};

inline Error errorOf(const Failure& failure, int line = 0) {
    return {nameOf(failure.kind), failure.message, line};
}

template <typename T>
T orThrow(Result<T> result) {
    if (!result) throw errorOf(result.error());
    return detail::unwrap(std::move(result));
}

/// A control that a stop token cancels.
class StoppableControl : public RunControl {
public:
    explicit StoppableControl(const std::stop_token& stop) : callback_(stop, [this] { cancel(); }) {}

private:
    std::stop_callback<std::function<void()>> callback_;
};

}  // namespace stridescope
