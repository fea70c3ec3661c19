#include "subjects/subject.h"

#include "face/face-view.h"
#include "fingerprint/print-view.h"
#include "lines/lines-view.h"
#include "pose/pose-view.h"
#include "stereo/stereo-view.h"

const EspSubject *const *esp_subjects(void) {
  static const EspSubject *const subjects[] = {
      &esp_subject_fingerprints, &esp_subject_faces, &esp_subject_lines,
      &esp_subject_stereo,       &esp_subject_pose,  NULL,
  };
  return subjects;
}

const EspSubject *esp_subject_find(const char *id) {
  const EspSubject *const *subject = esp_subjects();
  while (*subject != NULL && !g_str_equal((*subject)->id, id))
    subject++;
  return *subject;
}

const EspSubject *esp_subject_of_file(const char *path) {
  for (const EspSubject *const *subject = esp_subjects(); *subject != NULL; subject++)
    if ((*subject)->suffix != NULL && g_str_has_suffix(path, (*subject)->suffix) &&
        !g_file_test(path, G_FILE_TEST_IS_DIR))
      return *subject;
  return NULL;
}

gboolean esp_subject_has_output(const EspGraph *graph, const char *op) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++) {
    const EspNode *source = ((const EspNode *)outputs->pdata[i])->sources[0].node;
    if (source != NULL && g_str_equal(source->op->id, op))
      return TRUE;
  }
  return FALSE;
}

char *esp_subject_dup_demo_folder(const EspSubject *subject) {
  return g_build_filename(g_get_user_cache_dir(), "espalier", "demo", subject->id, NULL);
}

const EspSubject *esp_subject_of_demo_image(const char *path) {
  for (const EspSubject *const *subject = esp_subjects(); *subject != NULL; subject++) {
    g_autofree char *folder = esp_subject_dup_demo_folder(*subject);
    if (g_str_has_prefix(path, folder) && path[strlen(folder)] == G_DIR_SEPARATOR)
      return *subject;
  }
  return NULL;
}
