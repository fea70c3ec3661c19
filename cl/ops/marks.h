/* A row of a table of marks. This file is both C and OpenCL C. */
#pragma once

typedef struct {
  int x, y;
  float value;
  float second; /* 0 if there is no second plane */
} EspMark;
