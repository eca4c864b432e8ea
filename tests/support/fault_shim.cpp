// Loaded with LD_PRELOAD, this makes one step of a save go wrong. The steps are the calls below, counted from 1 and
// from the first call that creates a file.
//
//   FAULT_STEP       the step; it is reported on standard error as "fault in NAME"
//   FAULT_ERRNO      what it fails with; 0 kills the process instead. A write first does half of its work
//   FAULT_LASTS      if set, later steps fail too, as on a disk that stays full
//   FAULT_NO_TMPFILE if set, files cannot be made without a name, as on a network drive

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace {

int stepsTaken = 0;
bool hasFailed = false;

int settingOf(const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : 0;
}

bool isDue() {
    return stepsTaken > 0 && stepsTaken == settingOf("FAULT_STEP");
}

/// Whether this step is to fail. If so, errno is set.
bool fails(const char* call) {
    if (stepsTaken == 0) return false;
    const bool isFirst = isDue();
    ++stepsTaken;
    if (!isFirst && (!hasFailed || settingOf("FAULT_LASTS") == 0)) return false;
    if (isFirst) std::fprintf(stderr, "fault in %s\n", call);
    if (settingOf("FAULT_ERRNO") == 0) std::raise(SIGKILL);
    hasFailed = true;
    errno = settingOf("FAULT_ERRNO");
    return true;
}

template <typename... Arguments>
int unlessFailing(const char* call, long number, Arguments... arguments) {
    return fails(call) ? -1 : static_cast<int>(syscall(number, arguments...));
}

}  // namespace

int faultyOpen(const char* path, int flags, ...) __asm__("open");
ssize_t faultyWrite(int file, const void* bytes, std::size_t count) __asm__("write");
int faultyChmod(int file, mode_t mode) __asm__("fchmod");
int faultyLock(int file, int how) __asm__("flock");
int faultySync(int file) __asm__("fsync");
int faultyLink(int fromFolder, const char* from, int toFolder, const char* to, int flags) __asm__("linkat");
int faultyRename(const char* from, const char* to) __asm__("rename");

int faultyOpen(const char* path, int flags, ...) {
    const bool isNameless = (flags & O_TMPFILE) == O_TMPFILE;
    if (isNameless && settingOf("FAULT_NO_TMPFILE") != 0) {
        errno = EOPNOTSUPP;
        return -1;
    }
    mode_t mode = 0;
    if (isNameless || (flags & O_CREAT) != 0) {
        std::va_list rest;
        va_start(rest, flags);
        mode = va_arg(rest, mode_t);
        va_end(rest);
        if (stepsTaken == 0) stepsTaken = 1;
    }
    return unlessFailing("open", SYS_openat, AT_FDCWD, path, flags, mode);
}

ssize_t faultyWrite(int file, const void* bytes, std::size_t count) {
    static bool isHalfDone = false;
    if (file <= STDERR_FILENO) return syscall(SYS_write, file, bytes, count);
    if (isDue() && count > 1 && !isHalfDone) {
        isHalfDone = true;
        return syscall(SYS_write, file, bytes, count / 2);
    }
    return unlessFailing("write", SYS_write, file, bytes, count);
}

int faultyChmod(int file, mode_t mode) {
    return unlessFailing("fchmod", SYS_fchmod, file, mode);
}

int faultyLock(int file, int how) {
    return unlessFailing("flock", SYS_flock, file, how);
}

int faultySync(int file) {
    return unlessFailing("fsync", SYS_fsync, file);
}

int faultyLink(int fromFolder, const char* from, int toFolder, const char* to, int flags) {
    return unlessFailing("linkat", SYS_linkat, fromFolder, from, toFolder, to, flags);
}

int faultyRename(const char* from, const char* to) {
    return unlessFailing("rename", SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}
