/* A collector for gauger's profiler: how many files wait in a folder, and how fast a log grows.
 *
 *     cc -shared -fPIC -Iinclude examples/spool_collector.c -o libspool.so
 *     gauger-sampler --pid $$ --library spool=libspool.so --option spool.folder=inbox --option spool.log=job.log
 */
#define _POSIX_C_SOURCE 200809L

#include <dirent.h>
#include <errno.h>
#include <gauger/collector.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { WAITING, LOGGED, COLUMN_COUNT };

static const gauger_plugin_column COLUMNS[COLUMN_COUNT] = {
    [WAITING] = {sizeof(gauger_plugin_column), GAUGER_COLUMN_GAUGE, "waiting", "files"},
    [LOGGED] = {sizeof(gauger_plugin_column), GAUGER_COLUMN_COUNTER, "logged", "bytes"},
};

struct spool {
  const char* folder;
  const char* log;
};

static const char* option(const gauger_plugin_setup* setup, const char* name) {
  for (size_t i = 0; i < setup->option_count; ++i) {
    if (strcmp(setup->option_names[i], name) == 0) return setup->option_values[i];
  }
  return NULL;
}

static int open_spool(const gauger_plugin_setup* setup, void** state, char* error, size_t error_size) {
  const struct spool wanted = {option(setup, "folder"), option(setup, "log")};
  if (wanted.folder == NULL) {
    snprintf(error, error_size, "it needs the option folder");
    return 1;
  }
  struct spool* spool = malloc(sizeof *spool);
  if (spool == NULL) return ENOMEM;
  *spool = wanted;
  *state = spool;
  return 0;
}

static size_t list_columns(void* state, const gauger_plugin_column** columns) {
  (void)state;
  *columns = COLUMNS;
  return COLUMN_COUNT;
}

static int read_spool(void* state, double* values, char* error, size_t error_size) {
  const struct spool* spool = state;
  DIR* folder = opendir(spool->folder);
  if (folder == NULL) {
    snprintf(error, error_size, "cannot list %s: %s", spool->folder, strerror(errno));
    return 1;
  }
  values[WAITING] = 0;
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) values[WAITING] += entry->d_name[0] != '.';
  closedir(folder);

  /* A value that is left alone is unknown. */
  struct stat log;
  if (spool->log != NULL && stat(spool->log, &log) == 0) values[LOGGED] = (double)log.st_size;
  return 0;
}

const gauger_plugin* gauger_get_plugin(void) {
  static const gauger_plugin plugin = {
      .size = sizeof plugin, .open = open_spool, .columns = list_columns, .read = read_spool, .close = free};
  return &plugin;
}
