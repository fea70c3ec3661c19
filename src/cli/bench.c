#include "cli/bench.h"

#include <glib/gi18n.h>

#include "cli/progress.h"
#include "evolve/lawn.h"
#include "order.h"

#define LAWNS 20
#define PEOPLE 40
#define POSES 200

typedef struct {
  const char *name;
  gboolean (*run)(const EspBench *bench, GError **error);
  gboolean searches;
} Benchmark;

static const Benchmark benchmarks[] = {
    {"startup", esp_bench_startup},
    {"transfers", esp_bench_transfers},
    {"primitives", esp_bench_primitives},
    {"bandwidth", esp_bench_bandwidth},
    {"pipeline", esp_bench_pipeline},
    {"flow", esp_bench_flow},
    {"prints", esp_bench_prints},
    {"faces", esp_bench_faces},
    {"lines", esp_bench_lines},
    {"stereo", esp_bench_stereo},
    {"pose", esp_bench_pose},
    {"jpeg2000", esp_bench_jpeg2000},
    {"transitions", esp_bench_transitions},
    {"classic", esp_bench_classic, TRUE},
    {"staged", esp_bench_staged, TRUE},
};

static struct {
  char *size;
  char *images;
  char *masks;
  char *prints;
  char *faces;
  char *views;
  char *box;
  char *picture;
  char *people;
  char *mesh;
  char *poses;
  char *repeats;
  char *seed;
  char *pipeline;
  gboolean afresh;
} given;

static const GOptionEntry options[] = {
    {"size", 0, 0, G_OPTION_ARG_STRING, &given.size,
     N_("Use test images of this size, not of each benchmark's own"), "WxH"},
    {"images", 0, 0, G_OPTION_ARG_FILENAME, &given.images,
     N_("Search on these images, not on synthetic lawns"), N_("DIR")},
    {"masks", 0, 0, G_OPTION_ARG_FILENAME, &given.masks, N_("Their masks"), N_("DIR")},
    {"prints", 0, 0, G_OPTION_ARG_FILENAME, &given.prints,
     N_("Time these fingerprints, not synthetic ones"), N_("DIR")},
    {"views", 0, 0, G_OPTION_ARG_FILENAME, &given.views,
     N_("Time these views, not a rendered scene"), N_("CAMERAS")},
    {"box", 0, 0, G_OPTION_ARG_STRING, &given.box, N_("The box for those views"),
     "X0,Y0,Z0,X1,Y1,Z1"},
    {"faces", 0, 0, G_OPTION_ARG_FILENAME, &given.faces,
     N_("Train on these faces, not on synthetic ones"), N_("DIR")},
    {"picture", 0, 0, G_OPTION_ARG_FILENAME, &given.picture,
     N_("For primitives, pipeline, lines and jpeg2000, in place of a synthetic one"), N_("IMAGE")},
    {"pipeline", 0, 0, G_OPTION_ARG_FILENAME, &given.pipeline,
     N_("Time this pipeline, not a short chain"), N_("FILE")},
    {"people", 0, 0, G_OPTION_ARG_STRING, &given.people,
     N_("Draw 5 faces each of N people; 40 by default"), "N"},
    {"mesh", 0, 0, G_OPTION_ARG_FILENAME, &given.mesh,
     N_("Find poses of this mesh, not of a synthetic part"), N_("FILE")},
    {"poses", 0, 0, G_OPTION_ARG_STRING, &given.poses,
     N_("Draw N poses for each kind of scene; 200 by default"), "N"},
    {"repeats", 0, 0, G_OPTION_ARG_STRING, &given.repeats,
     N_("Take the median of N searches; 1 by default"), "N"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &given.seed, N_("The searches' seed; 0 by default"), "N"},
    {"afresh", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.afresh},
    G_OPTION_ENTRY_NULL,
};

double esp_bench_median(GArray *seconds) {
  g_array_sort(seconds, esp_compare_doubles);
  return g_array_index(seconds, double, seconds->len / 2);
}

void esp_bench_report(const EspBench *bench, const char *benchmark, const char *name,
                      double seconds, const char *remark) {
  esp_progress_end();
  if (bench->json == NULL) {
    g_print("  %-28s %11.3f ms  %s\n", name, seconds * 1000, remark);
    return;
  }
  esp_json_begin_object(bench->json, NULL);
  esp_cli_add_device(bench->json, bench->runner);
  esp_json_add_text(bench->json, "benchmark", benchmark);
  esp_json_add_text(bench->json, "name", name);
  esp_json_add_number(bench->json, "seconds", seconds);
}

void esp_bench_report_timing(const EspBench *bench, const char *benchmark, const char *name,
                             EspTiming timing, const char *remark) {
  g_autofree char *both =
      g_strdup_printf(_("%9.3f ms of processor time  %s"), timing.processor * 1000, remark);
  esp_bench_report(bench, benchmark, name, timing.wall, both);
  if (bench->json != NULL)
    esp_json_add_number(bench->json, "processor_seconds", timing.processor);
}

void esp_bench_report_rate(const EspBench *bench, const char *benchmark, const char *name,
                           EspTiming timing, EspBenchSize size) {
  const double rate = (double)size.width * size.height / timing.wall;
  g_autofree char *remark =
      g_strdup_printf(_("%9.3f Gpx/s at %u×%u"), rate / 1e9, size.width, size.height);
  esp_bench_report_timing(bench, benchmark, name, timing, remark);
  if (bench->json == NULL)
    return;
  esp_json_add_count(bench->json, "width", size.width);
  esp_json_add_count(bench->json, "height", size.height);
  esp_json_add_number(bench->json, "pixels_per_second", rate);
}

static gboolean read_size(EspBench *bench, GError **error) {
  g_auto(GStrv) sides = g_strsplit(given.size != NULL ? given.size : "2560x1920", "x", -1);
  guint64 width = 0;
  guint64 height = 0;
  if (g_strv_length(sides) != 2 ||
      !g_ascii_string_to_unsigned(sides[0], 10, 1, G_MAXINT, &width, NULL) ||
      !g_ascii_string_to_unsigned(sides[1], 10, 1, G_MAXINT, &height, NULL))
    return esp_cli_wrong_call(error, _("--size takes a size such as 640x480, not “%s”"),
                              given.size);
  bench->sized = given.size != NULL;
  bench->width = (guint)width;
  bench->height = (guint)height;
  return esp_image_check_size(width, height, error) || esp_cli_blame_call(error);
}

static gboolean read_options(EspBench *bench, GError **error) {
  guint64 repeats = 1;
  guint64 people = PEOPLE;
  guint64 poses = POSES;
  if (given.faces != NULL && given.people != NULL)
    return esp_cli_wrong_call(error, _("Choose one of --faces and --people"));
  if ((given.images == NULL) != (given.masks == NULL))
    return esp_cli_wrong_call(error, _("--images and --masks go together"));
  if (!esp_cli_parse_whole("--repeats", given.repeats, 1, 1000, &repeats, error) ||
      !esp_cli_parse_whole("--people", given.people, 1, 10000, &people, error) ||
      !esp_cli_parse_whole("--poses", given.poses, 1, 100000, &poses, error) ||
      !esp_cli_parse_whole("--seed", given.seed, 0, G_MAXUINT64, &bench->seed, error))
    return FALSE;
  bench->prints = given.prints;
  bench->picture = given.picture;
  bench->pipeline = given.pipeline;
  bench->faces = given.faces;
  bench->views = given.views;
  bench->box = given.box;
  bench->people = (guint)people;
  bench->mesh = given.mesh;
  bench->poses = (guint)poses;
  bench->repeats = (guint)repeats;
  return read_size(bench, error);
}

/* The benchmarks that are named, or all. */
static GPtrArray *choose_benchmarks(const EspInvocation *invocation, GError **error) {
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  for (gsize b = 0; invocation->count == 0 && b < G_N_ELEMENTS(benchmarks); b++)
    g_ptr_array_add(chosen, (gpointer)&benchmarks[b]);
  for (guint i = 0; i < invocation->count; i++) {
    for (gsize b = 0; b < G_N_ELEMENTS(benchmarks); b++)
      if (g_str_equal(benchmarks[b].name, invocation->arguments[i]))
        g_ptr_array_add(chosen, (gpointer)&benchmarks[b]);
    if (chosen->len == i) {
      g_autofree char *name = g_filename_display_name(invocation->arguments[i]);
      esp_cli_wrong_call(error, _("There is no benchmark “%s”; --help lists them"), name);
      return NULL;
    }
  }
  return g_steal_pointer(&chosen);
}

static EspDataset *load_dataset(const GPtrArray *chosen, GError **error) {
  if (given.images != NULL)
    return esp_cli_load_dataset((const char *[]){given.images, given.masks, NULL}, FALSE,
                                (EspDatasetOptions){0}, error);
  gboolean needed = FALSE;
  for (guint i = 0; i < chosen->len; i++)
    needed = needed || ((const Benchmark *)chosen->pdata[i])->searches;
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  for (guint seed = 0; needed && seed < LAWNS; seed++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    esp_lawn_draw(seed, 160, 120, &image, &mask);
    if (!esp_dataset_add(dataset, "lawn", image, mask, error))
      return NULL;
  }
  return g_steal_pointer(&dataset);
}

static gboolean run_on_device(EspBench bench, const char *choice, const GPtrArray *chosen,
                              GError **error) {
  g_autoptr(EspRunner) runner = esp_cli_open_runner(&(EspInvocation){.device = choice}, error);
  if (runner == NULL)
    return FALSE;
  bench.runner = runner;
  for (guint i = 0; i < chosen->len; i++) {
    const Benchmark *benchmark = chosen->pdata[i];
    g_autofree char *device = esp_device_describe(esp_runner_get_device(runner));
    if (bench.json == NULL)
      g_print("%s, %s\n", benchmark->name, device);
    if (!benchmark->run(&bench, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean run_on_all(EspBench bench, const GPtrArray *chosen, GError **error) {
  g_autoptr(GPtrArray) devices = esp_device_list(error);
  if (devices == NULL || esp_device_choose(devices, NULL, error) == NULL)
    return FALSE;
  for (guint i = 0; i < devices->len; i++) {
    const EspDeviceInfo *info = devices->pdata[i];
    g_autofree char *choice = g_strdup_printf("%u", info->index);
    if (info->obstacle == NULL && !run_on_device(bench, choice, chosen, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (given.afresh)
    return esp_bench_start_afresh(invocation->device, error);
  EspBench bench = {0};
  g_autoptr(GPtrArray) chosen =
      read_options(&bench, error) ? choose_benchmarks(invocation, error) : NULL;
  g_autoptr(EspDataset) dataset = chosen != NULL ? load_dataset(chosen, error) : NULL;
  if (dataset == NULL)
    return FALSE;
  g_autoptr(EspJson) json = invocation->json ? esp_json_new() : NULL;
  bench.dataset = dataset;
  bench.json = json;
  if (json != NULL)
    esp_json_begin_list(json, NULL);
  if (invocation->device != NULL ? !run_on_device(bench, invocation->device, chosen, error)
                                 : !run_on_all(bench, chosen, error))
    return FALSE;
  if (json != NULL)
    esp_json_print(json);
  return TRUE;
}

const EspCommand esp_command_bench = {
    .name = "bench",
    .usage = N_("[NAME…]"),
    .summary = N_("Time transfers, operators and searches on this machine's devices"),
    .details = N_("Benchmarks, all by default, on every device unless --device names one:\n"
                  "  startup     loading drivers, opening the device, and building kernels\n"
                  "  transfers   upload, download, allocation, a copy, a launch and queueing\n"
                  "  primitives  the 34 operators of the classic search, at five sizes\n"
                  "  bandwidth   their share of a copy's bandwidth, on data beyond the cache\n"
                  "  pipeline    from an image to a pipeline's results\n"
                  "  flow        luma, smoothing, gradient and flow field of a colour image\n"
                  "  prints      finding the minutiae of a fingerprint, and comparing two\n"
                  "  faces       training 50 eigenfaces, and the default method\n"
                  "  stereo      the depth maps of several views, and their fusion\n"
                  "  pose        random poses of a mesh: how many are found, and how fast\n"
                  "  lines       from an image to its table of line segments\n"
                  "  jpeg2000    encoding without loss, and at a ratio of 24\n"
                  "  transitions the transition counts of 24 bit planes\n"
                  "  classic     the classic search\n"
                  "  staged      the staged search\n\n"
                  "Example:\n"
                  "  espalier-cli bench classic --images lawn/images --masks lawn/masks\n"),
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
