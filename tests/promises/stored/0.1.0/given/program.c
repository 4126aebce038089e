/* It calls every function of gauger.h, and fails unless it finds what steady.yaml says. */
#define _POSIX_C_SOURCE 200809L

#include <gauger/gauger.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Thread_local const char* fault;

#define CHECK(condition) \
  if (!(condition)) return fault = #condition, 0
#define SAME(text, wanted) ((text) != NULL && strcmp(text, wanted) == 0)
#define NEAR(number, wanted) (fabs((number) - (wanted)) < 0.01)
#define LIST(kind, items, function, from, uuid)                                             \
  kind items[8] = {{.size = sizeof(kind)}};                                                 \
  size_t items##_count = 0;                                                                 \
  CHECK(function(from, uuid, items, 8, &items##_count) == GAUGER_OK && items##_count > 0 && \
        items[0].filled == sizeof(kind))

static int is_job(const gauger_owner* owner) {
  return SAME(owner->cluster, "north") && SAME(owner->user, "vision") && SAME(owner->account, "research") &&
         SAME(owner->job, "7") && owner->run_key != NULL && owner->pod == NULL && owner->container_id == NULL;
}

static int has_devices(const gauger_snapshot* snapshot) {
  LIST(gauger_device, devices, gauger_get_devices, snapshot, NULL);
  const gauger_device *first = &devices[0], *slice = &devices[3];
  CHECK(devices_count == 4 && GAUGER_HAS(first, reports_xids));
  CHECK(SAME(first->uuid, "GPU-a") && SAME(first->vendor, "nvidia") && SAME(first->model, "NVIDIA A100-SXM4-80GB"));
  CHECK(first->parent_uuid == NULL && first->index == 0 && first->minor == 3 && first->fraction == 1);
  CHECK(SAME(first->serial, "1234") && SAME(first->cpu_affinity, "16-31") && first->numa_node == 1);
  CHECK(SAME(slice->parent_uuid, "GPU-c") && SAME(slice->profile, "3g.40gb") && NEAR(slice->fraction, 3 / 7.0));
  CHECK(slice->serial == NULL && slice->numa_node == -1 && isnan(slice->max_sm_clock_mhz));

  LIST(gauger_link, links, gauger_get_topology, snapshot, "GPU-a");
  CHECK(SAME(links[0].peer_uuid, "GPU-b") && links[0].direct_links == 4 && links[0].path == GAUGER_PATH_SYSTEM);
  size_t count = 0;
  CHECK(gauger_get_devices(snapshot, "GPU-z", NULL, 0, &count) == GAUGER_ERROR_NOT_FOUND && *gauger_last_error());
  return 1;
}

static int has_readings(const gauger_snapshot* snapshot) {
  LIST(gauger_status, status, gauger_get_status, snapshot, NULL);
  CHECK(status[0].health == GAUGER_HEALTH_HEALTHY && status[1].health == GAUGER_HEALTH_FAILURE);
  CHECK(status[0].memory_total_bytes == 80LL << 30 && NEAR(status[0].utilization_ratio, 0.5));
  CHECK(NEAR(status[0].power_watts, 400) && status[0].temperature_celsius > 0 && status[0].throttled == 0);

  LIST(gauger_incident, incidents, gauger_get_incidents, snapshot, "GPU-b");
  CHECK(SAME(incidents[0].system, "memory") && incidents[0].severity == GAUGER_HEALTH_FAILURE);
  CHECK(incidents[0].device_index == 1 && incidents[0].since > 0 && incidents[0].advice != NULL);

  double clock = 0;
  CHECK(gauger_get_telemetry(snapshot, "GPU-a", "sm_clock_mhz", &clock) == GAUGER_OK && clock == 1200);
  CHECK(gauger_get_telemetry(snapshot, "GPU-a", gauger_telemetry_name(0), &clock) == GAUGER_OK);
  return 1;
}

static int has_engine(const gauger_snapshot* snapshot) {
  gauger_engine engine = {.size = sizeof engine};
  CHECK(gauger_get_engine(snapshot, &engine) == GAUGER_OK && SAME(engine.version, gauger_version()));
  CHECK(SAME(engine.node, "gpu02") && engine.pid == getpid() && engine.simulated == 1 &&
        engine.interval_seconds == 0.2);
  gauger_collector collectors[32] = {{.size = sizeof *collectors}};
  size_t count = 0, working = 0;
  CHECK(gauger_get_collectors(snapshot, collectors, 32, &count) == GAUGER_OK);
  for (size_t i = 0; i < count && i < 32; ++i) {
    working += SAME(collectors[i].name, "nvml") && collectors[i].state == GAUGER_COLLECTOR_WORKING;
  }
  CHECK(working == 1);
  return 1;
}

static int has_stay(const gauger_history* history, int32_t pid) {
  LIST(gauger_stay, stays, gauger_get_stays, history, NULL);
  CHECK(stays[0].pid == pid && is_job(stays[0].owner) && SAME(stays[0].name, "train") && stays[0].running == 1);
  CHECK(stays[0].peak_memory_bytes == 1 << 30 && stays[0].sm_clock_mhz == 1200 && stays[0].measured_seconds > 0);
  return 1;
}

static int has_owners(gauger_session* session, const gauger_snapshot* snapshot) {
  LIST(gauger_holder, holders, gauger_get_holders, snapshot, "GPU-a");
  CHECK(is_job(holders[0].owner) && holders[0].share == 1 && SAME(holders[0].source, "slurm"));
  CHECK(holders[0].memory_bytes == 1 << 30 && NEAR(holders[0].utilization_ratio, 0.5) && holders[0].has_process == 1);

  LIST(gauger_process, processes, gauger_get_processes, snapshot, "GPU-a");
  CHECK(is_job(processes[0].owner) && processes[0].role == GAUGER_ROLE_TENANT && SAME(processes[0].name, "train"));
  gauger_history* history = NULL;
  CHECK(gauger_history_take(session, processes[0].pid, &history) == GAUGER_OK);
  const int is_right = has_stay(history, processes[0].pid);
  gauger_history_free(history);
  return is_right;
}

static void hear(const gauger_notice* notice, void* heard) {
  if (notice->kind == GAUGER_NOTICE_VIOLATION && notice->condition == GAUGER_CONDITION_POWER && notice->value == 400 &&
      notice->limit == 350 && SAME(notice->device_uuid, "GPU-a") && notice->holder_count == 1 &&
      is_job(notice->holders[0]->owner)) {
    atomic_store((atomic_int*)heard, 1);
  }
}

static int shows_all(gauger_session* session) {
  gauger_snapshot* snapshot = NULL;
  CHECK(gauger_snapshot_take(session, &snapshot) == GAUGER_OK);
  const int is_right =
      has_devices(snapshot) && has_readings(snapshot) && has_engine(snapshot) && has_owners(session, snapshot);
  gauger_snapshot_free(snapshot);
  return is_right;
}

/* A reading may be late on a busy machine. */
static int may_try_again(void) {
  static int tries;
  return nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL) == 0 && ++tries < 1200;
}

static int works(const char* scenario) {
  const gauger_options options = {
      .size = sizeof options, .mode = GAUGER_MODE_EMBEDDED, .scenario = scenario, .interval_seconds = 0.2};
  gauger_session* session = NULL;
  CHECK(gauger_open(&options, &session) == GAUGER_OK);
  while (!shows_all(session)) {
    if (!may_try_again()) return 0;
  }

  static atomic_int heard;
  const uint32_t power = GAUGER_BIT(GAUGER_CONDITION_POWER);
  const gauger_policy policy = {
      .size = sizeof policy, .conditions = power, .own_limits = power, .max_power_watts = 350};
  int64_t subscription = 0;
  CHECK(gauger_subscribe(session, &policy, hear, &heard, &subscription) == GAUGER_OK);
  while (!atomic_load(&heard) && may_try_again()) continue;
  CHECK(atomic_load(&heard) && gauger_unsubscribe(session, subscription) == GAUGER_OK);
  gauger_close(session);
  return 1;
}

int main(int count, char** words) {
  if (count == 2 && works(words[1])) return 0;
  fprintf(stderr, "not so: %s (%s)\n", fault, gauger_last_error());
  return 1;
}
