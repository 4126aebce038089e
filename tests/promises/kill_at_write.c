/* Preloaded, it kills its process at the write to a SQLite write-ahead log that KILL_AT_WRITE counts to. */
#define _GNU_SOURCE

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_log(int descriptor) {
  char link[32];
  char path[4096];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const ssize_t length = readlink(link, path, sizeof path);
  return length >= 4 && memcmp(path + length - 4, "-wal", 4) == 0;
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t count, off64_t offset) {
  static int writes;
  if (is_log(descriptor) && ++writes == atoi(getenv("KILL_AT_WRITE"))) raise(SIGKILL);
  return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
  return pwrite64(descriptor, bytes, count, offset);
}
