// The baseline: at each tick it opens and reads `stat`, `statm` and `io` of each process, and prints the sums.
// It is given the processes, so it pays nothing to find them.
//
//   plain_sampler SECONDS PID...

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char* text_of(const char* pid, const char* name) {
  static char text[2048];
  snprintf(text, sizeof text, "/proc/%s/%s", pid, name);
  const int file = open(text, O_RDONLY);
  const ssize_t length = read(file, text, sizeof text - 1);
  if (length <= 0) {
    perror(text);
    exit(1);
  }
  close(file);
  text[length] = '\0';
  return text;
}

static long long number_after(const char* text, int blanks) {
  while (blanks-- > 0) text = strchr(text, ' ') + 1;
  return atoll(text);
}

int main(int count, char** words) {
  if (count < 3) return 2;
  const long interval = (long)(atof(words[1]) * 1e9);
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  for (;;) {
    long long ticks = 0, pages = 0, read_bytes = 0, written_bytes = 0;
    for (int each = 2; each < count; ++each) {
      const char* stat = strrchr(text_of(words[each], "stat"), ')');
      ticks += number_after(stat, 12) + number_after(stat, 13);
      pages += number_after(text_of(words[each], "statm"), 1);
      const char* io = strstr(text_of(words[each], "io"), "read_bytes");
      read_bytes += number_after(io, 1);
      written_bytes += number_after(io, 2);
    }
    printf(
        "{\"process\":{\"count\":%d,\"cpu_seconds\":%.2f,\"rss_bytes\":%lld,\"read_bytes\":%lld,\"written_bytes\":%lld}"
        "}\n",
        count - 2, (double)ticks / (double)sysconf(_SC_CLK_TCK), pages * sysconf(_SC_PAGESIZE), read_bytes,
        written_bytes);
    fflush(stdout);
    deadline.tv_nsec += interval;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
  }
}
