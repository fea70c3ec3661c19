/* The Face template and the Faces view, against what the engine gives for the same files. */
#include <math.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "face/face-grid.h"
#include "face/face-view.h"
#include "face/synthetic.h"
#include "face/trial.h"
#include "subjects/figure.h"
#include "support.h"

#define PEOPLE 5
#define SHOTS 4
#define SEED 7

static void await_text(const char *text) {
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

static gboolean label_says(const char *id, const char *text) {
  GtkLabel *label = esp_driver_find(GTK_TYPE_LABEL, id);
  return label != NULL && strstr(gtk_label_get_text(label), text) != NULL;
}

static void await_label(const char *id, const char *text) {
  ESP_WAIT_UNTIL(label_says(id, text));
}

static EspFaceModel *get_model(void) {
  return esp_face_view_get_model(esp_driver_find(ESP_TYPE_FACE_VIEW, NULL));
}

static EspWindow *open_view(void) {
  EspWindow *window = esp_test_window_open();
  await_text("Computing on");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.view", "s", "faces");
  await_text("No Faces Yet");
  return window;
}

static void enrol(const char *folder) {
  esp_driver_press("Enrol a Folder…");
  esp_driver_choose(esp_test_path(folder));
}

static EspWindow *open_people(void) {
  g_assert_true(
      esp_synthetic_faces_write(esp_test_path("people"), PEOPLE, SHOTS, SEED, NULL, NULL));
  esp_test_write("people/synthetic-02/notes.txt", "stray", -1);
  EspWindow *window = open_view();
  enrol("people");
  await_text("5 people, 20 faces in “people”, not saved");
  await_label("notes", "“synthetic-02/notes.txt”: it is not an image");
  return window;
}

static void open_probe(EspWindow *window, const char *name, EspImage *image) {
  g_autoptr(GFile) file = g_file_new_for_path(esp_test_save(name, image));
  esp_image_unref(image);
  esp_window_open(window, &file, 1);
}

static void click_photo(EspFigure *figure, float x, float y) {
  const graphene_point_t at = esp_figure_locate(figure, (graphene_point_t){x + 0.5f, y + 0.5f});
  esp_driver_click_at(figure, at.x / (float)gtk_widget_get_width(GTK_WIDGET(figure)),
                      at.y / (float)gtk_widget_get_height(GTK_WIDGET(figure)));
}

static void click_eyes(const EspFraming *eyes) {
  esp_driver_press("Frame Photo…");
  await_text("Click one eye");
  EspFigure *figure = esp_driver_find(ESP_TYPE_FIGURE, NULL);
  esp_driver_point(figure, 0.5f, 0.5f);
  click_photo(figure, eyes->x2, eyes->y2);
  await_text("Now click the other eye");
  click_photo(figure, eyes->x1, eyes->y1);
  await_text("The face");
  esp_driver_press("Apply");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_FIGURE, NULL) == NULL);
}

static void check_threshold(void) {
  GtkRange *slider = esp_driver_find(GTK_TYPE_SCALE, "threshold");
  gtk_widget_grab_focus(GTK_WIDGET(slider));
  esp_driver_key(slider, "Home");
  await_label("verdict", "Unknown");
  g_assert_cmpfloat(get_model()->threshold, ==, 0);
  esp_driver_press("Reset");
  ESP_WAIT_UNTIL(get_model()->threshold == get_model()->calibrated);
  gtk_widget_grab_focus(GTK_WIDGET(slider));
  esp_driver_key(slider, "End");
  await_label("verdict", "synthetic-03");
}

static void test_identify(void) {
  EspWindow *window = open_people();
  esp_driver_press("Identify");
  await_text("No Photo to Identify");
  open_probe(window, "new.png", esp_synthetic_face(esp_synthetic_person(SEED, 2), SHOTS, 0.2f));
  await_label("reason", "The nearest face is of synthetic-03");
  check_threshold();
  esp_driver_press("Reset");
  open_probe(window, "blank.png", esp_image_new(40, 40, 1));
  await_label("verdict", "Not a Face");

  EspFraming eyes;
  open_probe(window, "far.png", esp_synthetic_photo(esp_synthetic_person(SEED, 3), SHOTS, &eyes));
  ESP_WAIT_UNTIL(!label_says("reason", "one shade"));
  click_eyes(&eyes);
  await_label("reason", "The nearest face is of synthetic-04");
  esp_driver_press("Add to Gallery…");
  await_text("Who Is in the Photo?");
  GtkWidget *name = esp_driver_find(GTK_TYPE_ENTRY, NULL);
  esp_driver_type(name, "Newcomer");
  esp_driver_key(name, "Return");
  await_text("6 people, 21 faces");
  await_label("verdict", "Newcomer");
  esp_test_window_close(window);
}

static void check_changes(void) {
  esp_driver_press("Remove Person");
  await_text("4 people, 16 faces");
  g_assert_cmpint(esp_album_find_person(get_model()->album, "synthetic-01", NULL), <, 0);
  esp_driver_press("Undo Change");
  await_text("5 people, 20 faces");

  g_autoptr(EspImage) face = esp_synthetic_face(99, 0, 0);
  esp_driver_press("Add Person…");
  esp_driver_choose(esp_test_save("Visitor/a.png", face));
  esp_driver_press("Add");
  await_text("6 people, 21 faces");
  esp_driver_press("Add Photos…");
  esp_driver_choose(esp_test_path("Visitor/a.png"));
  await_text("No face of Visitor was added. Left out “a.png”: it is a duplicate");
  esp_driver_press("Close");
}

static void test_files(void) {
  EspWindow *window = open_people();
  check_changes();
  gtk_window_close(GTK_WINDOW(window));
  await_text("Save the Face Model?");
  esp_driver_press("Cancel");
  ESP_WAIT_UNTIL(esp_driver_find_text("Save the Face Model?") == NULL);
  esp_driver_press("Enrol…");
  await_text("Save the Face Model?");
  esp_driver_press("Cancel");
  esp_driver_press("Save Model");
  esp_driver_choose(esp_test_path("kept"));
  await_text("6 people, 21 faces in “kept.faces”");
  esp_test_write("nothing/a.txt", "stray", -1);
  esp_driver_press("Enrol…");
  esp_driver_choose(esp_test_path("nothing"));
  await_text("There are no usable images");
  esp_driver_press("Close");
  g_assert_false(label_says("status", "not saved"));
  esp_test_window_close(window);

  window = open_view();
  esp_driver_press("Open a Model…");
  esp_driver_choose(esp_test_write("bad.faces", "damaged", -1));
  await_text("Could Not Open");
  esp_driver_press("Close");
  esp_driver_press("Open a Model…");
  esp_driver_choose(esp_test_path("kept.faces"));
  await_text("6 people, 21 faces in “kept.faces”");
  await_text("As in the File");
  esp_driver_press("Remove Person");
  await_label("status", "not saved");
  gtk_window_close(GTK_WINDOW(window));
  esp_driver_press("Save");
  ESP_WAIT_UNTIL(!gtk_widget_get_visible(GTK_WIDGET(window)));
  g_autoptr(EspFaceModel) saved = esp_face_model_load(esp_test_path("kept.faces"), NULL);
  g_assert_cmpuint(saved->album->people->len, ==, 5);
  esp_test_window_close(window);
}

static void open_file(EspWindow *window, const char *name) {
  g_autoptr(GFile) file = g_file_new_for_path(esp_test_path(name));
  esp_window_open(window, &file, 1);
}

static void test_opening(void) {
  EspWindow *window = open_people();
  esp_driver_press("Enrol…");
  esp_driver_press("Save");
  esp_driver_choose(esp_test_path("kept"));
  esp_driver_choose(esp_test_path("people"));
  await_text("5 people, 20 faces in “people”, not saved");
  open_file(window, "kept.faces");
  esp_driver_press("Discard");
  await_text("5 people, 20 faces in “kept.faces”");
  esp_test_window_close(window);

  window = esp_test_window_open();
  open_file(window, "kept.faces");
  await_text("5 people, 20 faces in “kept.faces”");
  open_file(window, "absent.faces");
  await_text("Could Not Open");
  esp_driver_press("Close");
  esp_test_window_close(window);
}

static void test_cropping(void) {
  EspWindow *window = open_people();
  esp_driver_click(esp_driver_find(GTK_TYPE_MENU_BUTTON, "crop_button"));
  await_text("Apply to the Folder");
  GtkEditable *size = esp_driver_find(GTK_TYPE_ENTRY, "face_size");
  gtk_editable_set_text(size, "4x4");
  gtk_editable_set_text(esp_driver_find(GTK_TYPE_ENTRY, "face_box"), "10,20,69,99");
  g_signal_emit_by_name(size, "activate");
  await_text("Type a size such as");
  gtk_editable_set_text(size, "30x40");
  g_signal_emit_by_name(size, "activate");
  ESP_WAIT_UNTIL(get_model()->album->width == 30);
  const EspAlbumOptions options = {30, 40, {ESP_FRAMING_BOX, 10, 20, 69, 99}};
  g_autoptr(EspAlbum) expected = esp_album_load(esp_test_path("people"), &options, NULL, NULL);
  esp_assert_same_pixels(esp_album_face(get_model()->album, 7)->image,
                         esp_album_face(expected, 7)->image);
  esp_test_window_close(window);
}

static void test_framing(void) {
  EspFraming eyes[2];
  for (guint i = 0; i < G_N_ELEMENTS(eyes); i++) {
    g_autoptr(EspImage) photo = esp_synthetic_photo(i + 1, 0, &eyes[i]);
    esp_test_save(i == 0 ? "far/ann_1.png" : "far/bob_1.png", photo);
  }
  EspWindow *window = open_view();
  enrol("far");
  await_text("2 people, 2 faces");
  g_autoptr(EspFaceModel) before = esp_face_model_ref(get_model());
  click_eyes(&eyes[0]);
  ESP_WAIT_UNTIL(get_model() != before);
  EspFraming kept;
  g_assert_true(esp_framing_load(esp_test_path("far/ann_1.png"), &kept, NULL));
  g_assert_cmpint(kept.kind, ==, ESP_FRAMING_EYES);
  g_assert_cmpfloat(hypotf(kept.x1 - eyes[0].x2, kept.y1 - eyes[0].y2), <, 1.5);
  const EspAlbum *album = get_model()->album;
  g_assert_cmpuint(album->width, <, album->height);
  g_autoptr(EspImage) expected =
      esp_album_load_face(album, esp_test_path("far/ann_1.png"), &kept, NULL);
  esp_assert_same_pixels(esp_album_face(album, 0)->image, expected);

  const double aspect = (double)album->width / album->height;
  g_autoptr(EspFaceModel) by_eyes = esp_face_model_ref(get_model());
  esp_driver_press("Frame Photo…");
  await_text("The face");
  esp_driver_press("Box");
  esp_driver_stroke(esp_driver_find(ESP_TYPE_FIGURE, NULL), (graphene_point_t){0.35f, 0.3f},
                    (graphene_point_t){0.6f, 0.7f});
  await_text("Drag inside the box");
  esp_driver_press("Apply");
  ESP_WAIT_UNTIL(get_model() != by_eyes);
  g_assert_true(esp_framing_load(esp_test_path("far/ann_1.png"), &kept, NULL));
  g_assert_cmpint(kept.kind, ==, ESP_FRAMING_BOX);
  g_assert_cmpfloat_with_epsilon((kept.x2 - kept.x1) / (kept.y2 - kept.y1), aspect, 0.03);
  esp_test_window_close(window);
}

static void check_space(void) {
  esp_driver_press("Eigenfaces");
  await_text("From 20 components");
  await_text("Mean");
  GtkWidget *slider = esp_driver_find(GTK_TYPE_SCALE, "slider");
  gtk_widget_grab_focus(slider);
  esp_driver_key(slider, "Home");
  await_text("From 0 components");
  await_label("facts", "0.0% of");
}

static void check_trial(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  const EspFaceOptions options = {ESP_FACE_EIGENFACES, 5};
  g_autoptr(EspFaceTrial) trial =
      esp_face_trial_run(runner, get_model()->album, &options, &(EspFaceProtocol){.strangers = 2},
                         &(EspLoading){0}, NULL);
  g_autofree char *correct = g_strdup_printf("%u of %u faces", trial->correct, trial->tested);
  g_autofree char *rejected =
      g_strdup_printf("Strangers rejected: %u of %u", trial->rejected, trial->strangers);
  esp_driver_press("Evaluate");
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "components"), 5);
  gtk_drop_down_set_selected(esp_driver_find(GTK_TYPE_DROP_DOWN, "method"), ESP_FACE_EIGENFACES);
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "strangers"), 2);
  ESP_WAIT_UNTIL(get_model()->method == ESP_FACE_EIGENFACES && label_says("facts", correct) &&
                 label_says("facts", rejected));
}

static gboolean has_improved(void) {
  const char *verdict = gtk_label_get_text(esp_driver_find(GTK_TYPE_LABEL, "verdict"));
  const char *from = strstr(verdict, "from");
  return from != NULL && g_ascii_strtod(verdict, NULL) > g_ascii_strtod(from + 4, NULL);
}

static void check_search(EspDocument *document) {
  const guint nodes = esp_document_get_graph(document)->nodes->len;
  esp_driver_press("Improve");
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "generations"), 1000);
  esp_driver_press("Start Search");
  ESP_WAIT_UNTIL(has_improved());
  esp_driver_press("Stop Search");
  await_label("facts", "on the canvas");
  await_text("The Canvas");
  const guint operators = esp_graph_count_operators(esp_document_get_graph(document));
  ESP_WAIT_UNTIL(esp_graph_count_operators(get_model()->pipeline) == operators);
  g_assert_cmpuint(operators, >, 0);
  g_assert_cmpstr(esp_document_get_undo_label(document), ==, "Evolve");
  esp_document_undo(document);
  g_assert_cmpuint(esp_document_get_graph(document)->nodes->len, ==, nodes);
  ESP_WAIT_UNTIL(esp_graph_find(get_model()->pipeline, "tan-triggs") != NULL &&
                 get_model()->pipeline->nodes->len == nodes);
}

static void test_demo(void) {
  EspWindow *window = esp_test_window_open();
  EspDocument *document = esp_window_get_document(window);
  await_text("Computing on");
  esp_driver_press("Face");
  await_text("Demo: these faces are synthetic");
  esp_driver_press("Faces");
  await_text("12 people, 96 faces in “synthetic”");
  esp_driver_press("Identify");
  await_label("verdict", "synthetic-01");
  check_space();
  check_trial();
  check_search(document);

  esp_document_remove(document, "tan-triggs");
  esp_document_remove(document, "input");
  await_text("The model stays as it was");

  /* The window goes while a search runs. */
  esp_driver_press("Start Search");
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/faces/demo", test_demo);
  g_test_add_func("/faces/identify", test_identify);
  g_test_add_func("/faces/files", test_files);
  g_test_add_func("/faces/framing", test_framing);
  g_test_add_func("/faces/opening", test_opening);
  g_test_add_func("/faces/cropping", test_cropping);
  return esp_test_app_run();
}
