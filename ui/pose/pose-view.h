/* The Pose view: a mesh, found in a range image. */
#pragma once

#include "subjects/subject.h"

extern const EspSubject esp_subject_pose;

GtkWidget *esp_pose_view_new(EspDocument *document, EspEngine *engine);
