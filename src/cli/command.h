/* A command of espalier-cli, and what all commands share. A new one is a file that defines an
 * EspCommand, and a line in main.c's table. Results go to stdout, and all else to stderr. */
#pragma once

#include "cli/json.h"
#include "evolve/dataset.h"
#include "graph/runner.h"

typedef struct {
  const char *const *arguments; /* what is left after the options; NULL-terminated */
  guint count;
  const char *device; /* the value of --device, or NULL */
  gboolean json;
} EspInvocation;

/* Its texts are marked with N_(). */
typedef struct {
  const char *name;    /* one word, or that of a family and its own */
  const char *usage;   /* what follows the name */
  const char *summary; /* one line */
  const char *details; /* ends its --help */
  guint fewest_arguments;
  guint most_arguments;
  const GOptionEntry *options; /* beside --device, --json and --help; may be NULL */

  /* An error of the domain G_OPTION_ERROR is a wrong call, with status 2; any other gives 1. */
  gboolean (*run)(const EspInvocation *invocation, GError **error);
} EspCommand;

/* Reads the options in `argv`, whose first word is the program, runs the command and reports its
 * error. Returns the exit status. */
int esp_command_main(const EspCommand *command, int argc, char **argv);

/* Sets the error of a wrong call, and returns FALSE. */
gboolean esp_cli_wrong_call(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes an error that is already set count as a wrong call, and returns FALSE. */
gboolean esp_cli_blame_call(GError **error);

/* Reads the `text` of `option` as a whole number within limits. NULL leaves `value` alone. */
gboolean esp_cli_parse_whole(const char *option, const char *text, guint64 minimum, guint64 maximum,
                             guint64 *value, GError **error);

/* Likewise for --time. */
gboolean esp_cli_parse_seconds(const char *text, float *seconds, GError **error);

/* Fails if any files were unreadable, which have been named already. */
gboolean esp_cli_check_unreadable(guint count, GError **error);

/* Opens the device that the invocation asks for, and says which it is. */
EspDevice *esp_cli_open_device(const EspInvocation *invocation, GError **error);
EspRunner *esp_cli_open_runner(const EspInvocation *invocation, GError **error);

/* Adds the member "device", with the name of the runner's device, and "hand_over" with the notice
 * if that took over from another. Call it when the work is done. */
void esp_cli_add_device(EspJson *json, const EspRunner *runner);
void esp_cli_name_device(EspJson *json, EspDevice *device);

/* An EspLoadingFunc that shows progress once a task is slow. Its data is a GTimer. */
void esp_cli_show_loading(const char *task, guint done, guint total, gpointer timer);

/* Loads the NULL-terminated IMAGES… MASKS, and shows its progress and the dataset's notes. With
 * `objects` among the options, every example has its objects. */
EspDataset *esp_cli_load_dataset(const char *const *arguments, gboolean invert,
                                 EspDatasetOptions options, GError **error);

/* The entry for --invert-masks, which sets the gboolean `flag`. */
#define ESP_CLI_INVERT_MASKS(flag)                                                                 \
  { "invert-masks", 0, 0, G_OPTION_ARG_NONE, &(flag), N_("Swap the masks' background and class 1") }

/* The entry for --ratio, which sets the string `text`. */
#define ESP_CLI_RATIO(text)                                                                        \
  {                                                                                                \
    "ratio", 0, 0, G_OPTION_ARG_STRING, &(text),                                                   \
        N_("Make JPEG 2000 lossy, and R times smaller than its samples"), "R"                      \
  }

/* Adds the member "masks": how they were read, and which files have no partner. */
void esp_cli_add_masks(EspJson *json, const EspDataset *dataset);

/* From now on, the first Ctrl-C or SIGTERM cancels the object returned, which lasts as long as the
 * process. A second ends the process. */
GCancellable *esp_cli_catch_interrupt(void);

extern const EspCommand esp_command_apply;
extern const EspCommand esp_command_bench;
extern const EspCommand esp_command_convert;
extern const EspCommand esp_command_demo;
extern const EspCommand esp_command_devices;
extern const EspCommand esp_command_disparity;
extern const EspCommand esp_command_evolve;
extern const EspCommand esp_command_explain;
extern const EspCommand esp_command_face_add;
extern const EspCommand esp_command_face_evaluate;
extern const EspCommand esp_command_face_evolve;
extern const EspCommand esp_command_face_frame;
extern const EspCommand esp_command_face_identify;
extern const EspCommand esp_command_face_pipeline;
extern const EspCommand esp_command_face_remove;
extern const EspCommand esp_command_face_show;
extern const EspCommand esp_command_face_train;
extern const EspCommand esp_command_fingerprint_analyse;
extern const EspCommand esp_command_fingerprint_evaluate;
extern const EspCommand esp_command_fingerprint_match;
extern const EspCommand esp_command_fingerprint_pipeline;
extern const EspCommand esp_command_fingerprint_search;
extern const EspCommand esp_command_lines;
extern const EspCommand esp_command_operators;
extern const EspCommand esp_command_pose;
extern const EspCommand esp_command_run;
extern const EspCommand esp_command_score;
extern const EspCommand esp_command_stereo;
