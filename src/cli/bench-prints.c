/* Extraction and matching, on synthetic prints or on those of --prints. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "fingerprint/extract.h"
#include "fingerprint/match.h"
#include "fingerprint/pipeline.h"
#include "fingerprint/scan.h"
#include "fingerprint/synthetic.h"
#include "image/files.h"

#define FINGERS 10
#define IMPRESSIONS 8
#define ROUNDS 5 /* after one that builds the kernels */
#define CPU_COMPARISONS 6400
#define GPU_COMPARISONS 640000

static gboolean load_images(const EspBench *bench, GPtrArray *images, GError **error) {
  for (guint f = 0; bench->prints == NULL && f < FINGERS; f++) {
    g_autoptr(EspFinger) finger = esp_finger_new(f, f % ESP_HENRY_CLASSES);
    for (guint i = 0; i < IMPRESSIONS; i++) {
      const EspPress press = esp_press_random(images->len, (float)i / IMPRESSIONS);
      g_autoptr(EspImpression) impression = esp_impression_new(finger, &press);
      g_ptr_array_add(images, esp_image_ref(impression->image));
    }
  }
  if (bench->prints == NULL)
    return TRUE;
  g_auto(GStrv) files = esp_files_expand((const char *[]){bench->prints, NULL}, error);
  for (guint i = 0; files != NULL && files[i] != NULL; i++) {
    EspImage *image = esp_scan_load(bench->runner, files[i], 0, NULL, error);
    if (image == NULL)
      return FALSE;
    g_ptr_array_add(images, image);
  }
  return files != NULL;
}

static void report(const EspBench *bench, const char *name, GArray *times, guint count,
                   guint unit) {
  const double seconds = esp_bench_median(g_array_remove_index(times, 0)) / count;
  g_autofree char *remark = g_strdup_printf(_("%'.0f a second"), 1 / seconds);
  esp_bench_report(bench, "prints", name, seconds * unit, remark);
  if (bench->json != NULL)
    esp_json_end(bench->json);
}

/* From images on the host to templates on the host. */
static gboolean time_extraction(const EspBench *bench, const GPtrArray *images,
                                GPtrArray *templates, GError **error) {
  g_autoptr(EspGraph) pipeline = esp_print_pipeline_new();
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  const guint batch =
      (guint)(esp_extract_get_batch(bench->runner) / esp_image_area(images->pdata[0]) + 1);
  for (guint round = 0; round <= ROUNDS; round++) {
    g_ptr_array_set_size(templates, 0);
    g_ptr_array_set_size(templates, (int)images->len);
    g_autoptr(GTimer) timer = g_timer_new();
    for (guint done = 0; done < images->len; done += batch) {
      esp_runner_forget(bench->runner, TRUE);
      if (!esp_extract_templates(bench->runner, pipeline, (EspImage *const *)images->pdata + done,
                                 MIN(batch, images->len - done),
                                 (EspTemplate **)templates->pdata + done, NULL, error))
        return FALSE;
    }
    g_array_append_vals(times, &(double){g_timer_elapsed(timer, NULL)}, 1);
  }
  report(bench, "extraction", times, images->len, 1);
  return TRUE;
}

/* Every print against every print, over and over: from templates to scores on the host. */
static gboolean time_matching(const EspBench *bench, const GPtrArray *templates, GError **error) {
  const gboolean on_cpu = esp_runner_is_on_cpu(bench->runner);
  const guint count = on_cpu ? CPU_COMPARISONS : GPU_COMPARISONS;
  const guint prints = templates->len;
  g_autofree EspIndexPair *pairs = g_new(EspIndexPair, count);
  g_autofree float *scores = g_new(float, count);
  /* Each pass is shifted, so that no launch repeats one that the runner could recall. */
  for (guint i = 0; i < count; i++)
    pairs[i] = (EspIndexPair){(i / prints + i / (prints * prints)) % prints, i % prints};
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint round = 0; round <= ROUNDS; round++) {
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(EspGallery) gallery =
        esp_gallery_new((EspTemplate *const *)templates->pdata, prints, error);
    if (gallery == NULL ||
        !esp_match_pairs(bench->runner, gallery, gallery, pairs, count, scores, NULL, error))
      return FALSE;
    g_array_append_vals(times, &(double){g_timer_elapsed(timer, NULL)}, 1);
  }
  report(bench, "1000 comparisons", times, count, 1000);
  return TRUE;
}

gboolean esp_bench_prints(const EspBench *bench, GError **error) {
  g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  g_autoptr(GPtrArray) templates = esp_template_array_new();
  return load_images(bench, images, error) && time_extraction(bench, images, templates, error) &&
         time_matching(bench, templates, error);
}
