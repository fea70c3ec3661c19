<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/espalier/cl">
    <file>evolve/boost.cl</file>
    <file>evolve/count.cl</file>
    <file>evolve/sizes.h</file>
    <file>graph/basics.cl</file>
    <file>graph/job.h</file>
    <file>graph/spread.cl</file>
    <file>graph/vector.cl</file>
    <file>ops/histogram.cl</file>
    <file>ops/median.cl</file>
    <file>ops/neighbours.cl</file>
    <file>ops/point.cl</file>
    <file>ops/rows.cl</file>
    <file>ops/statistics.cl</file>
    <file>ops/stencil.cl</file>
    <file>ops/window.cl</file>
  </gresource>
</gresources>
