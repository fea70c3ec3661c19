/* What the device is asked to do: steps, each one kernel over one stack of images.
 *
 * An operator becomes one step or several. A step's hash covers all that decides its result, so
 * equal steps are computed once, whichever node, program or plan asks for them, and a step that
 * nothing asks for is never run. A plan only owns the memory of its steps; the stacks and shapes
 * that they refer to must outlive it. */
#pragma once

#include "graph/stack.h"

struct EspNode;
typedef struct EspPlan EspPlan;
typedef struct EspStep EspStep;
typedef struct EspKernel EspKernel;
typedef struct EspHostCall EspHostCall;

/* What a work-group is given. cl/graph/spread.cl has the kernel's side of each. */
typedef enum {
  ESP_SPREAD_TILES,
  ESP_SPREAD_ROWS,
  ESP_SPREAD_TEAMS,  /* rows, which on a GPU several work-items share */
  ESP_SPREAD_STRIPS, /* of whole columns */
  ESP_SPREAD_IMAGES, /* one work-item for an image */
  ESP_SPREAD_GROUPS, /* a whole work-group for an image */
} EspSpread;

/* A result has some words for each of these. */
typedef enum {
  ESP_EXTENT_PIXEL,
  ESP_EXTENT_ROW,
  ESP_EXTENT_IMAGE,
  ESP_EXTENT_STACK,
} EspExtent;

struct EspKernel {
  const char *program; /* a file under cl/ */
  const char *name;    /* unique across programs */
  EspSpread spread;
  EspExtent extent;
  guint words;          /* for each unit of the extent; 0 means 1 */
  gboolean accumulates; /* it adds to its result, which must start at zero */

  /* A further pass over the same inputs and result, once this one is done with all of them. The
   * first pass alone says what the result's size is. */
  const EspKernel *then;
  /* If not 0, the pass repeats in rounds of this many launches until a round changes nothing. */
  guint phases;

  /* The rest is for images that are tiled (graph/tiler.h). */

  /* What it reads of its inputs to compute `part`; this may lie beyond the image. If NULL, that is
   * whole rows, out to the step's halo. To be given less than whole rows, it must have one input
   * and take its pitch from source_frame(). A pass that repeats has a reach only if the order of
   * its work cannot matter; it then reads its result and its first input, and no other. */
  EspRect (*reach)(const EspStep *step, EspRect part);
  gboolean scratch; /* its second plane is no part of the result */
  /* In place of a program, for a stand-in that must see whole planes. */
  gboolean (*on_host)(const EspHostCall *call, GError **error);
};

/* A number for a kernel: a constant, or a step's result with one number for each image. */
typedef struct {
  float value;
  const EspStep *driver;
} EspArgument;

struct EspStep {
  const EspKernel *kernel; /* NULL for an upload */
  const EspStep *inputs[ESP_JOB_INPUTS];
  EspArgument arguments[ESP_JOB_ARGUMENTS];
  const void *table;     /* constants; the plan keeps a copy */
  guint table_length;    /* in words */
  const EspShape *shape; /* of the work and of the result; by default the first input's */
  guint words;           /* in place of the kernel's, if not 0 */
  gboolean transient;    /* not worth caching once it has been used */

  const EspStack *stack; /* what an upload copies */
  guint channel;

  const EspStep *stand_in;    /* gives the same result where the image is tiled; or NULL */
  const char *origin;         /* the id of the operator that added the step, or NULL */
  guint halo;                 /* how far from a pixel that operator may read */
  const struct EspNode *node; /* that added it, or NULL; only a profiler reads it */

  guint64 hash;
};

EspPlan *esp_plan_new(void);
void esp_plan_free(EspPlan *plan);

/* Adds a copy of `step`, with its shape and hash filled in. */
const EspStep *esp_plan_add(EspPlan *plan, const EspStep *step);

/* esp_plan_add() with the step written in place: ESP_STEP(plan, &kernel, .inputs = {a, b}). */
#define ESP_STEP(plan, ...) esp_plan_add((plan), &(EspStep){.kernel = __VA_ARGS__})

/* Sets the `origin` and `halo` of the steps that are added from now on. */
void esp_plan_set_origin(EspPlan *plan, const char *origin, guint halo);

/* Likewise their `node`, which a profile books them to. */
void esp_plan_set_node(EspPlan *plan, const struct EspNode *node);

/* A copy of `step`, which cannot be tiled, with a stand-in that can. */
const EspStep *esp_plan_add_stand_in(EspPlan *plan, const EspStep *step, const EspStep *stand_in);

/* A list to add to: the steps that count objects whose labels are used, and may be too many to tell
 * apart. Evaluating an image refuses that. */
GPtrArray *esp_plan_get_risky_counts(EspPlan *plan);

/* Takes over the contents of `shape`, which then last as long as the plan. */
const EspShape *esp_plan_keep_shape(EspPlan *plan, EspShape *shape);

/* The shape of `count` images of one size, which lasts as long. */
const EspShape *esp_plan_make_shape(EspPlan *plan, guint count, guint width, guint height);

/* One channel of the stack's images. */
const EspStep *esp_plan_upload(EspPlan *plan, const EspStack *stack, guint channel);

gboolean esp_step_has_pixels(const EspStep *step);

/* Whole rows, from `halo` above `part` to as far below it. */
static inline EspRect esp_rows_around(EspRect part, guint halo) {
  return (EspRect){0, part.top - (int)halo, G_MAXINT, part.bottom + (int)halo};
}

/* The size of the result on the device. */
guint64 esp_step_words(const EspStep *step);

/* The steps whose results it reads, inputs and drivers, for `index` below ESP_STEP_SOURCES. Absent
 * ones are NULL. */
#define ESP_STEP_SOURCES (ESP_JOB_INPUTS + ESP_JOB_ARGUMENTS)
static inline const EspStep *esp_step_source(const EspStep *step, guint index) {
  return index < ESP_JOB_INPUTS ? step->inputs[index]
                                : step->arguments[index - ESP_JOB_INPUTS].driver;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspPlan, esp_plan_free)
