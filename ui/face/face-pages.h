/* The pages of the Faces view. They show once it has a model. */
#pragma once

#include "face/enrolment.h"
#include "subjects/tool-page.h"

#define ESP_TYPE_GALLERY_PAGE (esp_gallery_page_get_type())
G_DECLARE_FINAL_TYPE(EspGalleryPage, esp_gallery_page, ESP, GALLERY_PAGE, AdwBin)

void esp_gallery_page_follow(EspGalleryPage *self, EspEnrolment *enrolment);
int esp_gallery_page_get_picked(EspGalleryPage *self); /* an index into the album, or -1 */
void esp_gallery_page_pick(EspGalleryPage *self, guint face);

#define ESP_TYPE_SPACE_PAGE (esp_space_page_get_type())
G_DECLARE_FINAL_TYPE(EspSpacePage, esp_space_page, ESP, SPACE_PAGE, EspToolPage)

#define ESP_TYPE_PROBE_PAGE (esp_probe_page_get_type())
G_DECLARE_FINAL_TYPE(EspProbePage, esp_probe_page, ESP, PROBE_PAGE, EspToolPage)

void esp_probe_page_follow(EspProbePage *self, EspEnrolment *enrolment);
const char *esp_probe_page_get_photo(EspProbePage *self, const EspFraming **framing);

/* Reads a probe on a worker thread. With a NULL `framing` it has its own. */
EspImage *esp_probe_read(const EspAlbum *album, const char *path, const EspFraming *framing,
                         GError **error);

#define ESP_TYPE_TRIAL_PAGE (esp_trial_page_get_type())
G_DECLARE_FINAL_TYPE(EspTrialPage, esp_trial_page, ESP, TRIAL_PAGE, EspToolPage)

#define ESP_TYPE_TUNING_PAGE (esp_tuning_page_get_type())
G_DECLARE_FINAL_TYPE(EspTuningPage, esp_tuning_page, ESP, TUNING_PAGE, AdwBin)

void esp_tuning_page_set_engine(EspTuningPage *self, EspEngine *engine);
gboolean esp_tuning_page_is_running(EspTuningPage *self);
void esp_tuning_page_abandon(EspTuningPage *self);
