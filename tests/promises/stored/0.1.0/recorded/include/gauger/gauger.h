/* libgauger: who holds each GPU and NPU, what they do with it, and how it is doing. C99. Link with -lgauger.
 *
 * Errors     A function that returns int returns GAUGER_OK or a GAUGER_ERROR_, and gauger_last_error() then has the
 *            cause. The library never exits, prints, or changes how a signal is handled. Its threads block signals.
 * Unknown    is never zero. It is NaN in a double, -1 in a signed integer, and NULL in a pointer.
 * Units      are in the names. A ratio runs from 0 to 1. A time is in seconds since the epoch.
 * Text       is UTF-8, and belongs to the snapshot, history or notice that it came from. Users choose some of it.
 * Sizes      Each struct begins with `size`. Set it to sizeof the struct, and in an array set the first element's.
 *            Later releases add members only at the end, so a program and a library of different ages work together:
 *            - The library writes no more than `size` bytes, and sets `filled` to how many it wrote. What lies beyond
 *              is left as it was; ask GAUGER_HAS before you read a member that an older library may lack.
 *            - Of a struct that you pass in, what lies beyond `size` is taken as 0. A member that the library does not
 *              know must be 0, or the call fails.
 * Arrays     A function that lists sets `*count` to how many there are, and writes the first `capacity` of them. With
 *            a capacity of 0 the array may be NULL. Its `uuid` names one device, or is NULL for all.
 * Threads    Any thread may call any function, but not with a handle that has been closed or freed. A session does
 *            not survive fork(). Close it before the program exits.
 */
#ifndef GAUGER_GAUGER_H
#define GAUGER_GAUGER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming) */

/* Whether the library filled `member` of the struct that `pointer` points to. */
#define GAUGER_HAS(pointer, member) \
  ((size_t)((const char*)&(pointer)->member - (const char*)(pointer)) < (pointer)->filled)

enum {
  GAUGER_OK = 0,
  GAUGER_ERROR_FAILED = 1,    /* Such as an agent that cannot be reached, or a file that cannot be read. */
  GAUGER_ERROR_INVALID = 2,   /* An argument is wrong. */
  GAUGER_ERROR_NOT_FOUND = 3, /* There is no such device, PID, reading or subscription. */
  GAUGER_ERROR_NO_MEMORY = 4
};

/* The library's release, as in "0.1.0". */
const char* gauger_version(void);

/* One line on this thread's last failure, or "". It lasts until the thread's next failure. */
const char* gauger_last_error(void);

/* Sessions */

enum {
  GAUGER_MODE_AUTO = 0,       /* The agent at `address`, else the local agent if it answers, else embedded. */
  GAUGER_MODE_EMBEDDED = 1,   /* An engine in this process. */
  GAUGER_MODE_STANDALONE = 2, /* The agent at `address`, or else the local one. */
  GAUGER_MODE_CHILD = 3       /* A private agent, which ends with the session or with this process. */
};

/* What is 0 or NULL comes from the GAUGER_ variables and the settings file, as it does for a command. */
typedef struct gauger_options {
  uint32_t size;
  int32_t mode;
  const char* address;        /* "HOST:PORT", "https://HOST:PORT" or "unix:PATH". */
  const char* token_file;     /* Holds that agent's token. */
  const char* authority_file; /* Holds the certificates by which to trust that agent. */
  const char* settings_file;
  const char* scenario;    /* Simulated devices in place of the real ones: a file, or "demo". */
  double interval_seconds; /* Between the readings of an engine that the session starts. */
} gauger_options;

typedef struct gauger_session gauger_session;

/* `options` may be NULL. On return the first readings have been taken, or the agent has answered. */
int gauger_open(const gauger_options* options, gauger_session** session);

/* Ends its subscriptions as gauger_unsubscribe does, and then its engine or child. NULL is allowed. */
void gauger_close(gauger_session* session);

/* Snapshots: the node at one moment. One never changes, and may outlive its session. */

typedef struct gauger_snapshot gauger_snapshot;

/* The engine's newest. It waits for no driver. */
int gauger_snapshot_take(gauger_session* session, gauger_snapshot** snapshot);
void gauger_snapshot_free(gauger_snapshot* snapshot);

/* A GPU or NPU chip, or a slice of one (MIG, vNPU). From `driver_version` on, a slice has nothing. */
typedef struct gauger_device {
  uint32_t size, filled;
  const char* uuid;
  const char* parent_uuid; /* Of a slice. */
  const char* vendor;      /* "nvidia", "ascend" or "amd". */
  const char* model;
  const char* pci_bus_id;
  const char* profile;    /* Of a slice, as in "3g.40gb". */
  double fraction;        /* Its part of the physical device's compute units. */
  int32_t index;          /* For display. Each vendor counts from 0, and a slice has its parent's. */
  int32_t minor;          /* The N of /dev/nvidiaN, /dev/davinciN or /dev/dri/renderDN. */
  int32_t instance;       /* Of a slice: its MIG GPU instance or vNPU id. */
  int32_t unified_memory; /* 1 if its memory is the host's, else 0. */
  const char* driver_version;
  const char* brand;
  const char* architecture;
  const char* serial;
  const char* vbios_version;
  const char* inforom_version;
  const char* cpu_affinity; /* The CPUs nearest to it, as in "0-11,24-35". */
  int64_t bar1_total_bytes;
  double max_sm_clock_mhz;
  double max_memory_clock_mhz;
  double default_power_limit_watts;
  double pcie_bytes_per_second; /* One way, at its fastest and widest. */
  int32_t pcie_max_generation;
  int32_t pcie_max_width;
  int32_t numa_node;
  int32_t reports_xids; /* 1 if its XIDs would be heard of, else 0. */
} gauger_device;

/* Slices follow their parent. */
int gauger_get_devices(const gauger_snapshot* snapshot, const char* uuid, gauger_device* devices, size_t capacity,
                       size_t* count);

enum { GAUGER_HEALTH_UNKNOWN = -1, GAUGER_HEALTH_HEALTHY = 0, GAUGER_HEALTH_WARNING = 1, GAUGER_HEALTH_FAILURE = 2 };

typedef struct gauger_status {
  uint32_t size, filled;
  const char* device_uuid;
  int32_t health;    /* A GAUGER_HEALTH_. gauger_get_incidents has the reasons. */
  int32_t throttled; /* 1 if heat or power holds its clocks down, else 0. */
  double sample_age_seconds;
  int64_t memory_total_bytes;
  int64_t memory_used_bytes;
  double utilization_ratio;
  const char* unmeasured_because; /* Why it has no utilisation. */
  double power_watts;
  double energy_joules; /* The driver's counter, which may start again from 0. */
  double temperature_celsius;
} gauger_status;

int gauger_get_status(const gauger_snapshot* snapshot, const char* uuid, gauger_status* statuses, size_t capacity,
                      size_t* count);

/* A further reading by the name that it has under `telemetry` in JSON, such as "sm_clock_mhz", "memory_busy_ratio" or
 * "ecc_double_volatile". One that the device does not give is NaN; a name that the library does not know is an error.
 */
int gauger_get_telemetry(const gauger_snapshot* snapshot, const char* uuid, const char* name, double* value);

/* Those names, from 0 until NULL. Their order may differ in another release. */
const char* gauger_telemetry_name(size_t index);

/* Who answers for the use. The library owns it. */
typedef struct gauger_owner {
  uint32_t size, filled;
  const char* run_key; /* One attempt of a job, one pod, one container, or one user's own work. */
  const char* cluster;
  const char* user;
  const char* account;
  const char* namespace_name;
  const char* job;
  const char* gang;
  const char* pod;
  const char* pod_uid;
  const char* container;
  const char* container_id;
} gauger_owner;

/* One who holds a share of a device, or uses it without one. */
typedef struct gauger_holder {
  uint32_t size, filled;
  const char* device_uuid;
  const gauger_owner* owner; /* Never NULL. */
  double share;              /* Of that device or slice, from 0 to 1. */
  const char* source;        /* The scheduler's name, or "process". */
  double since;
  int64_t memory_bytes;
  double utilization_ratio;
  int32_t estimated;   /* 1 if that was judged from memory, else 0. */
  int32_t has_process; /* 1 if one of its processes is on the device, else 0. */
} gauger_holder;

int gauger_get_holders(const gauger_snapshot* snapshot, const char* uuid, gauger_holder* holders, size_t capacity,
                       size_t* count);

enum {
  GAUGER_ROLE_TENANT = 0,
  GAUGER_ROLE_HELPER = 1,      /* A display server or a driver's helper, which holds nothing. */
  GAUGER_ROLE_UNATTRIBUTED = 2 /* The driver lists it, but the engine cannot see it in /proc. */
};

/* A process on one device. */
typedef struct gauger_process {
  uint32_t size, filled;
  const char* device_uuid;
  const gauger_owner* owner; /* Never NULL. */
  int32_t pid;               /* In the host's PID namespace. */
  int32_t role;              /* A GAUGER_ROLE_. */
  const char* name;
  const char* unix_user;
  double started;
  int64_t memory_bytes;
  double utilization_ratio; /* Its part of the device's. */
  double memory_busy_ratio;
  int32_t estimated; /* 1 if its utilisation was judged from memory, else 0. */
  int32_t device_index;
} gauger_process;

int gauger_get_processes(const gauger_snapshot* snapshot, const char* uuid, gauger_process* processes, size_t capacity,
                         size_t* count);

/* An open health problem of a physical device. docs/health.md has the rules. */
typedef struct gauger_incident {
  uint32_t size, filled;
  const char* device_uuid;
  const char* rule;
  const char* system; /* "driver", "pcie", "nvlink", "memory", "compute", "inforom", "thermal" or "power". */
  int64_t code;       /* An XID, or a DCMI error code. */
  double since;
  double last_seen;
  const char* evidence;
  const char* advice;
  const char* clears;
  int32_t severity; /* GAUGER_HEALTH_WARNING or GAUGER_HEALTH_FAILURE. */
  int32_t device_index;
} gauger_incident;

/* A device's worst comes first. */
int gauger_get_incidents(const gauger_snapshot* snapshot, const char* uuid, gauger_incident* incidents, size_t capacity,
                         size_t* count);

/* The farthest thing that traffic between two devices crosses over PCIe. */
enum {
  GAUGER_PATH_UNKNOWN = -1,
  GAUGER_PATH_SYSTEM = 1,      /* SYS: the link between NUMA nodes. */
  GAUGER_PATH_NUMA_NODE = 2,   /* NODE: host bridges within one. */
  GAUGER_PATH_HOST_BRIDGE = 3, /* PHB */
  GAUGER_PATH_SWITCHES = 4,    /* PXB */
  GAUGER_PATH_SWITCH = 5,      /* PIX */
  GAUGER_PATH_BOARD = 6        /* PSB */
};

typedef struct gauger_link {
  uint32_t size, filled;
  const char* device_uuid;
  const char* peer_uuid;
  int32_t path;         /* A GAUGER_PATH_. */
  int32_t direct_links; /* Active NVLinks, or the vendor's like of them. */
} gauger_link;

/* A link is listed from both of its ends. A pair of which nothing is known may be left out. */
int gauger_get_topology(const gauger_snapshot* snapshot, const char* uuid, gauger_link* links, size_t capacity,
                        size_t* count);

/* The process that took a snapshot: this one, the agent, or the child. */
typedef struct gauger_engine {
  uint32_t size, filled;
  double time; /* Of the snapshot. */
  const char* node;
  const char* version;
  int32_t pid;
  int32_t simulated; /* 1 if the devices are, else 0. */
  double started;
  double interval_seconds;
  int64_t memory_bytes;
  double cpu_seconds;
  double cpu_ratio;      /* Of one core over the last few seconds, so it may pass 1. */
  int64_t last_event;    /* As a policy's `after`, it gives all that happens after this snapshot. */
  const char* blindness; /* Why some processes cannot be seen, and the cure; NULL if all can. */
} gauger_engine;

int gauger_get_engine(const gauger_snapshot* snapshot, gauger_engine* engine);

enum { GAUGER_COLLECTOR_ABSENT = 0, GAUGER_COLLECTOR_WORKING = 1, GAUGER_COLLECTOR_FAILING = 2 };

/* One source of the engine's facts: a driver or a scheduler. */
typedef struct gauger_collector {
  uint32_t size, filled;
  const char* name;
  const char* detail; /* Its version if it works, and otherwise the cause and the cure. */
  int64_t state;      /* A GAUGER_COLLECTOR_. */
  int64_t errors;     /* Calls that have failed. */
} gauger_collector;

int gauger_get_collectors(const gauger_snapshot* snapshot, gauger_collector* collectors, size_t capacity,
                          size_t* count);

/* Histories: what one process has done, running or ended. One never changes, and may outlive its session. */

typedef struct gauger_history gauger_history;

/* Of the last process that had this PID. GAUGER_ERROR_NOT_FOUND if the engine has never seen it on a device. */
int gauger_history_take(gauger_session* session, int32_t pid, gauger_history** history);
void gauger_history_free(gauger_history* history);

/* A process's stay on one device. */
typedef struct gauger_stay {
  uint32_t size, filled;
  const char* device_uuid;
  const gauger_owner* owner; /* Never NULL. */
  int32_t pid;
  int32_t device_index;
  const char* name;
  double first_seen;
  double last_seen;
  int32_t running;   /* 1 if it is still on the device, else 0. */
  int32_t estimated; /* 1 if its utilisation was at some time judged from memory, else 0. */
  int64_t peak_memory_bytes;
  double used_seconds;     /* Of the whole device. */
  const double* xid_times; /* Of the device's first XIDs in that time. */
  int64_t xid_time_count;
  /* Its own part of the device's energy, and its own means. */
  double energy_joules, utilization_ratio, memory_busy_ratio;
  /* The whole device's means while it was there. */
  double device_utilization_ratio, device_memory_busy_ratio, device_encoder_ratio, device_decoder_ratio;
  double sm_clock_mhz, memory_clock_mhz, pcie_rx_bytes_per_second, pcie_tx_bytes_per_second;
  /* What the device's counters rose by. */
  double ecc_single_errors, ecc_double_errors, pcie_replays, xid_errors;
  /* The part of the time in which the clocks were held down, by cause. */
  double power_slowdown_ratio, thermal_slowdown_ratio, reliability_slowdown_ratio, board_limit_slowdown_ratio;
  double low_utilization_slowdown_ratio, sync_boost_slowdown_ratio;
  /* The time in which the device gave readings, which is all that these figures cover. */
  double measured_seconds;
} gauger_stay;

int gauger_get_stays(const gauger_history* history, const char* uuid, gauger_stay* stays, size_t capacity,
                     size_t* count);

/* Policies */

/* The comment says what a violation's `value` is. */
enum {
  GAUGER_CONDITION_DOUBLE_BIT_ECC = 0, /* The count, which has risen. */
  GAUGER_CONDITION_PCIE = 1,           /* The count of replays, which has risen. */
  GAUGER_CONDITION_RETIRED_PAGES = 2,  /* The pages of both kinds, which are above the limit. */
  GAUGER_CONDITION_THERMAL = 3,        /* The degrees Celsius, which are above the limit. */
  GAUGER_CONDITION_POWER = 4,          /* The whole watts, which are above the limit. */
  GAUGER_CONDITION_NVLINK = 5,         /* The count named by `counter`, which has risen. */
  GAUGER_CONDITION_XID = 6             /* The XID. */
};

/* A set of conditions is these, joined by `|`. */
#define GAUGER_BIT(condition) (1U << (condition))

typedef struct gauger_policy {
  uint32_t size;
  uint32_t conditions; /* The set to hear of; 0 for all. */
  uint32_t own_limits; /* The set whose limit below takes the place of the engine's, for this subscription alone. */
  int32_t max_retired_pages;
  int32_t max_temperature_celsius;
  int32_t max_power_watts;
  int64_t after; /* The id to go on after. With 0: the limits that devices are beyond now, and then all that follows. */
} gauger_policy;

/* Ignore a kind that you do not know. */
enum {
  GAUGER_NOTICE_VIOLATION = 1,
  GAUGER_NOTICE_MISSED = 2, /* The callback fell behind, and events are no longer kept. */
  GAUGER_NOTICE_ERROR = 3   /* The subscription has ended, as when its agent stays away. It is the last notice. */
};

typedef struct gauger_notice {
  uint32_t size, filled;
  int32_t kind;      /* A GAUGER_NOTICE_. */
  int32_t condition; /* A GAUGER_CONDITION_. */
  int64_t subscription;
  int64_t id; /* The engine's, and rising. A violation of an own limit has none. */
  double time;
  const char* message;
  const char* device_uuid;
  int64_t device_index;
  int64_t value;
  int64_t limit;
  int64_t double_bit_pages; /* Of retired pages: those that a double-bit error retired. */
  const char* counter;      /* Of NVLink: "flit_crc", "data_crc", "replay" or "recovery". */
  int64_t missed;           /* How many events were missed. */
  /* Who held the device then: only `device_uuid`, `owner` and `share`, which is of the physical device, are known. */
  const gauger_holder* const* holders;
  int64_t holder_count;
} gauger_notice;

/* Called on one of the library's threads, one call at a time for each subscription. The notice lasts until it returns.
 * It may take its time, and may call any function here. */
typedef void (*gauger_callback)(const gauger_notice* notice, void* context);

/* Returns once nothing that happens can be missed; the first call may come before that. `policy` may be NULL, and so
 * may `subscription`, which is set before the first call. */
int gauger_subscribe(gauger_session* session, const gauger_policy* policy, gauger_callback callback, void* context,
                     int64_t* subscription);

/* On return no call is under way and none will follow. From inside a callback it does not wait, so a call that is
 * under way may still be. To end a subscription that has ended is no error. */
int gauger_unsubscribe(gauger_session* session, int64_t subscription);

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
