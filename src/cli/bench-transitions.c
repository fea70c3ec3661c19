/* The transition counts of the 24 planes of a colour image of noise. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "ops/planes.h"
#include "random.h"

#define SIDE 4096
#define CHANNELS 3
#define DEPTH 8
#define ROUNDS 15 /* after one that builds the kernels */

typedef enum {
  FROM_PLANES,
  FROM_PIXELS,
  FROM_HOST,
} Start;

/* To the counts on the host. */
static gboolean time_counts(const EspBench *bench, const EspStep *const *packed,
                            const EspStep *step, Start start, GError **error) {
  static const char *const names[] = {"from packed planes", "with packing", "with the upload"};
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  EspTransitions counts[CHANNELS * DEPTH];
  for (guint round = 0; round <= ROUNDS; round++) {
    esp_runner_forget(bench->runner, start == FROM_HOST);
    if (start == FROM_PLANES && !esp_runner_compute(bench->runner, packed, CHANNELS, NULL, error))
      return FALSE;
    g_autoptr(GTimer) timer = g_timer_new();
    if (!esp_runner_fetch(bench->runner, &step, 1, (void *[]){counts}, NULL, error))
      return FALSE;
    g_array_append_vals(times, &(double){g_timer_elapsed(timer, NULL)}, 1);
  }
  g_autofree char *sha256 =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guint8 *)counts, sizeof counts);
  g_autofree char *remark = g_strdup_printf(_("counts %.8s"), sha256);
  esp_bench_report(bench, "transitions", names[start],
                   esp_bench_median(g_array_remove_index(times, 0)), remark);
  if (bench->json != NULL) {
    esp_json_add_text(bench->json, "sha256", sha256);
    esp_json_end(bench->json);
  }
  return TRUE;
}

gboolean esp_bench_transitions(const EspBench *bench, GError **error) {
  g_autoptr(EspImage) image = esp_image_new(bench->sized ? bench->width : SIDE,
                                            bench->sized ? bench->height : SIDE, CHANNELS);
  EspRandom random = {bench->seed};
  for (gsize i = 0; i < CHANNELS * esp_image_area(image); i++)
    image->pixels[i] = (float)(esp_random_next(&random) >> 56) / G_MAXUINT8;
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *packed[CHANNELS];
  for (guint c = 0; c < CHANNELS; c++)
    packed[c] =
        esp_step_pack_planes(plan, esp_plan_upload(plan, stack, c), G_MAXUINT8, DEPTH, FALSE);
  const EspStep *step = esp_step_transitions(plan, packed, CHANNELS);
  for (Start start = FROM_PLANES; start <= FROM_HOST; start++)
    if (!time_counts(bench, packed, step, start, error))
      return FALSE;
  return TRUE;
}
