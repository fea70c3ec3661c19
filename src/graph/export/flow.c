#include "graph/export/flow.h"

#include <math.h>
#include <unistd.h>

#include "errors.h"
#include "graph/export/pace.h"
#include "threads.h"

#define WINDOW 256 /* how far the work may run ahead of the first unfinished input */
#define MAX_HOST_THREADS 32
#define MEMORY_PER_PROCESSOR ((guint64)256 << 20)
#define PLANE_BYTES sizeof(float)
#define CODING_BYTES 8 /* for a pixel's samples and its share of a file, on the way in or out */

typedef struct {
  EspItem item;
  guint index;
  gboolean done;
  guint64 pixels;
  guint64 bytes;       /* that it is charged with */
  gboolean first_only; /* it failed on another device, and the first has the last word */
} Slot;

typedef struct {
  EspFlow *flow;
  guint index;
  EspDevice *device;
  EspRunner *runner;  /* made for its first image */
  Slot *slot;         /* NULL when it has none, or another device finished it first */
  GCancellable *stop; /* of its work on that slot */
  double began;
} Worker;

struct EspFlow {
  const EspExport *export;
  EspLedger *ledger;
  GCancellable *cancellable;
  gulong handler;
  GPtrArray *threads;
  GTimer *timer;
  guint64 budget;
  guint most_images; /* more would only wait */
  guint device_count;

  GMutex lock; /* guards all below, and a slot unless it is being read or written */
  GCond may_read;
  GCond may_compute;
  GCond may_write;
  GCond may_collect;
  Slot slots[WINDOW];
  Worker *workers;
  EspPace *paces;
  GQueue waiting; /* of Slot, as is the next */
  GQueue unwritten;
  guint claimed; /* inputs that a reader has begun */
  guint admitted;
  guint finished;
  guint collected;
  guint images;            /* admitted and not yet finished */
  guint64 held;            /* bytes */
  guint64 bytes_per_pixel; /* of an input: a guess, until an image has needed more */
  guint timed;             /* images that were computed and written */
  double first_seconds;    /* when the first of them was */
  gboolean stopped;
  GError *error; /* the reason for that */
};

static double now(const EspFlow *flow) {
  return g_timer_elapsed(flow->timer, NULL);
}

/* Takes `error`, which may be NULL. */
static void stop(EspFlow *flow, GError *error) {
  if (!flow->stopped)
    flow->error = g_steal_pointer(&error);
  g_clear_error(&error);
  flow->stopped = TRUE;
  for (guint i = 0; i < flow->device_count; i++)
    g_cancellable_cancel(flow->workers[i].stop);
  g_cond_broadcast(&flow->may_read);
  g_cond_broadcast(&flow->may_compute);
  g_cond_broadcast(&flow->may_write);
  g_cond_broadcast(&flow->may_collect);
}

static void on_cancelled(GCancellable *cancellable, gpointer data) {
  EspFlow *flow = data;
  GError *error = NULL;
  g_cancellable_set_error_if_cancelled(cancellable, &error);
  g_mutex_lock(&flow->lock);
  stop(flow, error);
  g_mutex_unlock(&flow->lock);
}

static void charge(EspFlow *flow, Slot *slot, guint64 bytes) {
  flow->held = flow->held - slot->bytes + bytes;
  slot->bytes = bytes;
  g_cond_broadcast(&flow->may_read);
}

static void finish(EspFlow *flow, Slot *slot) {
  guint64 bytes = 0;
  for (char **rows = slot->item.record.rows; rows != NULL && *rows != NULL; rows++)
    bytes += strlen(*rows);
  g_clear_pointer(&slot->item.image, esp_image_unref);
  charge(flow, slot, bytes);
  slot->done = TRUE;
  flow->images--;
  flow->finished++;
  g_cond_signal(&flow->may_collect);
}

/* The first image also pays for building kernels, so the rate is that of those after it. */
static double estimate(const EspFlow *flow) {
  if (flow->timed < 2)
    return -1.0;
  const double each = (now(flow) - flow->first_seconds) / (flow->timed - 1);
  return each * (flow->export->count - flow->finished);
}

/* Waits for the slot's turn and for room. In order, so that a large image is never passed over. */
static gboolean admit(EspFlow *flow, Slot *slot) {
  while (!flow->stopped &&
         (flow->admitted != slot->index || flow->images >= flow->most_images ||
          (flow->held > 0 && flow->held + slot->pixels * flow->bytes_per_pixel > flow->budget)))
    g_cond_wait(&flow->may_read, &flow->lock);
  if (flow->stopped)
    return FALSE;
  flow->admitted++;
  flow->images++;
  charge(flow, slot, slot->pixels * flow->bytes_per_pixel);
  return TRUE;
}

static void offer(EspFlow *flow, Slot *slot) {
  g_queue_push_tail(&flow->waiting, slot);
  g_cond_broadcast(&flow->may_compute);
}

/* This and the other stages are called with the lock, and give it up while they work. */
static void read_slot(EspFlow *flow, Slot *slot) {
  EspItem *item = &slot->item;
  const char *input = flow->export->inputs[flow->export->first + slot->index];
  g_mutex_unlock(&flow->lock);
  if (!esp_item_prepare(item, flow->export, flow->ledger, input, flow->cancellable))
    slot->pixels = esp_image_count_pixels(input);
  g_mutex_lock(&flow->lock);
  if (!admit(flow, slot))
    return;
  if (!item->resumed) {
    g_mutex_unlock(&flow->lock);
    item->image = esp_image_load(input, &item->error);
    g_mutex_lock(&flow->lock);
  }
  if (item->image == NULL) {
    finish(flow, slot);
    return;
  }
  slot->pixels = esp_image_area(item->image);
  offer(flow, slot);
}

static gpointer read_slots(gpointer data) {
  EspFlow *flow = data;
  g_mutex_lock(&flow->lock);
  while (!flow->stopped && flow->claimed < flow->export->count) {
    if (flow->claimed == flow->collected + WINDOW) {
      g_cond_wait(&flow->may_read, &flow->lock);
      continue;
    }
    Slot *slot = &flow->slots[flow->claimed % WINDOW];
    *slot = (Slot){.index = flow->claimed++};
    read_slot(flow, slot);
  }
  g_mutex_unlock(&flow->lock);
  return NULL;
}

static Slot *take_waiting(const Worker *worker) {
  EspFlow *flow = worker->flow;
  const EspBacklog backlog = {flow->waiting.length, flow->unwritten.length, estimate(flow)};
  const gboolean wanted =
      esp_pace_should_take(flow->paces, flow->device_count, worker->index, backlog);
  for (GList *link = flow->waiting.head; link != NULL; link = link->next) {
    Slot *slot = link->data;
    if (slot->first_only ? worker->index == 0 : wanted) {
      g_queue_delete_link(&flow->waiting, link);
      return slot;
    }
  }
  return NULL;
}

static guint count_workers(const EspFlow *flow, const Slot *slot) {
  guint count = 0;
  for (guint i = 0; i < flow->device_count; i++)
    count += flow->workers[i].slot == slot;
  return count;
}

/* A slot that another device has had for too long; or else the seconds until there may be one. */
static Slot *find_overdue(const Worker *worker, double *seconds) {
  const EspFlow *flow = worker->flow;
  for (guint i = 0; i < flow->device_count; i++) {
    Slot *slot = flow->workers[i].slot;
    if (slot == NULL || slot->first_only || count_workers(flow, slot) > 1)
      continue;
    const double patience =
        esp_pace_get_patience(&flow->paces[worker->index], &flow->paces[i], slot->pixels);
    *seconds = MIN(*seconds, flow->workers[i].began + patience - now(flow));
    if (*seconds <= 0)
      return slot;
  }
  return NULL;
}

static Slot *await_slot(Worker *worker) {
  EspFlow *flow = worker->flow;
  while (!flow->stopped) {
    double seconds = INFINITY;
    Slot *slot = take_waiting(worker);
    slot = slot != NULL ? slot : find_overdue(worker, &seconds);
    if (slot != NULL)
      return slot;
    if (isinf(seconds))
      g_cond_wait(&flow->may_compute, &flow->lock);
    else
      g_cond_wait_until(&flow->may_compute, &flow->lock,
                        g_get_monotonic_time() + (gint64)(seconds * G_TIME_SPAN_SECOND));
  }
  return NULL;
}

static guint64 count_bytes(const EspImage *image) {
  return image != NULL ? esp_image_area(image) * image->channels * PLANE_BYTES : 0;
}

/* Takes `results`, and calls off any other device. */
static void accept(Worker *worker, Slot *slot, GPtrArray *results) {
  EspFlow *flow = worker->flow;
  for (guint i = 0; i < flow->device_count; i++) {
    if (flow->workers[i].slot == slot) {
      flow->workers[i].slot = NULL;
      g_cancellable_cancel(flow->workers[i].stop);
    }
  }
  guint64 bytes = count_bytes(slot->item.image) + slot->pixels * CODING_BYTES;
  for (guint i = 0; i < results->len; i++)
    bytes += count_bytes(((const EspResult *)results->pdata[i])->image);
  flow->bytes_per_pixel = MAX(flow->bytes_per_pixel, bytes / slot->pixels);
  charge(flow, slot, MAX(slot->bytes, bytes));
  if (!flow->export->options.overlay)
    g_clear_pointer(&slot->item.image, esp_image_unref);
  slot->item.results = results;
  slot->item.device = worker->index;
  g_queue_push_tail(&flow->unwritten, slot);
  g_cond_signal(&flow->may_write);
}

/* Takes `error`. Returns whether the device may go on. */
static gboolean handle_failure(const Worker *worker, Slot *slot, GError *error) {
  EspFlow *flow = worker->flow;
  const gboolean broken =
      worker->runner == NULL || g_error_matches(error, ESP_ERROR, ESP_ERROR_DEVICE);
  if (worker->index == 0 && broken) {
    stop(flow, error);
    return FALSE;
  }
  if (count_workers(flow, slot) > 0) {
    /* The other one decides, and nobody else joins it. */
    slot->first_only = TRUE;
  } else if (worker->index > 0) {
    slot->first_only = TRUE;
    offer(flow, slot);
  } else {
    slot->item.error = g_steal_pointer(&error);
    finish(flow, slot);
  }
  g_clear_error(&error);
  return !broken;
}

static gboolean compute_slot(Worker *worker, Slot *slot) {
  EspFlow *flow = worker->flow;
  /* The slot may go on without this worker. */
  const char *input = slot->item.input;
  g_autoptr(EspImage) image = esp_image_ref(slot->item.image);
  worker->slot = slot;
  worker->began = now(flow);
  g_cancellable_reset(worker->stop);
  g_cond_broadcast(&flow->may_compute);

  g_mutex_unlock(&flow->lock);
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) results = NULL;
  if (worker->runner == NULL)
    worker->runner = esp_runner_new(worker->device, &error);
  if (worker->runner != NULL)
    results = esp_item_compute(input, image, flow->export, worker->runner, worker->stop, &error);
  g_mutex_lock(&flow->lock);

  const gboolean overtaken = worker->slot == NULL;
  if (results != NULL || overtaken)
    esp_pace_note(&flow->paces[worker->index], now(flow) - worker->began, esp_image_area(image));
  worker->slot = NULL;
  if (overtaken || flow->stopped)
    return TRUE;
  if (results == NULL)
    return handle_failure(worker, slot, g_steal_pointer(&error));
  accept(worker, slot, g_steal_pointer(&results));
  return TRUE;
}

static gpointer compute_slots(gpointer data) {
  Worker *worker = data;
  EspFlow *flow = worker->flow;
  EspPace *pace = &flow->paces[worker->index];
  g_mutex_lock(&flow->lock);
  for (Slot *slot = NULL; pace->idle && (slot = await_slot(worker)) != NULL;) {
    pace->idle = FALSE;
    pace->idle = compute_slot(worker, slot);
  }
  g_mutex_unlock(&flow->lock);
  g_clear_pointer(&worker->runner, esp_runner_free);
  return NULL;
}

/* Whether the inputs after one that could not be written in this way would fail too. */
static gboolean ends_the_export(const GError *error) {
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
         g_error_matches(error, ESP_ERROR, ESP_ERROR_DEVICE) ||
         (error->domain == G_FILE_ERROR && error->code != G_FILE_ERROR_NAMETOOLONG);
}

static void write_slot(EspFlow *flow, Slot *slot) {
  EspItem *item = &slot->item;
  g_mutex_unlock(&flow->lock);
  const gboolean written = esp_item_write(item, flow->export, flow->cancellable, &item->error);
  g_mutex_lock(&flow->lock);
  if (!written && ends_the_export(item->error)) {
    stop(flow, g_steal_pointer(&item->error));
    return;
  }
  if (flow->timed++ == 0)
    flow->first_seconds = now(flow);
  finish(flow, slot);
}

static gpointer write_slots(gpointer data) {
  EspFlow *flow = data;
  g_mutex_lock(&flow->lock);
  /* What was computed before a device failed is still worth writing. */
  while (!flow->stopped || flow->unwritten.length > 0) {
    Slot *slot = g_queue_pop_head(&flow->unwritten);
    if (slot != NULL)
      write_slot(flow, slot);
    else
      g_cond_wait(&flow->may_write, &flow->lock);
  }
  g_mutex_unlock(&flow->lock);
  return NULL;
}

static void choose_limits(EspFlow *flow, guint processors) {
  const EspExport *export = flow->export;
  const guint64 physical = (guint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  flow->budget = export->options.memory > 0 ? export->options.memory
                                            : MIN(processors * MEMORY_PER_PROCESSOR, physical / 4);
  flow->most_images = 2 * (processors + flow->device_count);
  /* A colour input, a grey plane for each result, and an overlay's colours. */
  const guint planes = 3 + export->images->len + (export->options.overlay ? 3 : 0);
  flow->bytes_per_pixel = planes * PLANE_BYTES + CODING_BYTES;
}

static void add_workers(EspFlow *flow, const GPtrArray *devices) {
  flow->device_count = devices->len;
  flow->workers = g_new0(Worker, devices->len);
  flow->paces = g_new0(EspPace, devices->len);
  const EspDeviceInfo *best = esp_device_get_info(devices->pdata[0]);
  for (guint i = 0; i < devices->len; i++) {
    const EspDeviceInfo *info = esp_device_get_info(devices->pdata[i]);
    flow->workers[i] = (Worker){flow, i, devices->pdata[i], .stop = g_cancellable_new()};
    flow->paces[i].lesser = info->type != best->type || info->shares_memory != best->shares_memory;
    flow->paces[i].idle = TRUE;
  }
}

EspFlow *esp_flow_start(const EspExport *export, EspLedger *ledger, const GPtrArray *devices,
                        GCancellable *cancellable) {
  EspFlow *flow = g_new0(EspFlow, 1);
  flow->export = export;
  flow->ledger = ledger;
  flow->cancellable = cancellable;
  flow->threads = g_ptr_array_new();
  flow->timer = g_timer_new();
  g_mutex_init(&flow->lock);
  g_cond_init(&flow->may_read);
  g_cond_init(&flow->may_compute);
  g_cond_init(&flow->may_write);
  g_cond_init(&flow->may_collect);
  const guint processors = MIN(esp_count_processors(), MAX_HOST_THREADS);
  add_workers(flow, devices);
  choose_limits(flow, processors);
  if (cancellable != NULL)
    flow->handler = g_cancellable_connect(cancellable, G_CALLBACK(on_cancelled), flow, NULL);

  for (guint i = 0; i < devices->len; i++)
    g_ptr_array_add(flow->threads, g_thread_new("compute", compute_slots, &flow->workers[i]));
  for (guint i = 0; i < MIN(processors, export->count); i++) {
    g_ptr_array_add(flow->threads, g_thread_new("read", read_slots, flow));
    g_ptr_array_add(flow->threads, g_thread_new("write", write_slots, flow));
  }
  return flow;
}

static void join_threads(EspFlow *flow) {
  g_mutex_unlock(&flow->lock);
  while (flow->threads->len > 0)
    g_thread_join(g_ptr_array_steal_index_fast(flow->threads, 0));
  g_mutex_lock(&flow->lock);
}

static gboolean is_next_done(const EspFlow *flow) {
  return flow->collected < flow->claimed && flow->slots[flow->collected % WINDOW].done;
}

gboolean esp_flow_next(EspFlow *flow, EspItem *item) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&flow->lock);
  while (!flow->stopped && flow->collected < flow->export->count && !is_next_done(flow))
    g_cond_wait(&flow->may_collect, &flow->lock);
  if (flow->stopped && !is_next_done(flow))
    join_threads(flow);
  while (flow->collected < flow->claimed) {
    Slot *slot = &flow->slots[flow->collected++ % WINDOW];
    if (slot->done) {
      *item = slot->item;
      slot->item = (EspItem){0};
      charge(flow, slot, 0);
      return TRUE;
    }
  }
  return FALSE;
}

double esp_flow_get_seconds_left(EspFlow *flow) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&flow->lock);
  return estimate(flow);
}

gboolean esp_flow_finish(EspFlow *flow, GError **error) {
  g_cancellable_disconnect(flow->cancellable, flow->handler);
  g_mutex_lock(&flow->lock);
  stop(flow, NULL);
  join_threads(flow);
  g_mutex_unlock(&flow->lock);

  /* A cancellation that came too late to leave anything undone does not count. */
  const gboolean whole = flow->error == NULL || flow->finished == flow->export->count;
  if (!whole)
    g_propagate_error(error, g_steal_pointer(&flow->error));
  g_clear_error(&flow->error);
  for (guint i = 0; i < WINDOW; i++)
    esp_item_clear(&flow->slots[i].item);
  for (guint i = 0; i < flow->device_count; i++)
    g_object_unref(flow->workers[i].stop);
  g_queue_clear(&flow->waiting);
  g_queue_clear(&flow->unwritten);
  g_cond_clear(&flow->may_read);
  g_cond_clear(&flow->may_compute);
  g_cond_clear(&flow->may_write);
  g_cond_clear(&flow->may_collect);
  g_mutex_clear(&flow->lock);
  g_timer_destroy(flow->timer);
  g_ptr_array_unref(flow->threads);
  g_free(flow->workers);
  g_free(flow->paces);
  g_free(flow);
  return whole;
}
