/* Twins of small kernels whose operations can be counted by hand, and of all the real ones. */
#include "device/program.h"
#include "graph/profile/probe.h"
#include "graph/profile/tokens.h"
#include "support.h"

#define ITEMS 32

GResource *esp_kernels_get_resource(void);

static void assert_expands(const char *source, const char *expected) {
  g_autoptr(GPtrArray) tokens = esp_tokens_read(source, "-w -DLANES=4");
  g_ptr_array_add(tokens, NULL);
  g_autofree char *text = g_strjoinv(" ", (GStrv)tokens->pdata);
  g_assert_cmpstr(text, ==, expected);
}

static void test_macros(void) {
  assert_expands("#define NOW(a, b) a##b\n#define JOIN(a, b) NOW(a, b)\nJOIN(int, LANES) x;",
                 "int4 x ;");
  assert_expands("#define F(a) /* c */ a + \\\n a\n#define G (1)\nF(F((G,\n2))) F // end",
                 "( ( 1 ) , 2 ) + ( ( 1 ) , 2 ) + ( ( 1 ) , 2 ) + ( ( 1 ) , 2 ) F");
  assert_expands("#define x x + 1\nx\n#undef x\nx>>=1e-3f", "x + 1 x >>= 1e-3f");
  assert_expands("#if LANES * 2 + 1 == 8\na\n#elif !defined(NONE) && (LANES > 3)\nb\n#ifdef NONE\n"
                 "c\n#else\nd\n#endif\n#else\ne\n#endif\n#pragma unroll\n_Pragma(\"unroll\") f",
                 "b d f");
}

static const char sample[] =
    "#define TWICE(x) ((x) * (1 + 1))\n"
    "typedef struct { global int *data; local int *shared; } Work;\n"
    "static int fetch(const Work *work, int i) { return work->data[i]; }\n" /* a read */
    "kernel void sample(global int *data) {\n"
    "  local int shared[32];\n"
    "  const Work work = {data, .shared = &shared[0]};\n"
    "  const int id = get_global_id(0);\n"
    "  int sum = 0;\n"
    "  for (int i = 0; i < id; i++)\n"     /* id + 1 comparisons, id increments */
    "    sum += TWICE(fetch(&work, i));\n" /* 2 operations each time */
    "  *(work.shared + id) = sum;\n"       /* an operation and a local write */
    "  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
    "  if (id == 0)\n" /* a comparison */
    "    return;\n"
    "  data[id] += shared[id];\n" /* an operation, a local read, a global read and write */
    "}\n";

static void run_sample(const EspTwin *twin, int *data, EspTally *tallies) {
  EspDevice *device = esp_test_device();
  g_autoptr(GError) error = NULL;
  cl_program program = esp_program_compile(device, "sample", twin->source, "-w", &error);
  g_assert_no_error(error);
  g_autoptr(EspQueue) queue = esp_queue_new(device, NULL);
  cl_kernel kernel = clCreateKernel(program, "sample", NULL);
  void *hosts[] = {data, tallies};
  const gsize words[] = {ITEMS, ITEMS * sizeof *tallies / sizeof *data};
  cl_mem buffers[2];
  for (cl_uint i = 0; i < 2; i++) {
    buffers[i] = clCreateBuffer(esp_device_get_context(device), CL_MEM_COPY_HOST_PTR,
                                words[i] * sizeof *data, hosts[i], NULL);
    clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
  }
  const size_t size = ITEMS;
  g_assert_cmpint(clEnqueueNDRangeKernel(esp_queue_get_handle(queue), kernel, 1, NULL, &size, &size,
                                         0, NULL, NULL),
                  ==, CL_SUCCESS);
  for (guint i = 0; i < 2; i++) {
    g_assert_true(
        esp_queue_read(queue, (EspRows){buffers[i], 0, words[i], 1, words[i]}, hosts[i], NULL));
    clReleaseMemObject(buffers[i]);
  }
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

static void test_counts(void) {
  g_autoptr(EspTwin) twin = esp_twin_new(sample, "");
  g_assert_cmpuint(GPOINTER_TO_UINT(g_hash_table_lookup(twin->lengths, "sample")), ==, 13);
  int data[ITEMS];
  EspTally tallies[ITEMS] = {0};
  for (guint id = 0; id < ITEMS; id++)
    data[id] = 1;
  run_sample(twin, data, tallies);
  for (guint id = 0; id < ITEMS; id++) {
    const guint last = id > 0;
    g_assert_cmpint(data[id], ==, 1 + 2 * id);
    g_assert_cmpuint(tallies[id].arithmetic, ==, 4 * id + 3 + last);
    g_assert_cmpuint(tallies[id].global, ==, id + 2 * last);
    g_assert_cmpuint(tallies[id].bytes, ==, 4 * tallies[id].global);
    g_assert_cmpuint(tallies[id].local, ==, 1 + last);
    g_assert_cmpuint(tallies[id].barriers, ==, 1);
  }
}

/* One busy item keeps its 31 neighbours waiting, but not the next 32. */
static void test_diversity(void) {
  EspTally tallies[2 * ITEMS] = {[5] = {.arithmetic = 60, .global = 4}};
  for (guint i = ITEMS; i < 2 * ITEMS; i++)
    tallies[i].local = 10;
  EspSums sums = {0};
  esp_sums_add_tallies(&sums, tallies, G_N_ELEMENTS(tallies));
  g_assert_cmpfloat(sums.work, ==, 64 + 10 * ITEMS);
  g_assert_cmpfloat(sums.lockstep, ==, 64 * ITEMS + 10 * ITEMS);
}

static void test_cut_short(void) {
  const gsize start = (gsize)(strstr(sample, "global int *data) {") - sample);
  for (gsize length = start; length < strlen(sample) - 1; length++) {
    g_autofree char *part = g_strndup(sample, length);
    g_autoptr(EspTwin) twin = esp_twin_new(part, "");
    g_assert_null(twin);
  }
}

static void check_program(const char *name, const char *options) {
  g_autofree char *source = esp_program_get_source(name, NULL);
  g_autoptr(EspTwin) twin = esp_twin_new(source, options);
  if (twin == NULL)
    g_error("%s is not understood; G_MESSAGES_DEBUG=all tells where", name);
  /* Building all takes a minute. A file that is only included may not build by itself. */
  cl_program original = g_test_thorough()
                            ? esp_program_compile(esp_test_device(), name, source, options, NULL)
                            : NULL;
  if (original == NULL)
    return;
  g_autoptr(GError) error = NULL;
  cl_program built = esp_program_compile(esp_test_device(), name, twin->source, options, &error);
  g_assert_no_error(error);
  clReleaseProgram(built);
  clReleaseProgram(original);
}

static GStrv list_folder(const char *folder) {
  g_autofree char *path = g_strconcat("/org/espalier/cl/", folder, NULL);
  return g_resource_enumerate_children(esp_kernels_get_resource(), path, 0, NULL);
}

static void test_all_programs(gconstpointer geometry) {
  g_setenv("ESPALIER_GEOMETRY", geometry, TRUE);
  g_autoptr(EspDevice) device = esp_device_open(NULL, NULL);
  g_autofree char *options = esp_program_get_options(device);
  g_auto(GStrv) folders = list_folder("");
  guint checked = 0;
  for (GStrv folder = folders; *folder != NULL; folder++) {
    g_auto(GStrv) files = list_folder(*folder);
    for (GStrv file = files; *file != NULL; file++) {
      g_autofree char *name = g_strconcat(*folder, *file, NULL);
      g_autofree char *source = esp_program_get_source(name, NULL);
      if (strstr(source, "graph/spread.cl") != NULL && ++checked > 0)
        check_program(name, options);
    }
  }
  g_assert_cmpuint(checked, >, 30);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/twin/macros", test_macros);
  g_test_add_func("/twin/counts", test_counts);
  g_test_add_func("/twin/diversity", test_diversity);
  g_test_add_func("/twin/cut-short", test_cut_short);
  g_test_add_data_func("/twin/all-programs/cpu", "cpu", test_all_programs);
  g_test_add_data_func("/twin/all-programs/gpu", "gpu", test_all_programs);
  return g_test_run();
}
