/* Lists the devices and who holds them, and then prints the next COUNT policy violations.
 *
 *   cc -std=c99 -Iinclude examples/watch.c -Lbuild/lib -lgauger -Wl,-rpath,"$PWD/build/lib" -o watch
 *   ./watch embedded demo        ./watch child demo        ./watch standalone 127.0.0.1:9455 10
 */
#define _POSIX_C_SOURCE 200809L

#include <gauger/gauger.h>
#include <math.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int code) {
  if (code == GAUGER_OK) return;
  fprintf(stderr, "watch: %s\n", gauger_last_error());
  exit(1);
}

static const char* or_unknown(const char* text) { return text ? text : "N/A"; }

static void print_device(const gauger_snapshot* snapshot, const gauger_device* device) {
  gauger_status status = {.size = sizeof status};
  gauger_holder holders[16] = {{.size = sizeof *holders}};
  size_t count;
  check(gauger_get_status(snapshot, device->uuid, &status, 1, &count));
  printf("%s %d, %s: ", device->vendor, device->index, or_unknown(device->model));
  if (isnan(status.utilization_ratio)) {
    printf("use unknown\n");
  } else {
    printf("%.0f%% busy\n", 100 * status.utilization_ratio);
  }
  check(gauger_get_holders(snapshot, device->uuid, holders, 16, &count));
  for (size_t i = 0; i < count && i < 16; ++i) {
    printf("  %s holds %.2f\n", or_unknown(holders[i].owner->user), holders[i].share);
  }
}

static void print_devices(gauger_session* session) {
  gauger_snapshot* snapshot;
  size_t count;
  check(gauger_snapshot_take(session, &snapshot));
  check(gauger_get_devices(snapshot, NULL, NULL, 0, &count));
  gauger_device* devices = calloc(count + 1, sizeof *devices);
  if (!devices) exit(1);
  devices[0].size = sizeof *devices;
  check(gauger_get_devices(snapshot, NULL, devices, count, &count));
  for (size_t i = 0; i < count; ++i) print_device(snapshot, &devices[i]);
  free(devices);
  gauger_snapshot_free(snapshot);
}

struct wait {
  int wanted;
  sem_t done;
};

static void on_notice(const gauger_notice* notice, void* context) {
  struct wait* wait = context;
  if (wait->wanted == 0) return;
  printf("%s\n", or_unknown(notice->message));
  for (int64_t i = 0; i < notice->holder_count; ++i)
    printf("  held by %s\n", or_unknown(notice->holders[i]->owner->user));
  fflush(stdout);
  wait->wanted = notice->kind == GAUGER_NOTICE_ERROR ? 0 : wait->wanted - 1;
  if (wait->wanted == 0) sem_post(&wait->done);
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "auto";
  const char* source = argc > 2 ? argv[2] : NULL;
  struct wait wait = {.wanted = argc > 3 ? atoi(argv[3]) : 0};

  gauger_options options = {.size = sizeof options, .scenario = source};
  if (strcmp(mode, "embedded") == 0) options.mode = GAUGER_MODE_EMBEDDED;
  if (strcmp(mode, "child") == 0) options.mode = GAUGER_MODE_CHILD;
  if (strcmp(mode, "standalone") == 0) {
    options = (gauger_options){.size = sizeof options, .mode = GAUGER_MODE_STANDALONE, .address = source};
  }
  gauger_session* session;
  check(gauger_open(&options, &session));
  print_devices(session);
  if (wait.wanted > 0) {
    sem_init(&wait.done, 0, 0);
    check(gauger_subscribe(session, NULL, on_notice, &wait, NULL));
    sem_wait(&wait.done);
  }
  gauger_close(session);
  return 0;
}
