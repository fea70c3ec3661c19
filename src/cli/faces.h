/* What the face commands share. */
#pragma once

#include "cli/command.h"
#include "face/model.h"

/* The values of the options below. */
typedef struct {
  char *method;
  char *components;
  char *pipeline;
  char *size;
  char *box;
  char *eyes;
  char *threshold;
  char *pictures;
} EspFaceArguments;

#define ESP_CLI_TEXT_OPTION(name, value, help, placeholder)                                        \
  { name, 0, 0, G_OPTION_ARG_STRING, &(value), help, placeholder }
#define ESP_CLI_FILE_OPTION(name, value, help, placeholder)                                        \
  { name, 0, 0, G_OPTION_ARG_FILENAME, &(value), help, placeholder }

#define ESP_CLI_FACE_METHOD(given)                                                                 \
  ESP_CLI_TEXT_OPTION("method", (given).method,                                                    \
                      N_("lbp (the default), eigenfaces or fisherfaces"), N_("NAME"))
#define ESP_CLI_FACE_BOX(given)                                                                    \
  ESP_CLI_TEXT_OPTION("box", (given).box, N_("The face lies between these two corners"),           \
                      "X1,Y1,X2,Y2")
#define ESP_CLI_FACE_FRAMING(given)                                                                \
  ESP_CLI_TEXT_OPTION("eyes", (given).eyes, N_("The eyes are at these two points"),                \
                      "X1,Y1,X2,Y2"),                                                              \
      ESP_CLI_FACE_BOX(given)
#define ESP_CLI_FACE_PICTURES(given)                                                               \
  ESP_CLI_FILE_OPTION("pictures", (given).pictures,                                                \
                      N_("Write the mean face and the eigenfaces into this folder"), N_("DIR"))

/* Those of a command that learns from a folder. */
#define ESP_CLI_FACE_TRAINING(given)                                                               \
  ESP_CLI_FACE_METHOD(given),                                                                      \
      ESP_CLI_TEXT_OPTION("components", (given).components,                                        \
                          N_("Keep this many principal components"), "K"),                         \
      ESP_CLI_FILE_OPTION("pipeline", (given).pipeline,                                            \
                          N_("Prepare the faces with this pipeline"), N_("FILE.espalier")),        \
      ESP_CLI_TEXT_OPTION("size", (given).size, N_("Scale the faces to this size"), "WxH"),        \
      ESP_CLI_FACE_BOX(given)

typedef struct {
  EspFaceOptions options;
  EspAlbumOptions reading;
  float threshold; /* negative if none is given */
  EspGraph *pipeline;
  EspLoading loading; /* shows progress, and is cancelled by Ctrl-C */
  /* For the command to fill, once it has checked its arguments. */
  EspAlbum *album;
  EspRunner *runner;
} EspFaceJob;

gboolean esp_face_job_init(EspFaceJob *job, const EspFaceArguments *given, GError **error);
void esp_face_job_clear(EspFaceJob *job);

/* Reads the folder that is the first argument, says what was left out, and opens the runner. */
gboolean esp_face_job_open(EspFaceJob *job, const EspInvocation *invocation, GError **error);

/* Adds the members that describe an album; "notes" has the album's and then `notes`. */
void esp_cli_add_album(EspJson *json, const EspAlbum *album, const GPtrArray *notes);

/* Describes the model that is saved at `path`. If it was trained just now, that was by `runner` and
 * in `seconds`; else `runner` is NULL, and the text also lists the people. */
void esp_cli_report_model(const EspInvocation *invocation, const EspFaceModel *model,
                          const char *path, const EspRunner *runner, double seconds);

/* Writes "mean.png", "eigenface-001.png" and so on. `folder` may be NULL. */
gboolean esp_cli_write_face_pictures(const EspFaceModel *model, const char *folder, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspFaceJob, esp_face_job_clear)
