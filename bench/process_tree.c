// A parent and its children, COUNT processes in all. BUSY of the children spin. The rest sleep, or with `waking` all
// wake every 50 ms. It prints their ids once they are there, and they end when its standard input does.
//
//   process_tree COUNT BUSY [waking]

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void wait_for_the_end(int milliseconds) {
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  while (poll(&input, 1, milliseconds) == 0) {
  }
}

int main(int count, char** words) {
  if (count < 3) return 2;
  const int nap = count > 3 ? 50 : -1;
  printf("%d", getpid());
  for (int child = 1; child < atoi(words[1]); ++child) {
    const pid_t pid = fork();
    if (pid < 0) {
      perror("fork");
      return 1;
    }
    if (pid == 0) {
      // A spinner asks once in a while, so that it stays out of the kernel.
      struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
      while (child <= atoi(words[2]) && poll(&input, 1, 0) == 0) {
        for (volatile int turn = 0; turn < 10000000; ++turn) {
        }
      }
      wait_for_the_end(nap);
      _exit(0);
    }
    printf(" %d", pid);
  }
  printf("\n");
  fflush(stdout);
  wait_for_the_end(nap);
  while (wait(NULL) > 0) {
  }
}
