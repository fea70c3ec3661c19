/* What the fingerprint commands share. */
#pragma once

#include "cli/command.h"
#include "fingerprint/collection.h"

/* The values of the options below. */
typedef struct {
  char *dpi;
  char *pipeline;
  char *threshold;
} EspPrintOptions;

#define ESP_CLI_PRINT_OPTIONS(given)                                                               \
  {"dpi",                                                                                          \
   0,                                                                                              \
   0,                                                                                              \
   G_OPTION_ARG_STRING,                                                                            \
   &(given).dpi,                                                                                   \
   N_("The images' resolution, if not the files' own or else 500"),                                \
   "N"},                                                                                           \
  {                                                                                                \
    "pipeline", 0, 0, G_OPTION_ARG_FILENAME, &(given).pipeline,                                    \
        N_("Find the minutiae with this pipeline"), N_("FILE.espalier")                            \
  }

#define ESP_CLI_MATCH_THRESHOLD(given)                                                             \
  {                                                                                                \
    "threshold", 0, 0, G_OPTION_ARG_STRING, &(given).threshold,                                    \
        N_("The least score of a match; 40 by default"), N_("SCORE")                               \
  }

typedef struct {
  double dpi; /* 0 for each file's own */
  float threshold;
  EspGraph *pipeline;
  EspRunner *runner; /* for the command to open, once it has checked its arguments */
} EspPrintJob;

gboolean esp_print_job_init(EspPrintJob *job, const EspPrintOptions *given, GError **error);
void esp_print_job_clear(EspPrintJob *job);

/* Shows its progress, and names the files that are left out or show no print. */
EspCollection *esp_print_job_load(const EspPrintJob *job, const char *const *files, GError **error);

/* The template of one file, which must show a print. */
EspTemplate *esp_print_job_load_one(const EspPrintJob *job, const char *path, GError **error);

/* Adds the members "no_print" and "unreadable". */
void esp_cli_add_failures(EspJson *json, const EspCollection *collection);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspPrintJob, esp_print_job_clear)
