/* The face commands, on synthetic faces. */
#include <math.h>

#include "cli/shell.h"
#include "face/synthetic.h"

#define PEOPLE 8

/* "p" has four faces of each person, and "new" three of one more. */
static void write_faces(void) {
  esp_shell_run("demo --faces p --people 8 --shots 4", 0);
  for (guint shot = 0; shot < 3; shot++) {
    g_autofree char *name = g_strdup_printf("new/%u.png", shot + 1);
    g_autoptr(EspImage) face = esp_synthetic_face(esp_synthetic_person(1, PEOPLE), shot, 0.25f);
    esp_test_save(name, face);
  }
  g_autoptr(EspImage) probe = esp_synthetic_face(esp_synthetic_person(1, 1), 99, 0.25f);
  esp_test_save("probe.png", probe);
}

static JsonObject *get_answer(EspOutput output, guint index) {
  return json_array_get_object_element(json_node_get_array(esp_shell_parse(output)), index);
}

static const char *identify(const char *line) {
  return json_object_get_string_member(get_answer(esp_shell_run(line, 0), 0), "person");
}

static guint count_items(JsonObject *object, const char *key) {
  return json_array_get_length(json_object_get_array_member(object, key));
}

/* The sum of the pixels' variances over the faces in "p", in levels of 255. */
static double find_total_variance(void) {
  const gsize area = (gsize)ESP_SYNTHETIC_FACE_WIDTH * ESP_SYNTHETIC_FACE_HEIGHT;
  g_autofree double *means = g_new0(double, area);
  double total = 0;
  for (guint i = 0; i < 4 * PEOPLE; i++) {
    g_autofree char *name = g_strdup_printf("p/synthetic-%02u/%u.png", i / 4 + 1, i % 4 + 1);
    g_autoptr(EspImage) face = esp_test_load(esp_test_path(name));
    for (gsize p = 0; p < area; p++) {
      means[p] += 255.0 * face->pixels[p] / (4 * PEOPLE);
      total += pow(255.0 * face->pixels[p], 2) / (4 * PEOPLE);
    }
  }
  for (gsize p = 0; p < area; p++)
    total -= means[p] * means[p];
  return total;
}

static void test_train(void) {
  write_faces();
  esp_test_write("p/synthetic-01/5.png", "no picture", -1);
  JsonObject *model =
      esp_shell_ask("face train p -o m --method eigenfaces --components 31 --pictures e --json");
  g_assert_cmpint(json_object_get_int_member(model, "people"), ==, PEOPLE);
  g_assert_cmpint(json_object_get_int_member(model, "images"), ==, 32);
  g_assert_cmpint(json_object_get_int_member(model, "components"), ==, 31);
  esp_assert_contains(
      json_array_get_string_element(json_object_get_array_member(model, "notes"), 0), "5.png");
  double sum = 0;
  for (guint i = 0; i < count_items(model, "eigenvalues"); i++)
    sum += json_array_get_double_element(json_object_get_array_member(model, "eigenvalues"), i);
  g_assert_cmpfloat_with_epsilon(sum / find_total_variance(), 1, 1e-4);
  g_autoptr(EspImage) mean = esp_test_load(esp_test_path("e/mean.png"));
  g_autoptr(EspImage) last = esp_test_load(esp_test_path("e/eigenface-031.png"));
  g_assert_cmpuint(mean->width, ==, ESP_SYNTHETIC_FACE_WIDTH);
  g_assert_cmpuint(last->height, ==, ESP_SYNTHETIC_FACE_HEIGHT);
  esp_assert_contains(esp_shell_run("face train p -o m --size 46x56", 0).out, "46×56");
}

static void test_identify(void) {
  write_faces();
  esp_test_write("bad.png", "no picture", -1);
  g_autoptr(EspImage) noise = esp_test_noise(92, 112, 1, 8, 1);
  esp_test_save("noise.png", noise);
  esp_shell_run("face train p -o m", 0);
  const EspOutput output =
      esp_shell_run("face identify m bad.png absent.png probe.png noise.png new --json", 1);
  esp_assert_contains(output.err, "2 files were left out");
  esp_assert_contains(json_object_get_string_member(get_answer(output, 1), "error"), "absent.png");
  g_assert_true(json_object_get_null_member(get_answer(output, 0), "distance"));
  JsonObject *known = get_answer(output, 2);
  g_assert_cmpstr(json_object_get_string_member(known, "file"), ==, "probe.png");
  g_assert_cmpstr(json_object_get_string_member(known, "person"), ==, "synthetic-02");
  g_assert_cmpuint(count_items(known, "neighbours"), ==, 5);
  g_assert_cmpstr(json_object_get_string_member(get_answer(output, 3), "verdict"), ==,
                  "not a face");
  JsonObject *stranger = get_answer(output, 6);
  g_assert_true(json_object_get_null_member(stranger, "person"));
  esp_assert_contains(json_object_get_string_member(stranger, "nearest"), "synthetic-");
  g_assert_cmpfloat(json_object_get_double_member(stranger, "distance"), >,
                    json_object_get_double_member(known, "distance"));
  esp_assert_contains(esp_shell_run("face identify m probe.png --threshold 0", 0).out,
                      "unknown; the nearest is synthetic-02");
}

static void test_threshold(void) {
  write_faces();
  esp_shell_run("face train p -o m --threshold 0", 0);
  g_assert_null(identify("face identify m probe.png --json"));
  esp_assert_contains(esp_shell_run("face show m --set-threshold auto", 0).out,
                      "synthetic-08: 4 faces");
  g_assert_cmpstr(identify("face identify m probe.png --json"), ==, "synthetic-02");
  esp_shell_run("face show m --set-threshold 1e6", 0);
  g_assert_cmpfloat(json_object_get_double_member(esp_shell_ask("face show m --json"), "threshold"),
                    ==, 1e6);
}

static void test_add_and_remove(void) {
  write_faces();
  esp_shell_run("face train p -o m", 0);
  esp_assert_contains(esp_shell_run("face add m new/1.png new/2.png", 2).err, "name before");
  g_assert_cmpuint(
      count_items(esp_shell_ask("face add m Zoë new/1.png new/2.png --json"), "gallery"), ==,
      PEOPLE + 1);
  g_assert_cmpstr(identify("face identify m new/3.png --json"), ==, "Zoë");
  esp_assert_contains(esp_shell_run("face add m Zoë new/1.png", 1).err, "duplicate");
  esp_assert_contains(esp_shell_run("face remove m Zoe", 1).err, "Nobody called “Zoe”");
  esp_shell_run("face remove m Zoë", 0);
  g_assert_null(identify("face identify m new/3.png --json"));
  esp_shell_run("demo --faces one --people 1 --shots 2", 0);
  esp_shell_run("face train one -o m", 0);
  esp_assert_contains(esp_shell_run("face remove m synthetic-01", 1).err, "only person");
  g_assert_cmpstr(identify("face identify m one/synthetic-01 --json"), ==, "synthetic-01");
}

static void test_frame(void) {
  write_faces();
  EspFraming eyes;
  g_autoptr(EspImage) photo = esp_synthetic_photo(esp_synthetic_person(1, 2), 9, &eyes);
  esp_test_save("photo.png", photo);
  esp_shell_run("face train p -o m", 0);
  g_assert_null(identify("face identify m photo.png --json"));
  g_autofree char *option =
      g_strdup_printf("--eyes %.0f,%.0f,%.0f,%.0f", eyes.x1, eyes.y1, eyes.x2, eyes.y2);
  g_autofree char *direct = g_strconcat("face identify m photo.png --json ", option, NULL);
  g_autofree char *saving = g_strconcat("face frame photo.png -o cut.png ", option, NULL);
  g_assert_cmpstr(identify(direct), ==, "synthetic-03");
  esp_shell_run(saving, 0);
  esp_shell_run("face frame photo.png --box 900,900,990,990", 1);
  esp_assert_contains(esp_shell_run("face frame photo.png", 0).out, option);
  g_assert_cmpstr(identify("face identify m photo.png --json"), ==, "synthetic-03");
  g_assert_cmpstr(identify("face identify m cut.png --json"), ==, "synthetic-03");
  esp_shell_run("face frame photo.png --whole", 0);
  g_assert_null(identify("face identify m photo.png --json"));
}

static void test_evaluate(void) {
  write_faces();
  JsonObject *trial = esp_shell_ask("face evaluate p --train 3 --strangers 2 --curve c.csv --json");
  g_autofree char *csv = esp_test_read(esp_test_path("c.csv"), NULL);
  g_auto(GStrv) rows = g_strsplit(csv, "\n", -1);
  /* A row for each face's own distance and for its impostor's, even where only one rate changes. */
  g_assert_cmpint(g_strv_length(rows), >, 2 * json_object_get_int_member(trial, "tested"));
  g_assert_cmpint(json_object_get_int_member(trial, "tested"), ==, 6);
  g_assert_cmpint(json_object_get_int_member(trial, "strangers"), ==, 8);
  g_assert_cmpfloat(json_object_get_double_member(trial, "accuracy"), ==, 1);
  g_assert_cmpuint(count_items(trial, "faces"), ==, 14);
  g_assert_true(g_str_has_prefix(csv, "threshold,far,frr\n"));
  g_assert_null(strstr(csv, "\n-"));
  const char *poor =
      esp_shell_run("face evaluate p --folds 4 --method eigenfaces --components 1", 0).out;
  esp_assert_contains(poor, "of 32");
  esp_assert_contains(poor, "was taken for");
}

static void test_pipelines(void) {
  write_faces();
  for (guint i = 0; i < 2; i++) {
    g_autofree char *line = g_strdup_printf("face evolve p -o %u/e.espalier --method eigenfaces "
                                            "--size 23x28 --generations 1 --seed 3 --json",
                                            i);
    esp_test_path(i == 0 ? "0/e.espalier" : "1/e.espalier");
    JsonObject *search = esp_shell_ask(line);
    g_assert_cmpint(json_object_get_int_member(search, "evaluations"), >, 1);
  }
  esp_assert_same_folder(esp_test_path("0"), esp_test_path("1"));
  esp_shell_run("face train p -o m --method eigenfaces --pipeline 0/e.espalier", 0);
  esp_shell_run("face pipeline m -o 1/e.espalier", 0);
  esp_assert_same_folder(esp_test_path("0"), esp_test_path("1"));
  esp_shell_run("face pipeline -o own.espalier", 0);
  g_assert_cmpstr(esp_shell_run("face evaluate p --pipeline own.espalier", 0).out, ==,
                  esp_shell_run("face evaluate p", 0).out);
}

static void test_refusals(void) {
  static const struct {
    const char *line;
    int status;
    const char *part;
  } calls[] = {
      {"face train p", 2, "-o"},
      {"face train p -o m --method best", 2, "best"},
      {"face train p -o m --size 4x4", 2, "--size"},
      {"face train p -o m --threshold=-1", 2, "distance"},
      {"face train p -o m --box 1,2,3", 2, "X1,Y1,X2,Y2"},
      {"face train absent -o m", 1, "absent"},
      {"face train p -o p/synthetic-01/1.png", 2, "names an image"},
      {"face train p -o subject.happy", 2, "names an image"},
      {"face train p -o m --pictures p/new/e", 2, "outside"},
      {"face train p -o f.espalier --pipeline ./f.espalier", 1, "replace the input"},
      {"face evolve p -o f.espalier --pipeline f.espalier", 1, "replace the input"},
      {"face evaluate p --curve probe.png", 2, "names an image"},
      {"fingerprint pipeline -o probe.png", 2, "names an image"},
      {"face pipeline -o kept", 2, "is a face model"},
      {"face evolve p -o kept", 2, "is a face model"},
      {"evolve probe.png probe.png -o kept", 2, "is a face model"},
      {"evolve probe.png probe.png -o e.espalier --account kept", 2, "is a face model"},
      {"face train p -o f.espalier", 2, "is a pipeline"},
      {"face evaluate p --curve f.espalier", 2, "is a pipeline"},
      {"face evaluate p --train 2 --folds 2", 2, "Choose one"},
      {"face frame probe.png -o probe.png", 1, "replace the input"},
      {"face identify f.espalier probe.png", 1, "f.espalier"},
      {"face identify m probe.png --eyes 1,1,30,1 --box 1,1,30,30", 2, "Choose one"},
      {"demo x --people 3", 2, "--faces"},
  };
  write_faces();
  esp_test_write("f.espalier", PIPELINE("negative", "in"), -1);
  esp_test_write("subject.happy", PICTURE, -1);
  esp_shell_run("face train p -o kept --method eigenfaces", 0);
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    const EspOutput output = esp_shell_run(calls[i].line, calls[i].status);
    esp_assert_contains(output.err, calls[i].part);
    g_assert_null(strstr(output.err, "Device"));
  }
  g_assert_false(g_file_test(esp_test_path("m"), G_FILE_TEST_EXISTS));
}

static void test_bench(void) {
  JsonObject *row = get_answer(esp_shell_run("bench faces --people 2 --device cpu --json", 0), 0);
  g_assert_cmpstr(json_object_get_string_member(row, "name"), ==, "eigenfaces");
  g_assert_cmpint(json_object_get_int_member(row, "images"), ==, 10);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/face/train", test_train);
  g_test_add_func("/face/identify", test_identify);
  g_test_add_func("/face/threshold", test_threshold);
  g_test_add_func("/face/add-and-remove", test_add_and_remove);
  g_test_add_func("/face/frame", test_frame);
  g_test_add_func("/face/evaluate", test_evaluate);
  g_test_add_func("/face/pipelines", test_pipelines);
  g_test_add_func("/face/refusals", test_refusals);
  g_test_add_func("/face/bench", test_bench);
  return g_test_run();
}
