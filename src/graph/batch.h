/* Collects jobs and sends them to the device: one table for all, and one launch for each run of
 * jobs that share a kernel. */
#pragma once

#include "device/queue.h"
#include "graph/plan.h"

typedef struct EspBatch EspBatch;

typedef struct {
  const EspKernel *kernel;
  guint level;
  guint first_job;  /* among the batch's; once submitted, its offset in the tables */
  size_t groups[3]; /* parts of an image, images, jobs */
  size_t items;     /* of a group */
  cl_mem pool;
  cl_mem tables;

  /* Only under a profiler, which gives each node launches of its own. */
  const struct EspNode *node;
  double bytes;
} EspLaunch;

/* Its job sets `output_words` words from `output` on to zero. */
extern const EspStep esp_clear_step;

/* `event` may be NULL. */
cl_int esp_launch_enqueue(const EspLaunch *launch, cl_kernel kernel, cl_command_queue queue,
                          cl_event *event);

/* The batch borrows `queue`. */
EspBatch *esp_batch_new(EspQueue *queue);
void esp_batch_free(EspBatch *batch);

/* Adds a job for `step`. `job` brings the offsets in the pool; the rest comes from the step. Jobs
 * run in order, but those that follow each other with one `level` and kernel run at once. */
void esp_batch_add(EspBatch *batch, const EspStep *step, EspJob job, guint level);

/* Queues the jobs and empties the batch. Adds the number of launches to `launches`. */
gboolean esp_batch_submit(EspBatch *batch, cl_mem pool, guint64 *launches, GError **error);
