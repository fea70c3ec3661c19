#include "graph/batch.h"

#include "device/status.h"
#include "graph/profile/hook.h"

#define WORD sizeof(guint32)
#define MOST_REMEMBERED 4096 /* words of tables */

static const EspKernel clear_kernel = {"graph/basics.cl", "clear_words", ESP_SPREAD_GROUPS};
const EspStep esp_clear_step = {.kernel = &clear_kernel, .shape = &esp_point_shape};

struct EspBatch {
  EspQueue *queue;
  GArray *jobs;       /* of EspJob */
  GArray *launches;   /* of EspLaunch */
  GArray *tables;     /* words: frames and constants, to which the jobs are added at the end */
  GHashTable *frames; /* a shape to the offset of its frames */
  GArray *written;    /* the tables that `buffer` holds */
  cl_mem buffer;
  gsize capacity;
};

EspBatch *esp_batch_new(EspQueue *queue) {
  EspBatch *batch = g_new0(EspBatch, 1);
  batch->queue = queue;
  batch->jobs = g_array_new(FALSE, FALSE, sizeof(EspJob));
  batch->launches = g_array_new(FALSE, FALSE, sizeof(EspLaunch));
  batch->tables = g_array_new(FALSE, FALSE, WORD);
  batch->written = g_array_new(FALSE, FALSE, WORD);
  batch->frames = g_hash_table_new(NULL, NULL);
  return batch;
}

void esp_batch_free(EspBatch *batch) {
  g_clear_pointer(&batch->buffer, clReleaseMemObject);
  g_array_unref(batch->jobs);
  g_array_unref(batch->launches);
  g_array_unref(batch->tables);
  g_array_unref(batch->written);
  g_hash_table_unref(batch->frames);
  g_free(batch);
}

static guint append_table(EspBatch *batch, const void *data, gsize bytes) {
  const guint offset = batch->tables->len;
  g_array_append_vals(batch->tables, data, (guint)(bytes / WORD));
  return offset;
}

static guint find_frames(EspBatch *batch, const EspShape *shape) {
  gpointer known = NULL;
  if (g_hash_table_lookup_extended(batch->frames, shape, NULL, &known))
    return GPOINTER_TO_UINT(known);
  const guint offset = append_table(batch, shape->frames, shape->images * sizeof(EspFrame));
  g_hash_table_insert(batch->frames, (gpointer)shape, GUINT_TO_POINTER(offset));
  return offset;
}

static size_t divide_up(size_t total, size_t part) {
  return (total + part - 1) / part;
}

/* The work-groups that `part` needs. Those of an image that is smaller find no work. */
static size_t count_parts(const EspGeometry *geometry, EspSpread spread, EspRect part) {
  const size_t width = (size_t)(part.right - part.left);
  const size_t height = (size_t)(part.bottom - part.top);
  if (spread == ESP_SPREAD_TILES)
    return divide_up(width, geometry->tile_width) * divide_up(height, geometry->tile_height);
  if (spread == ESP_SPREAD_STRIPS)
    return divide_up(width, geometry->tile_width);
  const size_t teams = geometry->group_width * geometry->group_height / ESP_TEAM_SIZE;
  if (spread == ESP_SPREAD_TEAMS && teams > 0)
    return divide_up(height, teams);
  return spread == ESP_SPREAD_ROWS || spread == ESP_SPREAD_TEAMS
             ? divide_up(height, geometry->rows_per_group)
             : 1;
}

static size_t count_items(const EspGeometry *geometry, EspSpread spread) {
  if (spread == ESP_SPREAD_IMAGES)
    return 1;
  const gboolean flat = spread == ESP_SPREAD_ROWS || spread == ESP_SPREAD_STRIPS;
  return (size_t)geometry->group_width * (flat ? 1 : geometry->group_height);
}

static EspLaunch *find_launch(EspBatch *batch, const EspKernel *kernel, guint level,
                              const struct EspNode *node) {
  GArray *launches = batch->launches;
  EspLaunch *last =
      launches->len > 0 ? &g_array_index(launches, EspLaunch, launches->len - 1) : NULL;
  if (last != NULL && last->kernel == kernel && last->level == level && last->node == node)
    return last;
  const EspLaunch launch = {
      .kernel = kernel, .level = level, .first_job = batch->jobs->len, .node = node};
  g_array_append_val(launches, launch);
  return &g_array_index(launches, EspLaunch, launches->len - 1);
}

void esp_batch_add(EspBatch *batch, const EspStep *step, EspJob job, guint level) {
  const EspGeometry *geometry = esp_device_get_geometry(esp_queue_get_device(batch->queue));
  job.frames = find_frames(batch, step->shape);
  job.source_frames =
      step->inputs[0] != NULL ? find_frames(batch, step->inputs[0]->shape) : job.frames;
  job.images = step->shape->images;
  job.rows = step->shape->rows;
  if (job.part.bottom == 0) {
    job.part = (EspRect){0, 0, (int)step->shape->max_width, (int)step->shape->max_height};
    /* The distance between planes is that of the result, or else of the first input. */
    const EspStep *planar = step->words > 1 || step->inputs[0] == NULL ? step : step->inputs[0];
    job.plane_words = (guint32)planar->shape->words;
  }
  job.table = append_table(batch, step->table, step->table_length * WORD);
  job.table_length = step->table_length;
  for (guint i = 0; i < ESP_JOB_ARGUMENTS; i++)
    job.arguments[i] = step->arguments[i].value;

  const gboolean profiled = esp_profiler_get_current() != NULL;
  EspLaunch *launch = find_launch(batch, step->kernel, level, profiled ? step->node : NULL);
  if (profiled)
    launch->bytes += esp_profiler_weigh(step, &job);
  const size_t parts = count_parts(geometry, step->kernel->spread, job.part);
  launch->groups[0] = MAX(launch->groups[0], parts);
  launch->groups[1] = MAX(launch->groups[1], job.images);
  launch->groups[2]++;
  g_array_append_val(batch->jobs, job);
}

static gboolean write_tables(EspBatch *batch, GError **error) {
  const guint words = batch->tables->len;
  /* Images of one size through one pipeline give the same tables, and a write costs a GPU as much
   * as a launch does. */
  if (words == batch->written->len &&
      memcmp(batch->tables->data, batch->written->data, words * WORD) == 0)
    return TRUE;
  g_array_set_size(batch->written, 0);
  if (words > batch->capacity) {
    const gsize capacity = MAX((gsize)words * 2, 65536);
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(esp_device_get_context(esp_queue_get_device(batch->queue)),
                                   CL_MEM_READ_ONLY, capacity * WORD, NULL, &status);
    if (!esp_cl_check(status, "clCreateBuffer", error))
      return FALSE;
    g_clear_pointer(&batch->buffer, clReleaseMemObject);
    batch->buffer = buffer;
    batch->capacity = capacity;
  }
  if (!esp_queue_write(batch->queue, (EspRows){batch->buffer, 0, words, 1, words},
                       batch->tables->data, error))
    return FALSE;
  if (words <= MOST_REMEMBERED)
    g_array_append_vals(batch->written, batch->tables->data, words);
  return TRUE;
}

cl_int esp_launch_enqueue(const EspLaunch *launch, cl_kernel kernel, cl_command_queue queue,
                          cl_event *event) {
  const size_t local[] = {launch->items, 1, 1};
  const size_t global[] = {launch->groups[0] * local[0], launch->groups[1], launch->groups[2]};
  /* A kernel keeps its arguments, so after a failure to set one it would run with the last. */
  cl_int status = clSetKernelArg(kernel, 0, sizeof(cl_mem), &launch->pool);
  if (status == CL_SUCCESS)
    status = clSetKernelArg(kernel, 1, sizeof(cl_mem), &launch->tables);
  if (status == CL_SUCCESS)
    status = clSetKernelArg(kernel, 2, sizeof launch->first_job, &launch->first_job);
  if (status == CL_SUCCESS)
    status = clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, NULL, event);
  return status;
}

/* `jobs` is the offset of the batch's jobs in the tables. */
static gboolean enqueue(EspBatch *batch, EspLaunch *launch, cl_mem pool, guint jobs,
                        GError **error) {
  const EspGeometry *geometry = esp_device_get_geometry(esp_queue_get_device(batch->queue));
  launch->first_job = jobs + launch->first_job * (guint)(sizeof(EspJob) / WORD);
  launch->items = count_items(geometry, launch->kernel->spread);
  launch->pool = pool;
  launch->tables = batch->buffer;
  EspProfiler *profiler = esp_profiler_get_current();
  if (profiler != NULL)
    return esp_profiler_launch(profiler, batch->queue, launch, error);
  cl_kernel kernel =
      esp_queue_get_kernel(batch->queue, launch->kernel->program, launch->kernel->name, error);
  return kernel != NULL &&
         esp_cl_check(esp_launch_enqueue(launch, kernel, esp_queue_get_handle(batch->queue), NULL),
                      launch->kernel->name, error);
}

gboolean esp_batch_submit(EspBatch *batch, cl_mem pool, guint64 *launches, GError **error) {
  if (batch->jobs->len == 0)
    return TRUE;
  const guint jobs = append_table(batch, batch->jobs->data, batch->jobs->len * sizeof(EspJob));
  gboolean ok = write_tables(batch, error);
  for (guint i = 0; ok && i < batch->launches->len; i++)
    ok = enqueue(batch, &g_array_index(batch->launches, EspLaunch, i), pool, jobs, error);
  *launches += batch->launches->len;

  g_array_set_size(batch->jobs, 0);
  g_array_set_size(batch->launches, 0);
  g_array_set_size(batch->tables, 0);
  g_hash_table_remove_all(batch->frames);
  return ok;
}
