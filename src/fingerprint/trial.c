#include "fingerprint/trial.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "fingerprint/match.h"
#include "graph/table.h"
#include "image/files.h"
#include "text.h"

#define PAIRS_AT_ONCE 65536

/* Numbers the finger of each file from 0, and returns how many there are. */
static guint number_fingers(const char *const *files, guint count, guint *fingers) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < count; i++) {
    char *name = esp_files_stem(files[i]);
    char *end = strrchr(name, strchr(name, '_') != NULL ? '_' : '-');
    if (end != NULL)
      *end = '\0';
    const guint next = g_hash_table_size(known);
    gpointer number = NULL;
    fingers[i] =
        g_hash_table_lookup_extended(known, name, NULL, &number) ? GPOINTER_TO_UINT(number) : next;
    g_hash_table_insert(known, name, GUINT_TO_POINTER(fingers[i]));
  }
  return g_hash_table_size(known);
}

/* A name that comes twice is a copy, which would match itself, or says nothing about the finger. */
static gboolean check_unique(const char *const *files, guint count, GError **error) {
  guint earlier = 0;
  const guint later = esp_files_find_repeated_stem(files, count, &earlier);
  if (later == count)
    return TRUE;
  g_autofree char *first = g_filename_display_name(files[earlier]);
  g_autofree char *second = g_filename_display_name(files[later]);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("“%s” and “%s” name the same impression. Leave one out, or give each print its own "
                "FINGER_N, as in 101_1.png and 101_2.png"),
              first, second);
  return FALSE;
}

gboolean esp_trial_check_names(const char *const *files, guint count, GError **error) {
  if (count > ESP_TRIAL_MOST_PRINTS) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                g_dngettext(GETTEXT_PACKAGE,
                            "%u print has too many pairs; evaluate at most %u at once",
                            "%u prints have too many pairs; evaluate at most %u at once", count),
                count, ESP_TRIAL_MOST_PRINTS);
    return FALSE;
  }
  if (!check_unique(files, count, error))
    return FALSE;
  g_autofree guint *fingers = g_new(guint, count);
  const guint distinct = number_fingers(files, count, fingers);
  if (distinct > 1 && distinct < count)
    return TRUE;
  g_set_error_literal(
      error, ESP_ERROR, ESP_ERROR_DATA,
      distinct == count ? _("No two prints are of one finger. Name them FINGER_N, as in 101_1.png "
                            "and 101_2.png")
                        : _("All prints are of one finger, so none can match falsely. Add "
                            "others, named FINGER_N, as in 101_1.png and 102_1.png"));
  return FALSE;
}

static gboolean score_pairs(EspRunner *runner, const GPtrArray *templates, float *scores,
                            const EspLoading *loading, GError **error) {
  const guint count = templates->len;
  g_autoptr(EspGallery) gallery =
      esp_gallery_new((EspTemplate *const *)templates->pdata, count, error);
  if (gallery == NULL)
    return FALSE;
  const guint total = count * (count - 1) / 2;
  g_autofree EspIndexPair *pairs = g_new(EspIndexPair, PAIRS_AT_ONCE);
  EspIndexPair next = {0, 1};
  for (guint done = 0; done < total; done += PAIRS_AT_ONCE) {
    const guint part = MIN(total - done, PAIRS_AT_ONCE);
    for (guint i = 0; i < part; i++) {
      pairs[i] = next;
      if (++next.second == count)
        next = (EspIndexPair){next.first + 1, next.first + 2};
    }
    if (!esp_loading_step(loading, _("Comparing"), done, total, error) ||
        !esp_match_pairs(runner, gallery, gallery, pairs, part, scores + done, loading->cancellable,
                         error))
      return FALSE;
  }
  return TRUE;
}

EspTrial *esp_trial_new(EspRunner *runner, const EspCollection *collection,
                        const EspLoading *loading, GError **error) {
  const char *const *files = (const char *const *)collection->paths->pdata;
  const guint count = collection->paths->len;
  if (!esp_trial_check_names(files, count, error))
    return NULL;
  g_autofree float *scores = g_new(float, (gsize)count *(count - 1) / 2);
  if (!score_pairs(runner, collection->templates, scores, loading, error))
    return NULL;
  g_autofree guint *fingers = g_new0(guint, count);
  const guint distinct = number_fingers(files, count, fingers);
  g_autoptr(GArray) genuine = g_array_new(FALSE, FALSE, sizeof(float));
  g_autoptr(GArray) impostors = g_array_new(FALSE, FALSE, sizeof(float));
  const float *score = scores;
  for (guint i = 0; i < count; i++)
    for (guint j = i + 1; j < count; j++)
      g_array_append_vals(fingers[i] == fingers[j] ? genuine : impostors, score++, 1);
  EspTrial *trial = g_new(EspTrial, 1);
  *trial = (EspTrial){distinct, esp_rates_new(genuine, impostors), g_steal_pointer(&scores)};
  return trial;
}

void esp_trial_free(EspTrial *trial) {
  esp_rates_free(trial->rates);
  g_free(trial->scores);
  g_free(trial);
}

gboolean esp_trial_save_scores(const EspTrial *trial, const EspCollection *collection,
                               const char *path, GError **error) {
  g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < collection->paths->len; i++) {
    g_autofree char *name = g_filename_display_basename(collection->paths->pdata[i]);
    GString *cell = g_string_new(NULL);
    esp_csv_append_text(cell, name);
    g_ptr_array_add(cells, g_string_free(cell, FALSE));
  }
  g_autoptr(GString) csv = g_string_new("a,b,score\n");
  const float *score = trial->scores;
  for (guint i = 0; i < cells->len; i++) {
    for (guint j = i + 1; j < cells->len; j++) {
      g_autofree char *text = esp_text_from_float(*score++);
      g_string_append_printf(csv, "%s,%s,%s\n", (const char *)cells->pdata[i],
                             (const char *)cells->pdata[j], text);
    }
  }
  return esp_files_write(path, csv->str, csv->len, error);
}

gboolean esp_trial_save_curve(const EspTrial *trial, const char *path, GError **error) {
  g_autofree char *csv = esp_rates_to_csv(trial->rates, "threshold,fmr,fnmr");
  return esp_files_write(path, csv, strlen(csv), error);
}
