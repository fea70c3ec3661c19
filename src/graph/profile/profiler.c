#include <math.h>

#include "graph/evaluate.h"
#include "graph/profile.h"
#include "graph/profile/hook.h"
#include "graph/profile/probe.h"

#define FIRST_COUNTED 32 /* launches of an entry; then the 64th, the 128th and so on */
#define MOST_RUNS 10     /* of a graph, after the one that is counted */
#define RUNS_MICROSECONDS 500000

/* One kernel in one node. */
typedef struct {
  const EspKernel *kernel;
  char *node; /* or NULL */
  const char *op;
  EspSums timed;        /* all launches */
  EspSums counted;      /* those that a twin repeated */
  double counted_bytes; /* what `timed` has for those */
} Entry;

struct EspProfiler {
  GMutex lock;
  EspProbe *probe; /* NULL before the first launch */
  GPtrArray *entries;
  GHashTable *index; /* "node kernel" to its entry */
  gboolean counting;
  gint64 began;   /* in microseconds */
  gint64 in_hook; /* likewise */
  guint runs;     /* of the same work, whose mean is wanted */
};

static EspProfiler *of_process;
static _Thread_local EspProfiler *of_thread;

EspProfiler *esp_profiler_get_current(void) {
  return of_thread != NULL ? of_thread : g_atomic_pointer_get(&of_process);
}

static void free_entry(gpointer entry) {
  g_free(((Entry *)entry)->node);
  g_free(entry);
}

EspProfiler *esp_profiler_start(gboolean everywhere) {
  EspProfiler *profiler = g_new0(EspProfiler, 1);
  g_mutex_init(&profiler->lock);
  profiler->entries = g_ptr_array_new_with_free_func(free_entry);
  profiler->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  profiler->counting = TRUE;
  profiler->runs = 1;
  profiler->began = g_get_monotonic_time();
  if (everywhere)
    g_atomic_pointer_set(&of_process, profiler);
  else
    of_thread = profiler;
  return profiler;
}

void esp_profiler_free(EspProfiler *profiler) {
  g_atomic_pointer_compare_and_exchange(&of_process, profiler, NULL);
  if (of_thread == profiler)
    of_thread = NULL;
  g_clear_pointer(&profiler->probe, esp_probe_free);
  g_hash_table_unref(profiler->index);
  g_ptr_array_unref(profiler->entries);
  g_mutex_clear(&profiler->lock);
  g_free(profiler);
}

/* Of the result, without the padding of rows. */
static double count_words(const EspStep *step) {
  if (!esp_step_has_pixels(step))
    return (double)esp_step_words(step);
  double pixels = 0;
  for (guint i = 0; i < step->shape->images; i++)
    pixels += (double)step->shape->frames[i].width * step->shape->frames[i].height;
  return pixels * step->words;
}

double esp_profiler_weigh(const EspStep *step, const EspJob *job) {
  double words = 0;
  for (guint i = 0; i < ESP_STEP_SOURCES; i++) {
    const EspStep *source = esp_step_source(step, i);
    for (guint k = 0; source != NULL && k < i; k++)
      if (esp_step_source(step, k) != NULL && esp_step_source(step, k)->hash == source->hash)
        source = NULL;
    /* A tiler hands over a mere shape for its first input, which is taken for one plane. */
    if (source != NULL)
      words += source->words > 0 ? count_words(source)
                                 : (double)step->shape->max_width * step->shape->max_height;
  }
  const EspRect part = job->part;
  const double area = (double)(part.right - part.left) * (part.bottom - part.top);
  /* Of the runner's own clearing and copying, only the job tells. */
  if (step->hash == 0)
    return 2.0 * sizeof(guint32) * MAX(job->output_words, area);
  const double share = area / ((double)step->shape->max_width * step->shape->max_height);
  return sizeof(guint32) * (fmin(share, 1) * (words + count_words(step)) + step->table_length);
}

static void add_sums(EspSums *sums, const EspSums *more) {
  sums->launches += more->launches;
  sums->seconds += more->seconds;
  sums->serial_seconds += more->serial_seconds;
  sums->bytes += more->bytes;
  sums->occupied_seconds += more->occupied_seconds;
  sums->filled_seconds += more->filled_seconds;
}

static void add_counts(EspSums *sums, const EspSums *more, double weight) {
  sums->items += weight * more->items;
  sums->arithmetic += weight * more->arithmetic;
  sums->global += weight * more->global;
  sums->local += weight * more->local;
  sums->barriers += weight * more->barriers;
  sums->work += weight * more->work;
  sums->lockstep += weight * more->lockstep;
}

/* After a hand-over, what the failed device did is forgotten. */
static gboolean attach(EspProfiler *profiler, EspDevice *device, GError **error) {
  if (profiler->probe != NULL && esp_probe_get_device(profiler->probe) == device)
    return TRUE;
  g_clear_pointer(&profiler->probe, esp_probe_free);
  g_hash_table_remove_all(profiler->index);
  g_ptr_array_set_size(profiler->entries, 0);
  profiler->probe = esp_probe_new(device, error);
  return profiler->probe != NULL;
}

static Entry *find_entry(EspProfiler *profiler, const EspLaunch *launch) {
  const char *node = launch->node != NULL ? launch->node->id : NULL;
  g_autofree char *key = g_strconcat(node != NULL ? node : "", " ", launch->kernel->name, NULL);
  Entry *entry = g_hash_table_lookup(profiler->index, key);
  if (entry != NULL)
    return entry;
  entry = g_new(Entry, 1);
  *entry = (Entry){launch->kernel, g_strdup(node), node != NULL ? launch->node->op->id : NULL};
  g_ptr_array_add(profiler->entries, entry);
  g_hash_table_insert(profiler->index, g_steal_pointer(&key), entry);
  return entry;
}

static gboolean record(EspProfiler *profiler, EspQueue *queue, const EspLaunch *launch,
                       GError **error) {
  cl_kernel kernel =
      esp_queue_get_kernel(queue, launch->kernel->program, launch->kernel->name, error);
  if (kernel == NULL || !attach(profiler, esp_queue_get_device(queue), error))
    return FALSE;
  Entry *entry = find_entry(profiler, launch);
  const guint64 number = (guint64)entry->timed.launches + 1;
  const gboolean counting =
      profiler->counting && (number <= FIRST_COUNTED || (number & (number - 1)) == 0);
  EspSums sums;
  if (!esp_probe_launch(profiler->probe, launch, kernel, counting, &sums, error))
    return FALSE;
  if (sums.items > 0) {
    add_sums(&entry->counted, &sums);
    add_counts(&entry->counted, &sums, 1);
    entry->counted_bytes += launch->bytes;
  }
  sums.bytes = launch->bytes;
  add_sums(&entry->timed, &sums);
  return TRUE;
}

gboolean esp_profiler_launch(EspProfiler *profiler, EspQueue *queue, const EspLaunch *launch,
                             GError **error) {
  if (!esp_queue_finish(queue, error))
    return FALSE;
  g_mutex_lock(&profiler->lock);
  const gint64 began = g_get_monotonic_time();
  const gboolean ok = record(profiler, queue, launch, error);
  profiler->in_hook += g_get_monotonic_time() - began;
  g_mutex_unlock(&profiler->lock);
  return ok;
}

static void free_row(gpointer data) {
  EspProfileRow *row = data;
  g_free(row->name);
  g_free(row->op);
  g_ptr_array_unref(row->kernels);
  g_free(row);
}

void esp_profile_free(EspProfile *profile) {
  g_free(profile->device);
  g_ptr_array_unref(profile->rows);
  free_row(profile->total);
  g_free(profile);
}

/* The counted launches stand for all, in proportion to their number. A kernel's length counts once
 * however many nodes use it. */
static EspSums sum_entries(const EspProfiler *profiler, Entry *const *entries, guint count,
                           double *length) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  EspSums sums = {0};
  for (guint i = 0; i < count; i++) {
    const Entry *entry = entries[i];
    EspSums timed = entry->timed;
    if (entry->counted_bytes > 0) {
      timed.bytes *= entry->counted.bytes / entry->counted_bytes;
      add_counts(&sums, &entry->counted, timed.launches / entry->counted.launches);
    }
    add_sums(&sums, &timed);
    if (g_hash_table_add(seen, (gpointer)entry->kernel->name))
      *length += esp_probe_get_length(profiler->probe, entry->kernel);
  }
  return sums;
}

static double divide(double a, double b) {
  return b > 0 ? a / b : NAN;
}

/* Without a name it is the total, which must come first. */
static EspProfileRow *make_row(const EspProfiler *profiler, const EspProfile *profile,
                               const char *name, Entry *const *entries, guint count) {
  double length = 0;
  const EspSums sums = sum_entries(profiler, entries, count, &length);
  const double host = name == NULL ? profile->host_seconds : 0;
  const double seconds = sums.seconds / profiler->runs + host;
  const double serial = sums.serial_seconds / profiler->runs + host;
  const double whole = name == NULL ? seconds : profile->total->figures[ESP_MEASURE_SECONDS];
  const EspProfileRow row = {
      .name = g_strdup(name != NULL ? name : "total"),
      .kernels = g_ptr_array_new_with_free_func(free_row),
      .figures = {
          [ESP_MEASURE_SECONDS] = seconds,
          [ESP_MEASURE_SHARE] = divide(seconds, whole),
          [ESP_MEASURE_LAUNCHES] = round(sums.launches / profiler->runs),
          [ESP_MEASURE_BYTES] = round(sums.bytes / profiler->runs),
          [ESP_MEASURE_BANDWIDTH] = divide(divide(sums.bytes, sums.seconds), profile->bandwidth),
          [ESP_MEASURE_AMDAHL] = serial > 0 ? seconds / serial : INFINITY,
          [ESP_MEASURE_DIVERSITY] = 1 - divide(sums.work, sums.lockstep),
          [ESP_MEASURE_ARITHMETIC] = divide(sums.arithmetic, sums.global),
          [ESP_MEASURE_LOCAL] = divide(sums.local, sums.global),
          [ESP_MEASURE_OCCUPANCY] = divide(sums.occupied_seconds, sums.seconds),
          [ESP_MEASURE_FILL] = divide(sums.filled_seconds, sums.seconds),
          [ESP_MEASURE_BARRIERS] = divide(sums.barriers, sums.items),
          [ESP_MEASURE_LENGTH] = length > 0 ? length : NAN,
      }};
  return g_memdup2(&row, sizeof row);
}

static int compare_nodes(gconstpointer a, gconstpointer b) {
  return g_strcmp0((*(Entry *const *)a)->node, (*(Entry *const *)b)->node);
}

static int compare_times(gconstpointer a, gconstpointer b) {
  const double first = (*(EspProfileRow *const *)a)->figures[ESP_MEASURE_SECONDS];
  const double second = (*(EspProfileRow *const *)b)->figures[ESP_MEASURE_SECONDS];
  return (first < second) - (first > second);
}

static void add_rows(const EspProfiler *profiler, EspProfile *profile) {
  g_ptr_array_sort(profiler->entries, compare_nodes);
  Entry *const *entries = (Entry *const *)profiler->entries->pdata;
  for (guint first = 0, end = 0; first < profiler->entries->len; first = end) {
    while (end < profiler->entries->len && compare_nodes(entries + first, entries + end) == 0)
      end++;
    GPtrArray *rows = profile->rows;
    if (entries[first]->node != NULL) {
      EspProfileRow *node =
          make_row(profiler, profile, entries[first]->node, entries + first, end - first);
      node->op = g_strdup(entries[first]->op);
      g_ptr_array_add(rows, node);
      rows = node->kernels;
    }
    for (guint i = first; i < end; i++)
      g_ptr_array_add(rows, make_row(profiler, profile, entries[i]->kernel->name, entries + i, 1));
    g_ptr_array_sort(rows, compare_times);
  }
  g_ptr_array_sort(profile->rows, compare_times);
}

EspProfile *esp_profiler_finish(EspProfiler *profiler, EspDevice *device) {
  EspProfile *profile = g_new0(EspProfile, 1);
  const gint64 host = g_get_monotonic_time() - profiler->began - profiler->in_hook;
  profile->host_seconds = (double)MAX(host, 1) / G_USEC_PER_SEC / profiler->runs;
  device = esp_device_get_current(device);
  profile->device = esp_device_describe(device);
  profile->bandwidth =
      attach(profiler, device, NULL) ? esp_probe_measure_bandwidth(profiler->probe) : NAN;
  profile->total =
      make_row(profiler, profile, NULL, (Entry **)profiler->entries->pdata, profiler->entries->len);
  profile->serial_share = 1 / profile->total->figures[ESP_MEASURE_AMDAHL];
  profile->rows = g_ptr_array_new_with_free_func(free_row);
  add_rows(profiler, profile);
  esp_profiler_free(profiler);
  return profile;
}

/* Keeps the counts, and drops the times, which the twins have disturbed. */
static void start_timing(EspProfiler *profiler) {
  for (guint i = 0; i < profiler->entries->len; i++)
    ((Entry *)profiler->entries->pdata[i])->timed = (EspSums){0};
  profiler->counting = FALSE;
  profiler->runs = 0;
  profiler->in_hook = 0;
  profiler->began = g_get_monotonic_time();
}

static gboolean run_afresh(EspRunner *runner, const EspGraph *graph, EspImage *image,
                           GCancellable *cancellable, GError **error) {
  esp_runner_forget(runner, TRUE);
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, image, cancellable, error);
  return results != NULL;
}

EspProfile *esp_profile_graph(EspDevice *device, const EspGraph *graph, EspImage *image,
                              GCancellable *cancellable, GError **error) {
  g_autoptr(EspRunner) runner = esp_runner_new(device, error);
  g_autoptr(EspProfiler) profiler = esp_profiler_start(FALSE);
  if (runner == NULL || !run_afresh(runner, graph, image, cancellable, error))
    return NULL;
  start_timing(profiler);
  do {
    if (!run_afresh(runner, graph, image, cancellable, error))
      return NULL;
  } while (++profiler->runs < MOST_RUNS &&
           g_get_monotonic_time() - profiler->began < RUNS_MICROSECONDS);
  return esp_profiler_finish(g_steal_pointer(&profiler), device);
}
