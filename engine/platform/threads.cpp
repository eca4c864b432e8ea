#include "engine/platform/threads.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <mutex>
#include <vector>

namespace stridescope::platform {

bool isAddressSpaceLimited() {
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
    }
    return false;
}

void shareHeapAmongThreads() {
    mallopt(M_ARENA_MAX, 1);
}

bool canStartThreads(int count, std::size_t stackBytes) {
    std::vector<pthread_t> threads(count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    const auto passGate = [](void* gate) -> void* {
        const std::scoped_lock passing(*static_cast<std::mutex*>(gate));
        return nullptr;
    };
    std::mutex gate;
    gate.lock();
    int started = 0;
    while (started < count && pthread_create(&threads[started], &attributes, passGate, &gate) == 0) ++started;
    gate.unlock();
    for (int thread = 0; thread < started; ++thread) pthread_join(threads[thread], nullptr);
    pthread_attr_destroy(&attributes);
    return started == count;
}

}  // namespace stridescope::platform
