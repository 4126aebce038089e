// Preloaded, it moves one program's wall clock by the 64-bit count of seconds in the file $CLOCK_SHIFT_FILE, which may
// change at any time. libfaketime would open that file at every call, among the descriptors that are being counted.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int (*true_clock)(clockid_t, struct timespec*);
static const _Atomic int64_t* shift;

__attribute__((constructor)) static void map_shift(void) {
  const char* path = getenv("CLOCK_SHIFT_FILE");
  const int file = open(path ? path : "", O_RDONLY);
  shift = mmap(NULL, sizeof *shift, PROT_READ, MAP_SHARED, file, 0);
  if (shift == MAP_FAILED) {
    perror("cannot map $CLOCK_SHIFT_FILE");
    _exit(2);
  }
  close(file);
  true_clock = dlsym(RTLD_NEXT, "clock_gettime");
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  // Another library's constructor may come before ours.
  if (!true_clock) map_shift();
  const int result = true_clock(clock, time);
  if (result == 0 && clock == CLOCK_REALTIME) time->tv_sec += *shift;
  return result;
}
