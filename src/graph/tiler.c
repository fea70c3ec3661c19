#include "graph/tiler.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "errors.h"
#include "graph/order.h"
#include "graph/piece.h"

#define WORD sizeof(guint32)
#define MAX_ROOM ((guint64)512 << 20) /* bytes of the device for tiles; more gains little */
#define MAX_SHARED ((guint64)2 << 30) /* bytes for a runner, where they are the host's too */
#define BANDS_IN_ROOM 96              /* of the largest result */
#define ROW_MULTIPLE 8                /* the filters of ops/window.cl fold so many at once */
#define SPARE_ROOMS 8                 /* of the host's memory, to save computing anew */
#define MAX_SPARE ((guint64)2 << 30)  /* bytes, likewise */
#define WORTH_SPARING 4.0             /* the least `cost` for that */
#define WORDS_BETWEEN_WAITS ((guint64)16 << 20) /* so that a cancellation is seen soon */

typedef struct {
  EspPiece piece;
  gboolean wanted; /* by the caller */
  gboolean done;   /* all of its result exists */

  /* These hold for one sweep. */
  gboolean needed; /* it is wanted, or something that is needed and not done reads it */
  gboolean ready;  /* each source is done, or can be made band by band */
  gboolean target; /* the sweep completes it */
  gboolean active; /* the sweep computes some of it */
  gboolean spared; /* it is kept for a later sweep, as long as there is memory */
  double cost;     /* of computing it anew, roughly in point operators */
} Task;

struct EspTiler {
  EspStore *store;
  guint64 room;      /* words */
  guint bands;       /* of a result, at most */
  GPtrArray *tasks;  /* each after its sources */
  GHashTable *known; /* a step's hash to its task */
  GCancellable *cancellable;
  guint64 enqueued; /* words of results since the last wait */
};

static _Atomic guint64 forced_bytes;

void esp_tiler_force(guint64 bytes) {
  forced_bytes = bytes;
}

static guint64 get_forced_bytes(void) {
  const char *mebibytes = g_getenv("ESPALIER_TILE_MEMORY");
  if (forced_bytes > 0 || mebibytes == NULL)
    return forced_bytes;
  return MIN(g_ascii_strtoull(mebibytes, NULL, 10), G_MAXUINT32) << 20;
}

/* A runner's pool has gaps, and is copied as it grows, so it cannot use all of a buffer. */
gboolean esp_tiler_is_needed(const EspDevice *device, const EspStep *const *steps, guint count) {
  const EspDeviceInfo *info = esp_device_get_info(device);
  const guint64 most = info->shares_memory ? MAX_SHARED : G_MAXUINT32 * WORD;
  const guint64 usual = MIN(MIN(info->largest_buffer, info->memory / 2) / 4 * 3, most);
  const guint64 forced = get_forced_bytes();
  return forced_bytes > 0 ||
         esp_steps_measure_peak(steps, count) * WORD > (forced > 0 ? forced : usual);
}

static void task_free(gpointer data) {
  esp_banded_free(((Task *)data)->piece.banded);
  g_free(data);
}

EspTiler *esp_tiler_new(EspDevice *device, GError **error) {
  const EspDeviceInfo *info = esp_device_get_info(device);
  const guint64 forced = get_forced_bytes();
  const guint64 bytes = forced > 0 ? forced : MIN(MAX_ROOM, info->memory / 4);
  const guint64 room = MIN(MIN(bytes, info->largest_buffer) / WORD, G_MAXINT) / ESP_POOL_ALIGNMENT *
                       ESP_POOL_ALIGNMENT;
  EspStore *store = esp_store_new(device, room, error);
  if (store == NULL)
    return NULL;
  EspTiler *tiler = g_new(EspTiler, 1);
  *tiler = (EspTiler){store, room, 1, g_ptr_array_new_with_free_func(task_free),
                      g_hash_table_new(g_int64_hash, g_int64_equal)};
  return tiler;
}

void esp_tiler_free(EspTiler *tiler) {
  esp_store_free(tiler->store);
  g_hash_table_unref(tiler->known);
  g_ptr_array_unref(tiler->tasks);
  g_free(tiler);
}

static Task *find_task(const EspTiler *tiler, const EspStep *step) {
  return step != NULL ? g_hash_table_lookup(tiler->known,
                                            &(step->stand_in != NULL ? step->stand_in : step)->hash)
                      : NULL;
}

static Task *get_source(const Task *task, guint index) {
  return (Task *)task->piece.sources[index];
}

static gboolean has_pixels(const Task *task) {
  return esp_step_has_pixels(task->piece.step);
}

static gboolean runs_on_host(const Task *task) {
  return task->piece.step->kernel != NULL && task->piece.step->kernel->on_host != NULL;
}

/* Whether each band can be read as soon as it has been computed. */
static gboolean streams(const Task *task) {
  return has_pixels(task) && !runs_on_host(task) &&
         esp_step_get_repeating_pass(task->piece.step) == NULL;
}

static gboolean reads_pixels(const Task *task) {
  gboolean found = FALSE;
  for (guint i = 0; i < ESP_JOB_INPUTS; i++)
    found |= esp_piece_get_pixel_source(&task->piece, i) != NULL;
  return found;
}

/* Returns FALSE, with the operator's name before an error that is about size. */
static gboolean blame(const Task *task, GError **error) {
  const char *origin = task->piece.step->origin;
  if (error != NULL && origin != NULL && g_error_matches(*error, ESP_ERROR, ESP_ERROR_TOO_LARGE))
    g_prefix_error(error, _("Operator “%s”: "), origin);
  return FALSE;
}

static void borrow(EspBanded *banded, void *pixels, gboolean filled) {
  esp_shelf_free(banded->shelf);
  banded->shelf = esp_shelf_new_over(banded->frame.width, pixels);
  for (guint i = 0; i < banded->count; i++)
    banded->bands[i].saved = filled;
}

/* All results have about as many bands, whatever their size, so that they advance together. */
static gboolean add_task(EspTiler *tiler, const EspStep *step, GError **error) {
  Task *task = g_new0(Task, 1);
  task->piece.step = step;
  for (guint i = 0; i < ESP_STEP_SOURCES; i++)
    task->piece.sources[i] = (EspPiece *)find_task(tiler, esp_step_source(step, i));
  const EspFrame frame = step->shape->frames[0];
  const guint rows = MAX(frame.height / tiler->bands / ROW_MULTIPLE, 1) * ROW_MULTIPLE;
  const gboolean planar = step->kernel != NULL && has_pixels(task) && !step->kernel->scratch;
  task->piece.banded = esp_banded_new(frame, planar ? step->words : 1,
                                      esp_step_is_divisible(step) ? rows : frame.height);
  g_ptr_array_add(tiler->tasks, task);
  g_hash_table_insert(tiler->known, (gpointer)&step->hash, task);
  if (step->shape->words > G_MAXINT) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("An image of %u×%u is too tall for its width; cut it into parts"), frame.width,
                frame.height);
    return blame(task, error);
  }
  if (step->kernel == NULL) {
    const EspImage *image = step->stack->images->pdata[0];
    borrow(task->piece.banded, esp_image_plane(image, MIN(step->channel, image->channels - 1)),
           TRUE);
    task->done = TRUE;
  }
  return has_pixels(task) ||
         esp_store_reserve(tiler->store, esp_step_words(step), &task->piece.block, error) ||
         blame(task, error);
}

static gboolean add_tasks(EspTiler *tiler, const EspStep *const *steps, guint count,
                          GError **error) {
  g_autoptr(GPtrArray) order = esp_steps_order(steps, count, TRUE);
  for (guint i = 0; i < order->len; i++) {
    const EspShape *shape = ((const EspStep *)order->pdata[i])->shape;
    tiler->bands = (guint)MAX(tiler->bands, shape->words * BANDS_IN_ROOM / tiler->room);
  }
  for (guint i = 0; i < order->len; i++)
    if (find_task(tiler, order->pdata[i]) == NULL && !add_task(tiler, order->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* Forgets the bands that the sweep has no use for. */
static void drop_unused(EspTiler *tiler, Task *task) {
  const EspBanded *banded = task->piece.banded;
  for (guint i = 0; i < banded->count; i++)
    if (banded->bands[i].uses == 0)
      esp_store_drop(tiler->store, &banded->bands[i]);
  task->done = task->spared = FALSE;
}

/* Finds what is still needed, and what of that could be done now. Returns whether anything is. */
static gboolean take_stock(EspTiler *tiler) {
  gboolean unfinished = FALSE;
  for (guint i = 0; i < tiler->tasks->len; i++) {
    Task *task = tiler->tasks->pdata[i];
    *task = (Task){task->piece, task->wanted, task->done, .needed = task->wanted, .ready = TRUE};
    for (guint s = 0; s < ESP_STEP_SOURCES; s++) {
      const Task *source = get_source(task, s);
      task->ready &= source == NULL || source->done || (source->ready && streams(source));
    }
  }
  for (guint i = tiler->tasks->len; i-- > 0;) {
    Task *task = tiler->tasks->pdata[i];
    if (!task->needed && task->done && has_pixels(task) && task->piece.step->kernel != NULL)
      drop_unused(tiler, task);
    unfinished |= task->needed && !task->done;
    for (guint s = 0; task->needed && !task->done && s < ESP_STEP_SOURCES; s++)
      if (get_source(task, s) != NULL)
        get_source(task, s)->needed = TRUE;
  }
  return unfinished;
}

static gboolean is_pending(const Task *task) {
  return task->needed && task->ready && !task->done;
}

/* A task that needs no sweep, or NULL. */
static Task *find_immediate(const EspTiler *tiler) {
  for (guint i = 0; i < tiler->tasks->len; i++) {
    Task *task = tiler->tasks->pdata[i];
    gboolean immediate =
        is_pending(task) && (runs_on_host(task) || (!has_pixels(task) && !reads_pixels(task)));
    for (guint s = 0; immediate && s < ESP_STEP_SOURCES; s++)
      immediate = get_source(task, s) == NULL || get_source(task, s)->done;
    if (immediate)
      return task;
  }
  return NULL;
}

static gboolean run_immediate(EspTiler *tiler, Task *task, GError **error) {
  EspPiece *piece = &task->piece;
  task->done = TRUE;
  if (runs_on_host(task))
    return esp_piece_run_on_host(tiler->store, piece, tiler->cancellable, error) ||
           blame(task, error);
  for (guint i = 0; i < piece->banded->count; i++)
    if (!esp_piece_run_band(tiler->store, piece, i, tiler->room, error))
      return FALSE;
  return TRUE;
}

/* The bands of a source that one band reads: from `first` up to `end`. */
typedef struct {
  Task *source;
  guint first;
  guint end;
} Reading;

static Reading get_reading(const Task *task, guint band, guint input) {
  Task *source = (Task *)esp_piece_get_pixel_source(&task->piece, input);
  if (source == NULL)
    return (Reading){0};
  const EspRect rect =
      esp_piece_reach(&task->piece, input, esp_banded_get_rect(task->piece.banded, band));
  const guint rows = source->piece.banded->rows;
  return (Reading){source, (guint)rect.top / rows, (guint)(rect.bottom - 1) / rows + 1};
}

/* What the host, or a pass that repeats, reads must be complete before it starts. */
static void choose_targets(const EspTiler *tiler) {
  for (guint i = 0; i < tiler->tasks->len; i++) {
    Task *task = tiler->tasks->pdata[i];
    if (!is_pending(task))
      continue;
    const EspKernel *repeating = esp_step_get_repeating_pass(task->piece.step);
    const guint whole_inputs =
        runs_on_host(task) ? ESP_JOB_INPUTS : repeating != NULL && repeating->reach != NULL;
    task->target = !runs_on_host(task) && (task->wanted || !streams(task));
    for (guint s = 0; s < whole_inputs; s++)
      if (get_source(task, s) != NULL && !get_source(task, s)->done)
        get_source(task, s)->target = TRUE;
  }
}

static void count_uses(const EspTiler *tiler) {
  for (guint i = tiler->tasks->len; i-- > 0;) {
    Task *task = tiler->tasks->pdata[i];
    const EspBanded *banded = task->piece.banded;
    for (guint band = 0; task->needed && !task->done && band < banded->count; band++) {
      banded->bands[band].uses += task->target ? 1 : 0;
      task->active |= banded->bands[band].uses > 0;
      for (guint s = 0; banded->bands[band].uses > 0 && s < ESP_JOB_INPUTS; s++) {
        const Reading reading = get_reading(task, band, s);
        for (guint read = reading.first; read < reading.end; read++)
          reading.source->piece.banded->bands[read].uses++;
      }
    }
  }
}

static gboolean is_all_used(const EspBanded *banded) {
  gboolean used = TRUE;
  for (guint i = 0; i < banded->count; i++)
    used &= banded->bands[i].uses > 0;
  return used;
}

/* Spares what this sweep makes at some cost, and a later one would have to make again. */
static void choose_spared(const EspTiler *tiler) {
  for (guint i = 0; i < tiler->tasks->len; i++) {
    Task *task = tiler->tasks->pdata[i];
    task->cost = task->active ? 1 + task->piece.step->halo / 4.0 : 0;
    for (guint s = 0; task->needed && !task->done && s < ESP_JOB_INPUTS; s++) {
      Task *source = get_source(task, s);
      if (source != NULL && task->active)
        task->cost += source->cost;
      else if (source != NULL && !source->target && source->cost >= WORTH_SPARING)
        source->spared = is_all_used(source->piece.banded);
    }
  }
}

/* Gives up on the results that save least for their size, as soon as it shows that not all of them
 * will fit. `progress` is the share of the sweep that is done. */
static void limit_spared(EspTiler *tiler, double progress) {
  const double share = MIN(progress + 0.1, 1);
  const double allowed = (double)MIN(tiler->room * WORD * SPARE_ROOMS, MAX_SPARE) * share;
  for (;;) {
    Task *worst = NULL;
    double worst_price = 0;
    double total = 0;
    for (guint i = 0; i < tiler->tasks->len; i++) {
      Task *task = tiler->tasks->pdata[i];
      const double bytes = (double)esp_shelf_get_bytes(task->piece.banded->shelf);
      total += task->spared ? bytes : task->done ? bytes * share : 0;
      if (task->spared && bytes / task->cost > worst_price) {
        worst = task;
        worst_price = bytes / task->cost;
      }
    }
    if (total <= allowed || worst == NULL)
      return;
    drop_unused(tiler, worst);
  }
}

/* Notes one use of a band. After the last, it leaves the device. */
static gboolean release(EspTiler *tiler, const Task *task, guint index, GError **error) {
  EspBand *band = &task->piece.banded->bands[index];
  if (--band->uses > 0 || !has_pixels(task))
    return TRUE;
  if (task->done || task->target || task->spared)
    return esp_store_save(tiler->store, band, error);
  esp_store_drop(tiler->store, band);
  return TRUE;
}

static gboolean compute_band(EspTiler *tiler, Task *task, guint band, GError **error) {
  if (g_cancellable_set_error_if_cancelled(tiler->cancellable, error))
    return FALSE;
  if (!esp_piece_run_band(tiler->store, &task->piece, band, tiler->room / 16, error))
    return blame(task, error);
  for (guint s = 0; s < ESP_JOB_INPUTS; s++) {
    const Reading reading = get_reading(task, band, s);
    for (guint read = reading.first; read < reading.end; read++)
      if (!release(tiler, reading.source, read, error))
        return FALSE;
  }
  tiler->enqueued += (guint64)task->piece.banded->rows * task->piece.banded->frame.pitch;
  if (tiler->enqueued < WORDS_BETWEEN_WAITS)
    return TRUE;
  tiler->enqueued = 0;
  return esp_store_finish(tiler->store, error);
}

static gboolean exists(const Task *task, guint index) {
  const EspBand *band = &task->piece.banded->bands[index];
  return band->saved || band->block.words > 0;
}

/* A band that waits for what it reads. All before band `next` of its input `input` exist. */
typedef struct {
  Task *task;
  guint band;
  guint input;
  guint next;
} Demand;

/* Computes a band, after all that it reads. A graph may be too deep to recurse on. */
static gboolean pull(EspTiler *tiler, Task *task, guint band, GError **error) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Demand));
  if (!exists(task, band))
    g_array_append_vals(path, &(Demand){task, band}, 1);
  while (path->len > 0) {
    Demand *top = &g_array_index(path, Demand, path->len - 1);
    if (top->input == ESP_JOB_INPUTS) {
      if (!compute_band(tiler, top->task, top->band, error))
        return FALSE;
      g_array_set_size(path, path->len - 1);
      continue;
    }
    const Reading reading = get_reading(top->task, top->band, top->input);
    const guint read = MAX(top->next, reading.first);
    top->next = read < reading.end ? read + 1 : 0;
    if (read >= reading.end)
      top->input++;
    else if (!exists(reading.source, read))
      g_array_append_vals(path, &(Demand){reading.source, read}, 1);
  }
  return TRUE;
}

/* Takes the targets from the top to the bottom together. */
static gboolean pull_targets(EspTiler *tiler, GError **error) {
  guint64 turns = 1;
  for (guint i = 0; i < tiler->tasks->len; i++)
    turns = MAX(turns, ((Task *)tiler->tasks->pdata[i])->piece.banded->count);
  for (guint64 turn = 0; turn < turns; turn++) {
    for (guint i = 0; i < tiler->tasks->len; i++) {
      Task *task = tiler->tasks->pdata[i];
      const guint band = (guint)(turn * task->piece.banded->count / turns);
      if (task->target && band < (turn + 1) * task->piece.banded->count / turns &&
          (!pull(tiler, task, band, error) || !release(tiler, task, band, error)))
        return FALSE;
    }
    limit_spared(tiler, (double)(turn + 1) / (double)turns);
  }
  return TRUE;
}

static gboolean sweep(EspTiler *tiler, GError **error) {
  const gint64 began = g_get_monotonic_time();
  choose_targets(tiler);
  count_uses(tiler);
  choose_spared(tiler);
  if (!pull_targets(tiler, error))
    return FALSE;
  guint active = 0;
  gsize kept = 0;
  for (guint i = 0; i < tiler->tasks->len; i++) {
    Task *task = tiler->tasks->pdata[i];
    if (task->target && esp_step_get_repeating_pass(task->piece.step) != NULL &&
        !esp_piece_settle(tiler->store, &task->piece, tiler->room / 8, tiler->cancellable, error))
      return blame(task, error);
    task->done |= task->target || task->spared;
    active += task->active ? 1 : 0;
    kept += esp_shelf_get_bytes(task->piece.banded->shelf);
  }
  g_debug("Swept %u of %u steps in %.1f s, and kept %zu MiB", active, tiler->tasks->len,
          (double)(g_get_monotonic_time() - began) / G_TIME_SPAN_SECOND, kept >> 20);
  return TRUE;
}

static gboolean deliver(EspTiler *tiler, const Task *task, void *destination, GError **error) {
  const EspPiece *piece = &task->piece;
  if (!has_pixels(task))
    return esp_store_read(tiler->store, piece->block.offset, esp_step_words(piece->step),
                          destination, error);
  const EspFrame frame = piece->banded->frame;
  const EspShelf *shelf = piece->banded->shelf;
  for (guint y = 0; esp_shelf_locate(shelf, 0) != destination && y < frame.height; y++)
    esp_shelf_get(shelf, y, 0, frame.width, (guint32 *)destination + (gsize)y * frame.width);
  return TRUE;
}

gboolean esp_tiler_fetch(EspTiler *tiler, const EspStep *const *steps, guint count,
                         void *const *destinations, GCancellable *cancellable, GError **error) {
  tiler->cancellable = cancellable;
  if (!add_tasks(tiler, steps, count, error))
    return FALSE;
  for (guint i = 0; i < count; i++) {
    Task *task = find_task(tiler, steps[i]);
    EspBanded *banded = task->piece.banded;
    if (destinations[i] != NULL && has_pixels(task) && !task->done && banded->planes == 1)
      borrow(banded, destinations[i], FALSE);
    task->wanted = TRUE;
  }
  while (take_stock(tiler)) {
    Task *task = find_immediate(tiler);
    if (task != NULL ? !run_immediate(tiler, task, error) : !sweep(tiler, error))
      return FALSE;
  }
  for (guint i = 0; i < count; i++)
    if (destinations[i] != NULL &&
        !deliver(tiler, find_task(tiler, steps[i]), destinations[i], error))
      return FALSE;
  return TRUE;
}
