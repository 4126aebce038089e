/* A collector of your own for gauger's profiler: a shared library that exports gauger_get_plugin(). C99. It links
 * with nothing of gauger's.
 *
 * Errors     A function that returns int returns 0, or else any other number with one line in `error`, which has room
 *            for `error_size` bytes with the NUL. A collector that fails or stalls costs only its own columns.
 * Unknown    is never zero. It is NaN.
 * Text       is UTF-8.
 * Sizes      Each struct begins with `size`, which whoever fills it sets to sizeof the struct. Later releases add
 *            members only at the end, and gauger takes what lies beyond your `size` as 0.
 * Threads    One thread, which blocks signals, makes all the calls for one `state`: open, columns, read again and
 *            again, and close. A library that the settings name twice is opened twice, from two threads.
 * Process    It runs in the sampler, which may be a thread of the watched process. It must not exit, read standard
 *            input or write to standard output. The library is never unloaded.
 */
#ifndef GAUGER_COLLECTOR_H
#define GAUGER_COLLECTOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg, readability-identifier-naming) */

enum {
  GAUGER_PLUGIN_MOST_COLUMNS = 256,
  GAUGER_PLUGIN_LONGEST_NAME = 64 /* In bytes, of a collector, a column or a unit. */
};

/* It and its text last until `close` returns. */
typedef struct gauger_plugin_setup {
  uint32_t size;
  int32_t pid;             /* The watched process. */
  const char* name;        /* What the settings call this collector. */
  const char* source;      /* Where they say that its code is: a library's path, or "MODULE:CLASS". */
  double interval_seconds; /* Between its readings. The ends of a span may ask for more. */
  size_t option_count;     /* Its `options` in the settings, in the order of their names. */
  const char* const* option_names;
  const char* const* option_values;
} gauger_plugin_setup;

enum {
  GAUGER_COLUMN_GAUGE = 0,  /* A level, such as the length of a queue. */
  GAUGER_COLUMN_COUNTER = 1 /* A total, shown as a rate. One that falls is taken to have begun again at 0. */
};

typedef struct gauger_plugin_column {
  uint32_t size; /* In an array, the first element's counts. */
  int32_t kind;
  const char* name; /* ASCII letters, digits and underscores, and no digit first. */
  const char* unit; /* For display, as in "bytes". May be NULL. */
} gauger_plugin_column;

typedef struct gauger_plugin {
  uint32_t size;
  /* May be NULL. What it puts in `*state` is passed to the others. If it fails, none of them is called. */
  int (*open)(const gauger_plugin_setup* setup, void** state, char* error, size_t error_size);
  /* Points `*columns` at an array that lasts until `close`, and returns its length. Called once. */
  size_t (*columns)(void* state, const gauger_plugin_column** columns);
  /* `values` has one for each column, all NaN. If it fails they are all unknown, and it is called again in its turn. */
  int (*read)(void* state, double* values, char* error, size_t error_size);
  /* May be NULL. It is not called while another call is stuck, and the sampler waits for it only a moment. */
  void (*close)(void* state);
} gauger_plugin;

/* The one function that the library defines. What it returns lasts for good. */
#if defined(__GNUC__)
__attribute__((visibility("default")))
#endif
const gauger_plugin*
gauger_get_plugin(void);

/* NOLINTEND(modernize-use-using, modernize-redundant-void-arg, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
