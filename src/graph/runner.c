/* The missing steps are put in depth-first order, which keeps few results alive at a time, and cut
 * into waves of bounded size. Within a wave, the steps of one depth and kernel share a launch. The
 * runner waits after each wave, and after each round of a kernel that repeats, so that a
 * cancellation is seen within tens of milliseconds. */
#include "graph/runner.h"

#include "graph/batch.h"
#include "graph/cache.h"

#define WORD sizeof(guint32)
#define DEFAULT_BUDGET ((guint64)1 << 30) /* bytes */
#define CPU_WAVE_WORDS ((guint64)4 << 20) /* about what a last-level cache holds */
#define GPU_WAVE_WORDS ((guint64)64 << 20)
#define MAX_SMALL_WORDS 65536
#define READ_WORDS (1U << 20) /* fit into the queue's staging memory */
#define MAX_WAVE_STEPS 16384  /* a launch has at most 65,535 groups in its third dimension */

static const EspKernel copy_kernel = {"graph/basics.cl", "copy_words", ESP_SPREAD_GROUPS,
                                      ESP_EXTENT_STACK};

struct EspRunner {
  EspDevice *device; /* the one that it was made for, which may have handed over since */
  guint64 budget;    /* bytes; 0 for the device's default */

  /* These are dropped after a fault, and made again for the next attempt. */
  EspQueue *queue;
  EspCache *cache;
  EspBatch *batch;
  guint64 wave_words;

  EspRunnerCounts counts;
};

/* A step to compute. Until it is done, it holds the entry of each of its sources. */
typedef struct {
  const EspStep *step;
  EspEntry *entry;
  EspEntry *sources[ESP_STEP_SOURCES];
  guint visited; /* sources so far, while the order is being made */
} Task;

static void detach(EspRunner *runner) {
  g_clear_pointer(&runner->batch, esp_batch_free);
  g_clear_pointer(&runner->cache, esp_cache_free);
  g_clear_pointer(&runner->queue, esp_queue_free);
}

static void apply_budget(EspRunner *runner) {
  const guint64 most = esp_device_get_info(esp_runner_get_device(runner))->largest_buffer / 2;
  if (runner->budget > 0 && runner->cache != NULL)
    esp_cache_set_budget(runner->cache, MIN(runner->budget, most) / WORD);
}

static gboolean attach(EspRunner *runner, EspDevice *device, GError **error) {
  if (runner->queue != NULL && esp_queue_get_device(runner->queue) == device)
    return TRUE;
  detach(runner);
  const EspDeviceInfo *info = esp_device_get_info(device);
  /* The window has several runners on one device, so each takes a modest share. */
  const guint64 budget = MIN(DEFAULT_BUDGET, MIN(info->memory / 8, info->largest_buffer / 2));
  runner->queue = esp_queue_new(device, error);
  if (runner->queue == NULL)
    return FALSE;
  runner->cache = esp_cache_new(runner->queue, budget / WORD, error);
  if (runner->cache == NULL) {
    detach(runner);
    return FALSE;
  }
  runner->batch = esp_batch_new(runner->queue);
  runner->wave_words =
      MIN(info->type == ESP_DEVICE_CPU ? CPU_WAVE_WORDS : GPU_WAVE_WORDS, budget / WORD / 4);
  apply_budget(runner);
  return TRUE;
}

/* Whether to try again after `failure` on `device`. After a fault, nothing that lies on the device
 * is trusted. */
static gboolean recover(EspRunner *runner, EspDevice *device, const GError *failure,
                        GError **error) {
  if (!esp_error_is_fault(failure)) {
    g_propagate_error(error, g_error_copy(failure));
    return FALSE;
  }
  const gboolean handed_over = esp_device_hand_over(device, failure, error);
  detach(runner);
  return handed_over;
}

EspRunner *esp_runner_new(EspDevice *device, GError **error) {
  g_autoptr(EspRunner) runner = g_new0(EspRunner, 1);
  runner->device = esp_device_ref(device);
  /* A request for nothing makes the queue and the pool. */
  return esp_runner_compute(runner, NULL, 0, NULL, error) ? g_steal_pointer(&runner) : NULL;
}

void esp_runner_free(EspRunner *runner) {
  detach(runner);
  esp_device_unref(runner->device);
  g_free(runner);
}

gboolean esp_runner_ensure(EspRunner **runner, EspDevice *device, GError **error) {
  if (*runner != NULL && esp_runner_get_device(*runner) != esp_device_get_current(device))
    g_clear_pointer(runner, esp_runner_free);
  if (*runner == NULL)
    *runner = esp_runner_new(device, error);
  return *runner != NULL;
}

EspDevice *esp_runner_get_device(const EspRunner *runner) {
  return esp_device_get_current(runner->device);
}

gboolean esp_runner_is_on_cpu(const EspRunner *runner) {
  return esp_device_get_info(esp_runner_get_device(runner))->type == ESP_DEVICE_CPU;
}

EspRunnerCounts esp_runner_get_counts(const EspRunner *runner) {
  return runner->counts;
}

void esp_runner_set_budget(EspRunner *runner, guint64 bytes) {
  runner->budget = MAX(bytes, 1);
  apply_budget(runner);
}

void esp_runner_forget(EspRunner *runner, gboolean uploads) {
  if (runner->cache != NULL)
    esp_cache_drop(runner->cache, uploads);
}

/* Holds the entry of `step`, and pushes a task for it if nothing has made or planned its result. */
static EspEntry *visit(EspRunner *runner, const EspStep *step, GArray *path) {
  EspEntry *entry = esp_cache_hold(runner->cache, step);
  if (!entry->ready && entry->holds == 1)
    g_array_append_vals(path, &(Task){.step = step, .entry = entry}, 1);
  return entry;
}

/* Holds the entries of `steps`, and lists the tasks that they need, each after its sources. */
static GArray *order_tasks(EspRunner *runner, const EspStep *const *steps, guint count) {
  GArray *tasks = g_array_new(FALSE, FALSE, sizeof(Task));
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Task));
  for (guint i = 0; i < count; i++) {
    visit(runner, steps[i], path);
    while (path->len > 0) {
      const guint top = path->len - 1;
      Task *task = &g_array_index(path, Task, top);
      if (task->visited == ESP_STEP_SOURCES) {
        g_array_append_vals(tasks, task, 1);
        g_array_set_size(path, top);
        continue;
      }
      const guint index = task->visited++;
      const EspStep *source = esp_step_source(task->step, index);
      EspEntry *entry = source != NULL ? visit(runner, source, path) : NULL;
      g_array_index(path, Task, top).sources[index] = entry; /* `task` may have moved */
    }
  }
  return tasks;
}

static void release_sources(EspRunner *runner, const Task *task) {
  for (guint i = 0; i < ESP_STEP_SOURCES; i++)
    if (task->sources[i] != NULL)
      esp_cache_release(runner->cache, task->sources[i]);
}

static EspRows image_rows(const EspRunner *runner, const EspEntry *entry, EspFrame frame) {
  return (EspRows){esp_cache_get_buffer(runner->cache), (gsize)entry->block.offset + frame.offset,
                   frame.width, frame.height, frame.pitch};
}

static gboolean upload(EspRunner *runner, const Task *task, GError **error) {
  const EspStack *stack = task->step->stack;
  for (guint i = 0; i < stack->images->len; i++) {
    const EspImage *image = stack->images->pdata[i];
    const float *plane = esp_image_plane(image, MIN(task->step->channel, image->channels - 1));
    if (!esp_queue_write(runner->queue, image_rows(runner, task->entry, stack->shape.frames[i]),
                         plane, error))
      return FALSE;
  }
  runner->counts.uploads++;
  return TRUE;
}

/* Finds room for the task's result, and the first level at which its sources are there. */
static gboolean prepare(EspRunner *runner, const Task *task, GError **error) {
  if (!esp_cache_place(runner->cache, task->entry, esp_step_words(task->step), error))
    return FALSE;
  task->entry->level = 0;
  for (guint i = 0; i < ESP_STEP_SOURCES; i++)
    if (task->sources[i] != NULL && !task->sources[i]->ready)
      task->entry->level = MAX(task->entry->level, task->sources[i]->level + 1);
  return task->step->kernel != NULL || upload(runner, task, error);
}

static int compare_launch_order(const void *first, const void *second) {
  const Task *a = first;
  const Task *b = second;
  if (a->entry->level != b->entry->level)
    return a->entry->level < b->entry->level ? -1 : 1;
  const guintptr a_kernel = (guintptr)a->step->kernel;
  const guintptr b_kernel = (guintptr)b->step->kernel;
  return (a_kernel > b_kernel) - (a_kernel < b_kernel);
}

static EspJob locate(const Task *task) {
  EspJob job = {.output = task->entry->block.offset,
                .output_words = (guint32)esp_step_words(task->step)};
  for (guint i = 0; i < ESP_STEP_SOURCES; i++) {
    guint32 *offset = i < ESP_JOB_INPUTS ? &job.inputs[i] : &job.drivers[i - ESP_JOB_INPUTS];
    *offset = task->sources[i] != NULL ? task->sources[i]->block.offset : ESP_NOWHERE;
  }
  return job;
}

static gboolean submit(EspRunner *runner, GError **error) {
  return esp_batch_submit(runner->batch, esp_cache_get_buffer(runner->cache),
                          &runner->counts.launches, error);
}

static void add_pass(EspRunner *runner, const Task *task, const EspKernel *pass, EspJob job,
                     guint level) {
  EspStep step = *task->step;
  step.kernel = pass;
  esp_batch_add(runner->batch, &step, job, level);
}

/* `marks` has a word for each task, in which its kernel notes the last turn that changed anything.
 * A task drops out after a round without a change. */
static gboolean run_rounds(EspRunner *runner, const Task *tasks, guint count, const EspKernel *pass,
                           const EspEntry *marks, GCancellable *cancellable, GError **error) {
  const EspFrame frame = {.width = count, .height = 1, .pitch = count};
  g_autofree guint32 *changed = g_new0(guint32, count);
  esp_batch_add(runner->batch, &esp_clear_step,
                (EspJob){.output = marks->block.offset, .output_words = count}, 0);
  for (guint start = 0;; start += pass->phases) {
    gboolean busy = FALSE;
    for (guint turn = start; turn < start + pass->phases; turn++) {
      for (guint i = 0; i < count; i++) {
        if (changed[i] + pass->phases <= start)
          continue;
        EspJob job = locate(&tasks[i]);
        job.turn = turn;
        job.changed = marks->block.offset + i;
        add_pass(runner, &tasks[i], pass, job, turn);
        busy = TRUE;
      }
    }
    if (!busy)
      return TRUE;
    if (!submit(runner, error) ||
        !esp_queue_read(runner->queue, image_rows(runner, marks, frame), changed, error) ||
        g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
  }
}

static gboolean repeat_pass(EspRunner *runner, const Task *tasks, guint count,
                            const EspKernel *pass, GCancellable *cancellable, GError **error) {
  EspEntry *marks = esp_cache_hold(runner->cache, &esp_clear_step);
  const gboolean ok = submit(runner, error) &&
                      esp_cache_place(runner->cache, marks, count, error) &&
                      run_rounds(runner, tasks, count, pass, marks, cancellable, error);
  esp_cache_release(runner->cache, marks);
  return ok;
}

/* Takes tasks of one level and kernel through all its passes together. */
static gboolean run_passes(EspRunner *runner, const Task *tasks, guint count,
                           GCancellable *cancellable, GError **error) {
  for (const EspKernel *pass = tasks->step->kernel; pass != NULL; pass = pass->then) {
    if (pass->phases > 0 && !repeat_pass(runner, tasks, count, pass, cancellable, error))
      return FALSE;
    for (guint i = 0; pass->phases == 0 && i < count; i++)
      add_pass(runner, &tasks[i], pass, locate(&tasks[i]), tasks[i].entry->level);
  }
  runner->counts.steps += tasks->step->kernel != NULL ? count : 0;
  return TRUE;
}

static gboolean run_wave(EspRunner *runner, Task *tasks, guint count, GCancellable *cancellable,
                         GError **error) {
  for (guint i = 0; i < count; i++)
    if (!prepare(runner, &tasks[i], error))
      return FALSE;
  qsort(tasks, count, sizeof *tasks, compare_launch_order);

  for (guint i = 0; i < count; i++)
    if (tasks[i].step->kernel != NULL && tasks[i].step->kernel->accumulates)
      esp_batch_add(runner->batch, &esp_clear_step, locate(&tasks[i]), 0);
  for (guint first = 0, end = 0; first < count; first = end) {
    while (end < count && compare_launch_order(&tasks[first], &tasks[end]) == 0)
      end++;
    if (!run_passes(runner, tasks + first, end - first, cancellable, error))
      return FALSE;
  }
  if (!submit(runner, error) || !esp_queue_finish(runner->queue, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    tasks[i].entry->ready = TRUE;
  return TRUE;
}

static guint measure_wave(const EspRunner *runner, const Task *tasks, guint available) {
  guint count = 0;
  for (guint64 words = 0; count < MIN(available, MAX_WAVE_STEPS) && words < runner->wave_words;
       count++)
    words += esp_step_words(tasks[count].step);
  return count;
}

/* Computes `steps`. Whether or not it succeeds, their entries are held afterwards. */
static gboolean compute_and_hold(EspRunner *runner, const EspStep *const *steps, guint count,
                                 GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) tasks = order_tasks(runner, steps, count);
  gboolean ok = !g_cancellable_set_error_if_cancelled(cancellable, error);
  for (guint first = 0; first < tasks->len;) {
    Task *wave = &g_array_index(tasks, Task, first);
    const guint length = measure_wave(runner, wave, tasks->len - first);
    ok = ok && !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         run_wave(runner, wave, length, cancellable, error);
    for (guint i = 0; i < length; i++)
      release_sources(runner, &wave[i]);
    first += length;
  }
  return ok;
}

static void release_steps(EspRunner *runner, const EspStep *const *steps, guint count) {
  for (guint i = 0; i < count; i++)
    esp_cache_release(runner->cache, esp_cache_find(runner->cache, steps[i]));
}

static gboolean read_pixels(EspRunner *runner, const EspStep *step, float *pixels, GError **error) {
  const EspEntry *entry = esp_cache_find(runner->cache, step);
  for (guint i = 0; i < step->shape->images; i++) {
    const EspFrame frame = step->shape->frames[i];
    if (!esp_queue_read(runner->queue, image_rows(runner, entry, frame), pixels, error))
      return FALSE;
    pixels += (gsize)frame.width * frame.height;
  }
  return TRUE;
}

static guint64 small_words(const EspStep *step) {
  return esp_step_has_pixels(step) || esp_step_words(step) > MAX_SMALL_WORDS ? 0
                                                                             : esp_step_words(step);
}

/* A large result is worth a wait of its own, which saves two copies. */
static gboolean read_large(EspRunner *runner, const EspStep *step, guint32 *words, GError **error) {
  const EspEntry *entry = esp_cache_find(runner->cache, step);
  for (guint done = 0; done < esp_step_words(step); done += READ_WORDS) {
    const guint length = (guint)MIN(esp_step_words(step) - done, READ_WORDS);
    if (!esp_queue_read(runner->queue,
                        image_rows(runner, entry, (EspFrame){done, length, 1, length}),
                        words + done, error))
      return FALSE;
  }
  return TRUE;
}

/* Copies the small results side by side into `parcel`, and reads that. */
static gboolean read_parcel(EspRunner *runner, const EspStep *parcel, const EspEntry *entry,
                            const EspStep *const *steps, guint count, guint32 *words,
                            GError **error) {
  guint32 offset = entry->block.offset;
  for (guint i = 0; i < count; i++) {
    const EspJob job = {.output = offset,
                        .output_words = (guint32)small_words(steps[i]),
                        .inputs = {esp_cache_find(runner->cache, steps[i])->block.offset}};
    esp_batch_add(runner->batch, parcel, job, i / MAX_WAVE_STEPS);
    offset += job.output_words;
  }
  const EspFrame frame = {.width = parcel->words, .height = 1, .pitch = parcel->words};
  return submit(runner, error) &&
         esp_queue_read(runner->queue, image_rows(runner, entry, frame), words, error);
}

/* A generation has hundreds of small results, and each read costs a wait: they travel together. */
static gboolean read_small(EspRunner *runner, const EspStep *const *steps, guint count,
                           void *const *destinations, GError **error) {
  EspStep parcel = {.kernel = &copy_kernel, .shape = &esp_point_shape};
  for (guint i = 0; i < count; i++)
    parcel.words += (guint)small_words(steps[i]);
  if (parcel.words == 0)
    return TRUE;
  g_autofree guint32 *words = g_new(guint32, parcel.words);
  EspEntry *entry = esp_cache_hold(runner->cache, &parcel);
  const gboolean ok = esp_cache_place(runner->cache, entry, parcel.words, error) &&
                      read_parcel(runner, &parcel, entry, steps, count, words, error);
  esp_cache_release(runner->cache, entry);

  const guint32 *next = words;
  for (guint i = 0; ok && i < count; i++) {
    memcpy(destinations[i], next, small_words(steps[i]) * WORD);
    next += small_words(steps[i]);
  }
  return ok;
}

/* `destinations` is NULL if the results stay on the device. */
static gboolean attempt(EspRunner *runner, const EspStep *const *steps, guint count,
                        void *const *destinations, GCancellable *cancellable, GError **error) {
  gboolean ok = compute_and_hold(runner, steps, count, cancellable, error) &&
                (destinations == NULL || read_small(runner, steps, count, destinations, error));
  for (guint i = 0; ok && destinations != NULL && i < count; i++)
    if (esp_step_has_pixels(steps[i]))
      ok = read_pixels(runner, steps[i], destinations[i], error);
    else if (small_words(steps[i]) == 0)
      ok = read_large(runner, steps[i], destinations[i], error);
  release_steps(runner, steps, count);
  return ok;
}

/* Steps are pure and all start from images on the host, so another device can begin anew. */
gboolean esp_runner_fetch(EspRunner *runner, const EspStep *const *steps, guint count,
                          void *const *destinations, GCancellable *cancellable, GError **error) {
  for (;;) {
    EspDevice *device = esp_runner_get_device(runner);
    g_autoptr(GError) failure = NULL;
    if (attach(runner, device, &failure) &&
        attempt(runner, steps, count, destinations, cancellable, &failure))
      return TRUE;
    if (!recover(runner, device, failure, error))
      return FALSE;
  }
}

gboolean esp_runner_compute(EspRunner *runner, const EspStep *const *steps, guint count,
                            GCancellable *cancellable, GError **error) {
  return esp_runner_fetch(runner, steps, count, NULL, cancellable, error);
}
