#include "model/survey.h"

#include "image/files.h"
#include "model/label-files.h"

EspSurvey *esp_survey_new(GStrv images, const char *masks) {
  EspSurvey *survey = g_new(EspSurvey, 1);
  *survey = (EspSurvey){images, g_strdup(masks), .settings = g_key_file_new(),
                        .painted = g_hash_table_new(g_str_hash, g_str_equal)};
  return survey;
}

void esp_survey_free(EspSurvey *survey) {
  g_strfreev(survey->images);
  g_free(survey->masks);
  g_clear_pointer(&survey->pairs, g_ptr_array_unref);
  g_clear_error(&survey->error);
  g_strfreev(survey->leftovers);
  g_hash_table_unref(survey->painted);
  g_free(survey->settings_path);
  g_key_file_unref(survey->settings);
  g_free(survey);
}

/* `used` is a set of paths that are no leftovers. */
static GStrv find_leftovers(const char *masks, GHashTable *used) {
  g_auto(GStrv) files = masks != NULL ? esp_files_list(masks, NULL) : NULL;
  g_autoptr(GStrvBuilder) leftovers = g_strv_builder_new();
  for (guint i = 0; files != NULL && files[i] != NULL; i++)
    if (!g_hash_table_contains(used, files[i]))
      g_strv_builder_add(leftovers, files[i]);
  return g_strv_builder_end(leftovers);
}

void esp_survey_run(EspSurvey *survey) {
  survey->pairs =
      esp_label_files_pair((const char *const *)survey->images, survey->masks, &survey->error);
  g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; survey->images[i] != NULL; i++) {
    char *strokes = esp_label_files_strokes(survey->images[i]);
    if (g_file_test(strokes, G_FILE_TEST_EXISTS))
      g_hash_table_add(survey->painted, survey->images[i]);
    g_hash_table_add(used, strokes);
    g_hash_table_add(used, g_strdup(survey->images[i]));
    if (survey->pairs != NULL && survey->pairs->pdata[i] != NULL)
      g_hash_table_add(used, g_strdup(survey->pairs->pdata[i]));
  }
  survey->leftovers = find_leftovers(survey->pairs != NULL ? survey->masks : NULL, used);
  survey->settings_path = esp_label_files_settings(survey->images[0]);
  g_key_file_load_from_file(survey->settings, survey->settings_path, G_KEY_FILE_NONE, NULL);
}
