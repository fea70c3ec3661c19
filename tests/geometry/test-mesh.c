#include "geometry/mesh.h"
#include "support.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define HEADER(format)                                                                             \
  "ply\nformat " format " 1.0\nelement vertex 3\nproperty short x\nproperty uchar y\n"             \
  "property float z\nelement face 1\nproperty list uchar ushort vertex_indices\nend_header\n"
#define BYTES(text) text, sizeof(text) - 1

static double measure_area(const char *data, gsize size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspMesh) mesh = esp_mesh_decode((const guint8 *)data, size, &error);
  g_assert_no_error(error);
  double area = 0;
  for (guint i = 0; i < mesh->triangle_count; i++) {
    const guint32 *c = mesh->triangles[i].corners;
    const EspVec *v = mesh->vertices;
    area +=
        esp_vec_length(esp_vec_cross(esp_vec_sub(v[c[1]], v[c[0]]), esp_vec_sub(v[c[2]], v[c[0]])));
  }
  return area / 2;
}

static void test_obj(void) {
  g_assert_cmpfloat(measure_area(BYTES(TRIANGLE "f 1 2 3")), ==, 0.5);
  g_assert_cmpfloat(measure_area(BYTES("\xef\xbb\xbfv 0 0 0 1\r\n\tv 2e0 0 0 # x\rv 0 +3 0 1 0 0\n"
                                       "g a\nvt 0 0\nf -3/1 -2//1 \\\r\n -1/1/1\nf 1 1 2\n")),
                    ==, 3);
}

/* A fan would cover the notch of a U, from most of its corners. */
static void test_concave(void) {
  for (int start = 0; start < 8; start++) {
    for (int way = 1; way < 8; way += 6) {
      g_autoptr(GString) text =
          g_string_new("v 0 0 0\nv 3 0 0\nv 3 0 3\nv 2 0 3\nv 2 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nf");
      for (int k = 0; k < 8; k++)
        g_string_append_printf(text, " %d", (start + way * k) % 8 + 1);
      g_assert_cmpfloat(measure_area(text->str, text->len), ==, 7);
    }
  }
}

/* (−2, 0, 1), (2, 0, 1) and (0, 200, 1). */
static void test_ply(void) {
  g_assert_cmpfloat(measure_area(BYTES(HEADER("ascii") "-2 0 1\n\n2 0 1\r\n0 200 1\n3 0 1 2")), ==,
                    400);
  g_assert_cmpfloat(measure_area(BYTES(HEADER("binary_little_endian") "\xfe\xff\0\0\0\x80\x3f"
                                                                      "\2\0\0\0\0\x80\x3f"
                                                                      "\0\0\xc8\0\0\x80\x3f"
                                                                      "\3\0\0\1\0\2\0")),
                    ==, 400);
  g_assert_cmpfloat(measure_area(BYTES(HEADER("binary_big_endian") "\xff\xfe\0\x3f\x80\0\0"
                                                                   "\0\2\0\x3f\x80\0\0"
                                                                   "\0\0\xc8\x3f\x80\0\0"
                                                                   "\3\0\0\0\1\0\2")),
                    ==, 400);
}

static void test_broken(void) {
  static const char *const cases[][2] = {
      {"", "The file is empty"},
      {"solid cube\n", "must be an OBJ or PLY"},
      {TRIANGLE, "no faces"},
      {TRIANGLE "f 1 2 2\n", "None of its faces has an area"},
      {TRIANGLE "f 1 2 4\n\n", "Line 4: Face 1 uses vertex 4, but the file has 3"},
      {TRIANGLE "f 0 1 2\n", "Line 4: Face 1 uses vertex 0"},
      {TRIANGLE "f 1 2 -4\n", "Line 4: “-4” is not the number of a vertex"},
      {TRIANGLE "f 1 2", "Line 4: A face needs 3"},
      {TRIANGLE "0 1 1\n", "Line 4: “0” is not a keyword"},
      {"\r\nv 0,5 0 0\n", "Line 2: “0,5” is not a number; write a decimal point"},
      {"v 1 2\n", "Line 1: A vertex needs 3 coordinates"},
      {"v 1 2 nan\n", "Line 1: Vertex 1 has the coordinate"},
      {"ply\nformat ascii 1.0\n", "ends before “end_header”"},
      {"ply\nelement vertex 1\nproperty real x\n", "Line 3: “real” is not a type"},
      {HEADER("ascii") "0 0 0\n1 0\n0 1 0\n", "Line 11: Values are missing from vertex 2 of 3"},
      {HEADER("ascii") "0 0 0\n1 0 0\n3 0 1 2\n", "Line 12: This vertex has more values"},
      {HEADER("ascii") "0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "Line 13: Face 1 uses vertex 3"},
      {HEADER("binary_big_endian") "abcdefgh", "The file ends at vertex 2 of 3"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_mesh_load(esp_test_write("broken", cases[i][0], -1), &error));
    esp_assert_contains(error->message, "broken”");
    esp_assert_contains(error->message, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/mesh/obj", test_obj);
  g_test_add_func("/mesh/concave", test_concave);
  g_test_add_func("/mesh/ply", test_ply);
  g_test_add_func("/mesh/broken", test_broken);
  return g_test_run();
}
