/* A collector that uses all of collector.h. It fails unless it is set up as collector.yaml says. */
#include <gauger/collector.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tank {
  double level;
  int reads;
};

static int open_tank(const gauger_plugin_setup* setup, void** state, char* error, size_t error_size) {
  if (setup->size < sizeof *setup || setup->pid <= 0 || strcmp(setup->name, "own") != 0 ||
      strstr(setup->source, "collector.so") == NULL || setup->interval_seconds != 0.02 || setup->option_count != 1 ||
      strcmp(setup->option_names[0], "level") != 0) {
    snprintf(error, error_size, "the setup is not that of collector.yaml");
    return 1;
  }
  struct tank* tank = calloc(1, sizeof *tank);
  tank->level = atof(setup->option_values[0]);
  *state = tank;
  return 0;
}

static size_t list_columns(void* state, const gauger_plugin_column** columns) {
  static const gauger_plugin_column both[] = {{sizeof *both, GAUGER_COLUMN_GAUGE, "level", "m"},
                                              {sizeof *both, GAUGER_COLUMN_COUNTER, "reads", "calls"}};
  (void)state;
  *columns = both;
  return 2;
}

static int read_tank(void* state, double* values, char* error, size_t error_size) {
  struct tank* tank = state;
  (void)error, (void)error_size;
  values[0] = tank->level;
  values[1] = ++tank->reads;
  return tank->reads >= 10 ? fclose(fopen("read-enough", "w")) : 0;
}

const gauger_plugin* gauger_get_plugin(void) {
  static const gauger_plugin plugin = {sizeof plugin, open_tank, list_columns, read_tank, free};
  return &plugin;
}
