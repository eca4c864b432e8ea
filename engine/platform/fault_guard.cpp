#include "engine/platform/fault_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <utility>

namespace stridescope::platform {

/// The handler walks these without a lock, so they are reused and never freed.
struct FaultGuard::Slot {
    /// Odd while `first` and `end` are being changed.
    std::atomic<unsigned> revision = 0;
    std::atomic<std::uintptr_t> first = 0;
    std::atomic<std::uintptr_t> end = 0;
    std::atomic<bool> hasFaulted = false;
    Slot* next = nullptr;
    Slot* nextFree = nullptr;

    void cover(std::span<const std::byte> mapping) {
        ++revision;
        first = reinterpret_cast<std::uintptr_t>(mapping.data());
        end = first + mapping.size();
        hasFaulted = false;
        ++revision;
    }
};

namespace {

struct GuardRegistry {
    std::mutex mutex;
    std::atomic<FaultGuard::Slot*> slots = nullptr;
    FaultGuard::Slot* freeSlots = nullptr;
    struct sigaction formerAction{};
    std::atomic<std::uintptr_t> pageBytes = 0;
};
constinit GuardRegistry guards;

bool replaceByZeros(std::byte* fault) {
    const auto address = reinterpret_cast<std::uintptr_t>(fault);
    for (FaultGuard::Slot* slot = guards.slots; slot; slot = slot->next) {
        const unsigned revision = slot->revision;
        const std::uintptr_t end = slot->end;
        if (address < slot->first || address >= end || revision % 2 != 0 || revision != slot->revision) continue;
        slot->hasFaulted = true;
        const std::uintptr_t intoPage = address % guards.pageBytes;
        return mmap(fault - intoPage, end - address + intoPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                    0) != MAP_FAILED;
    }
    return false;
}

void onBusError(int signal, siginfo_t* info, void* /*context*/) {
    const int error = errno;
    const bool isFault = info->si_code > 0;
    if (!isFault || !replaceByZeros(static_cast<std::byte*>(info->si_addr))) {
        // Handed on once only, in case the former handler hands it back. A fault recurs by itself on return.
        const struct sigaction former = std::exchange(guards.formerAction, {});
        sigaction(signal, &former, nullptr);
        if (!isFault) raise(signal);
    }
    errno = error;
}

/// Installs the handler. Every guard does, because test runners and crash reporters take the signal for a while.
void takeBusErrors() {
    guards.pageBytes = sysconf(_SC_PAGESIZE);
    struct sigaction action{};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    struct sigaction former{};
    sigaction(SIGBUS, &action, &former);
    if (former.sa_sigaction != onBusError) guards.formerAction = former;
}

}  // namespace

FaultGuard::FaultGuard(std::span<const std::byte> mapping) {
    const std::scoped_lock lock(guards.mutex);
    takeBusErrors();
    slot_ = guards.freeSlots;
    if (slot_) {
        guards.freeSlots = slot_->nextFree;
    } else {
        slot_ = new Slot;
        slot_->next = guards.slots;
        guards.slots = slot_;
    }
    slot_->cover(mapping);
}

FaultGuard::~FaultGuard() {
    const std::scoped_lock lock(guards.mutex);
    slot_->cover({});
    slot_->nextFree = std::exchange(guards.freeSlots, slot_);
}

bool FaultGuard::hasFaulted() const {
    return slot_->hasFaulted;
}

}  // namespace stridescope::platform
