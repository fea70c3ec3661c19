#include "graph/piece.h"

#define WORD sizeof(guint32)

/* What a launch works on. */
typedef struct {
  EspView inputs[ESP_JOB_INPUTS];
  EspView output;
} Views;

EspPiece *esp_piece_get_pixel_source(const EspPiece *piece, guint index) {
  EspPiece *source = piece->sources[index];
  return source != NULL && esp_step_has_pixels(source->step) ? source : NULL;
}

gboolean esp_step_is_divisible(const EspStep *step) {
  const EspKernel *kernel = step->kernel;
  return kernel == NULL ||
         ((kernel->spread == ESP_SPREAD_TILES || kernel->spread == ESP_SPREAD_ROWS ||
           kernel->spread == ESP_SPREAD_TEAMS) &&
          (kernel->then == NULL || kernel->then->phases > 0) &&
          !(kernel->accumulates && esp_step_has_pixels(step)));
}

const EspKernel *esp_step_get_repeating_pass(const EspStep *step) {
  const EspKernel *pass = step->kernel;
  while (pass != NULL && pass->phases == 0)
    pass = pass->then;
  return pass;
}

/* The nearest pixels that exist, as borders replicate. */
static EspRect clip(EspRect rect, EspFrame frame) {
  const int left = CLAMP(rect.left, 0, (int)frame.width - 1);
  const int top = CLAMP(rect.top, 0, (int)frame.height - 1);
  return (EspRect){left, top, CLAMP(rect.right, left + 1, (int)frame.width),
                   CLAMP(rect.bottom, top + 1, (int)frame.height)};
}

EspRect esp_piece_reach(const EspPiece *piece, guint index, EspRect part) {
  const EspStep *step = piece->step;
  EspRect rect = {0, 0, G_MAXINT, G_MAXINT};
  if (esp_step_is_divisible(step))
    rect = step->kernel->reach != NULL ? step->kernel->reach(step, part)
                                       : esp_rows_around(part, step->halo);
  return clip(rect, piece->sources[index]->banded->frame);
}

static EspJob locate(const EspPiece *piece, const Views *views, EspRect part) {
  const gboolean pixels = esp_step_has_pixels(piece->step);
  const EspBlock output = pixels ? views->output.block : piece->block;
  /* A job has one distance between planes, for its result or else for its first input. */
  const EspView *planar = pixels && piece->step->words > 1 ? &views->output : &views->inputs[0];
  EspJob job = {.plane_words = esp_view_get_plane_words(planar),
                .output = output.offset,
                .output_words = pixels ? output.words : (guint32)esp_step_words(piece->step),
                .part = part,
                .output_skip = esp_view_get_skip(&views->output)};
  for (guint i = 0; i < ESP_STEP_SOURCES; i++) {
    guint32 *offset = i < ESP_JOB_INPUTS ? &job.inputs[i] : &job.drivers[i - ESP_JOB_INPUTS];
    *offset = piece->sources[i] != NULL ? piece->sources[i]->block.offset : ESP_NOWHERE;
    if (i < ESP_JOB_INPUTS && views->inputs[i].block.words > 0) {
      *offset = views->inputs[i].block.offset;
      job.input_skips[i] = esp_view_get_skip(&views->inputs[i]);
    }
  }
  return job;
}

/* The kernel is told the pitch that its first input has in the view. */
static gboolean launch(EspStore *store, const EspPiece *piece, const EspKernel *pass,
                       const Views *views, EspJob job, GError **error) {
  EspStep step = *piece->step;
  EspFrame frame = {0};
  const EspStep source = {.shape = &(EspShape){1, &frame}};
  step.kernel = pass;
  if (views->inputs[0].block.words > 0) {
    frame = piece->sources[0]->banded->frame;
    frame.pitch = views->inputs[0].pitch;
    step.inputs[0] = &source;
  }
  return esp_store_launch(store, &step, job, error);
}

static void close_inputs(EspStore *store, Views *views) {
  for (guint i = 0; i < ESP_JOB_INPUTS; i++)
    esp_store_close(store, &views->inputs[i]);
}

static gboolean run_part(EspStore *store, const EspPiece *piece, Views *views, EspRect part,
                         GError **error) {
  gboolean ok = TRUE;
  for (guint i = 0; ok && i < ESP_JOB_INPUTS; i++)
    if (esp_piece_get_pixel_source(piece, i) != NULL)
      ok = esp_store_open(store, piece->sources[i]->banded, esp_piece_reach(piece, i, part),
                          &views->inputs[i], error);
  for (const EspKernel *pass = piece->step->kernel; ok && pass != NULL && pass->phases == 0;
       pass = pass->then)
    ok = launch(store, piece, pass, views, locate(piece, views, part), error);
  close_inputs(store, views);
  return ok;
}

static guint64 measure_reach(const EspPiece *piece, EspRect part) {
  const EspRect rect = esp_piece_reach(piece, 0, part);
  return (guint64)(rect.right - rect.left) * (guint64)(rect.bottom - rect.top);
}

/* A band of a turned image lies aslant in its source, so it is made a few columns at a time. */
static EspRect narrow(const EspPiece *piece, EspRect part, guint64 limit) {
  if (esp_piece_get_pixel_source(piece, 0) == NULL)
    return part;
  EspRect best = part;
  while (measure_reach(piece, best) > limit && part.right - part.left >= 2 * ESP_POOL_ALIGNMENT) {
    part.right = part.left + (part.right - part.left) / 2 / ESP_POOL_ALIGNMENT * ESP_POOL_ALIGNMENT;
    if (measure_reach(piece, part) < measure_reach(piece, best))
      best = part;
  }
  return best;
}

gboolean esp_piece_run_band(EspStore *store, EspPiece *piece, guint index, guint64 limit,
                            GError **error) {
  const EspStep *step = piece->step;
  const gboolean pixels = esp_step_has_pixels(step);
  Views views = {0};
  if (pixels && !esp_store_create(store, piece->banded, index, step->words, &views.output, error))
    return FALSE;
  const EspBlock block = pixels ? views.output.block : piece->block;
  gboolean ok = !step->kernel->accumulates || index > 0 ||
                esp_store_clear(store, block.offset, block.words, error);
  for (EspRect rest = esp_banded_get_rect(piece->banded, index); ok && rest.left < rest.right;) {
    const EspRect part = narrow(piece, rest, limit);
    ok = run_part(store, piece, &views, part, error);
    rest.left = part.right;
  }
  esp_store_close(store, &views.output);
  return ok;
}

/* A result that settles, cut into spans of rows. */
typedef struct {
  EspStore *store;
  EspPiece *piece;
  const EspKernel *pass;
  EspBlock mark; /* the word for note_change() */
  guint rows;    /* of a span */
  guint count;
  gboolean *stale; /* for each span: it has not settled since it or a neighbour's edge changed */
  GCancellable *cancellable;
} Settling;

static gboolean run_rounds(const Settling *settling, const Views *views, EspRect part,
                           guint32 *changed, GError **error) {
  EspStore *store = settling->store;
  EspJob job = locate(settling->piece, views, part);
  job.changed = settling->mark.offset;
  gboolean ok = esp_store_clear(store, job.changed, 1, error) &&
                esp_store_clear(store, job.output + job.plane_words,
                                job.output_words - job.plane_words, error);
  while (ok && *changed + settling->pass->phases > job.turn) {
    for (guint phase = 0; ok && phase < settling->pass->phases; phase++, job.turn++)
      ok = launch(store, settling->piece, settling->pass, views, job, error);
    ok = ok && esp_store_read(store, job.changed, 1, changed, error) &&
         !g_cancellable_set_error_if_cancelled(settling->cancellable, error);
  }
  return ok;
}

static GBytes *get_rows(const EspBanded *banded, int top, int bottom) {
  const gsize width = banded->frame.width;
  guint32 *words = g_new(guint32, width * (gsize)(bottom - top));
  for (int y = top; y < bottom; y++)
    esp_shelf_get(banded->shelf, (guint)y, 0, (guint)width, words + (gsize)(y - top) * width);
  return g_bytes_new_take(words, width * (gsize)(bottom - top) * WORD);
}

/* Stores a span that has changed, and wakes each neighbour that can see the change. */
static gboolean write_span(const Settling *settling, guint span, const EspView *view, EspRect part,
                           GError **error) {
  EspBanded *banded = settling->piece->banded;
  const int halo = MAX(part.top - view->rect.top, view->rect.bottom - part.bottom);
  const int depth = MIN(halo, part.bottom - part.top);
  g_autoptr(GBytes) top = get_rows(banded, part.top, part.top + depth);
  g_autoptr(GBytes) bottom = get_rows(banded, part.bottom - depth, part.bottom);
  if (!esp_store_write_back(settling->store, banded, view, part, error))
    return FALSE;
  g_autoptr(GBytes) new_top = get_rows(banded, part.top, part.top + depth);
  g_autoptr(GBytes) new_bottom = get_rows(banded, part.bottom - depth, part.bottom);
  if (span > 0 && !g_bytes_equal(top, new_top))
    settling->stale[span - 1] = TRUE;
  if (span + 1 < settling->count && !g_bytes_equal(bottom, new_bottom))
    settling->stale[span + 1] = TRUE;
  return TRUE;
}

static gboolean settle_span(const Settling *settling, guint span, GError **error) {
  EspStore *store = settling->store;
  const EspPiece *piece = settling->piece;
  const EspFrame frame = piece->banded->frame;
  const EspRect part =
      clip((EspRect){0, (int)(span * settling->rows), G_MAXINT, (int)((span + 1) * settling->rows)},
           frame);
  const gboolean local = settling->pass->reach != NULL;
  const EspRect around = local ? clip(settling->pass->reach(piece->step, part), frame) : part;
  Views views = {0};
  guint32 changed = 0;
  settling->stale[span] = FALSE;
  const gboolean ok =
      esp_store_copy(store, piece->banded, around, piece->step->words, &views.output, error) &&
      (!local || esp_store_open(store, piece->sources[0]->banded, around, views.inputs, error)) &&
      run_rounds(settling, &views, part, &changed, error) &&
      (changed == 0 || write_span(settling, span, &views.output, part, error));
  close_inputs(store, &views);
  esp_store_close(store, &views.output);
  return ok;
}

/* The spans are taken downwards and upwards in turn, until none is stale. */
gboolean esp_piece_settle(EspStore *store, EspPiece *piece, guint64 limit,
                          GCancellable *cancellable, GError **error) {
  const EspFrame frame = piece->banded->frame;
  Settling settling = {store, piece, esp_step_get_repeating_pass(piece->step),
                       .cancellable = cancellable};
  g_return_val_if_fail(settling.pass != NULL, FALSE);
  settling.rows = settling.pass->reach != NULL
                      ? (guint)MAX(limit / frame.pitch, piece->banded->rows)
                      : frame.height;
  settling.count = (frame.height + settling.rows - 1) / settling.rows;
  g_autofree gboolean *stale = settling.stale = g_new(gboolean, settling.count);
  for (guint i = 0; i < settling.count; i++)
    stale[i] = TRUE;
  if (!esp_store_reserve(store, 1, &settling.mark, error))
    return FALSE;
  for (gboolean busy = TRUE, upwards = FALSE; busy; upwards = !upwards) {
    busy = FALSE;
    for (guint i = 0; i < settling.count; i++) {
      const guint span = upwards ? settling.count - 1 - i : i;
      busy |= stale[span];
      if (stale[span] && !settle_span(&settling, span, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean esp_piece_run_on_host(EspStore *store, EspPiece *piece, GCancellable *cancellable,
                               GError **error) {
  EspBanded *banded = piece->banded;
  EspHostCall call = {banded->frame.width, banded->frame.height, .result = banded->shelf,
                      .cancellable = cancellable};
  for (guint i = 0; i < ESP_JOB_INPUTS; i++)
    call.inputs[i] = piece->sources[i] != NULL ? piece->sources[i]->banded->shelf : NULL;
  for (guint i = 0; i < ESP_JOB_ARGUMENTS; i++) {
    const EspPiece *driver = piece->sources[ESP_JOB_INPUTS + i];
    call.arguments[i] = piece->step->arguments[i].value;
    if (driver != NULL &&
        !esp_store_read(store, driver->block.offset, 1, &call.arguments[i], error))
      return FALSE;
  }
  if (!piece->step->kernel->on_host(&call, error))
    return FALSE;
  for (guint i = 0; i < banded->count; i++)
    banded->bands[i].saved = TRUE;
  return TRUE;
}
