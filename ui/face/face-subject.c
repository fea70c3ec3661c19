/* The Faces template and its demo: a gallery in a folder of its own, and beside it the probes. */
#include <glib/gi18n.h>

#include "face/face-view.h"
#include "face/synthetic.h"
#include "image/io.h"

#define DEMO_SEED 1
#define DEMO_LIGHTING 0.25f
#define KNOWN_PROBES 4
#define STRANGERS 2

char *esp_face_dup_demo_gallery(void) {
  g_autofree char *folder = esp_subject_dup_demo_folder(&esp_subject_faces);
  return g_build_filename(folder, "synthetic", NULL);
}

/* Takes `image` and `name`. */
static gboolean save(EspImage *image, const char *folder, char *name, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  const gboolean saved = esp_image_save(image, path, error);
  esp_image_unref(image);
  g_free(name);
  return saved;
}

/* A shot that is not in the gallery. */
static EspImage *draw_probe(guint person) {
  return esp_synthetic_face(esp_synthetic_person(DEMO_SEED, person), ESP_DEMO_SHOTS, DEMO_LIGHTING);
}

static gboolean write_demo(const char *folder, const EspLoading *loading, GError **error) {
  g_autofree char *gallery = esp_face_dup_demo_gallery();
  gboolean going = esp_synthetic_faces_write(gallery, ESP_DEMO_PEOPLE, ESP_DEMO_SHOTS, DEMO_SEED,
                                             loading, error);
  for (guint i = 0; going && i < KNOWN_PROBES; i++)
    going = save(draw_probe(i), folder, g_strdup_printf("synthetic-%02u-new.png", i + 1), error);
  for (guint i = 0; going && i < STRANGERS; i++)
    going = save(draw_probe(ESP_DEMO_PEOPLE + i), folder,
                 g_strdup_printf("synthetic-stranger-%u.png", i + 1), error);
  const guint64 last = esp_synthetic_person(DEMO_SEED, KNOWN_PROBES);
  EspFraming eyes;
  return going && save(esp_synthetic_photo(last, ESP_DEMO_SHOTS, &eyes), folder,
                       g_strdup_printf("synthetic-%02u-uncropped.png", KNOWN_PROBES + 1), error);
}

static EspGraph *make_pipeline(void) {
  return esp_face_method_make_pipeline(ESP_FACE_TEXTURE);
}

gboolean esp_face_suits(const EspGraph *graph) {
  return esp_subject_has_output(graph, "tan-triggs");
}

const EspSubject esp_subject_faces = {
    .id = "faces",
    .template_name = N_("Face"),
    .summary = N_("Enrol a Folder, See the Eigenfaces, Identify a Photo"),
    .view_name = N_("Faces"),
    .demo_notice = N_("Demo: these faces are synthetic, drawn by Espalier"),
    .make_pipeline = make_pipeline,
    .write_demo = write_demo,
    .suits = esp_face_suits,
    .make_view = esp_face_view_new,
    .suffix = ESP_FACE_MODEL_SUFFIX,
    .open_file = esp_face_view_open,
};
