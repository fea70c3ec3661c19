<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/espalier/Espalier">
    <file>style.css</file>
    <file>style-dark.css</file>
    <file preprocess="xml-stripblanks">canvas/editor.ui</file>
    <file preprocess="xml-stripblanks">canvas/glimpse.ui</file>
    <file preprocess="xml-stripblanks">canvas/node-widget.ui</file>
    <file preprocess="xml-stripblanks">canvas/palette.ui</file>
    <file preprocess="xml-stripblanks">evolve/candidate-card.ui</file>
    <file preprocess="xml-stripblanks">evolve/choose-page.ui</file>
    <file preprocess="xml-stripblanks">evolve/evolve-panel.ui</file>
    <file preprocess="xml-stripblanks">evolve/favour-list.ui</file>
    <file preprocess="xml-stripblanks">evolve/favour-row.ui</file>
    <file preprocess="xml-stripblanks">evolve/report-page.ui</file>
    <file preprocess="xml-stripblanks">evolve/score-row.ui</file>
    <file preprocess="xml-stripblanks">evolve/search-page.ui</file>
    <file alias="icons/scalable/actions/espalier-star-outline-symbolic.svg">evolve/star-outline.svg</file>
    <file preprocess="xml-stripblanks">face/cropper.ui</file>
    <file preprocess="xml-stripblanks">face/face-view.ui</file>
    <file preprocess="xml-stripblanks">face/framer.ui</file>
    <file preprocess="xml-stripblanks">face/gallery-page.ui</file>
    <file preprocess="xml-stripblanks">face/probe-page.ui</file>
    <file preprocess="xml-stripblanks">face/space-page.ui</file>
    <file preprocess="xml-stripblanks">face/trial-page.ui</file>
    <file preprocess="xml-stripblanks">face/tuning-page.ui</file>
    <file preprocess="xml-stripblanks">fingerprint/print-analyse.ui</file>
    <file preprocess="xml-stripblanks">fingerprint/print-compare.ui</file>
    <file preprocess="xml-stripblanks">fingerprint/print-evaluate.ui</file>
    <file preprocess="xml-stripblanks">fingerprint/print-search.ui</file>
    <file preprocess="xml-stripblanks">fingerprint/print-view.ui</file>
    <file preprocess="xml-stripblanks">profile/profile-dialog.ui</file>
    <file preprocess="xml-stripblanks">stereo/map-view.ui</file>
    <file preprocess="xml-stripblanks">stereo/stereo-desk.ui</file>
    <file preprocess="xml-stripblanks">stereo/stereo-view.ui</file>
    <file preprocess="xml-stripblanks">subjects/tool-page.ui</file>
    <file preprocess="xml-stripblanks">help/help-window.ui</file>
    <file preprocess="xml-stripblanks">images/image-list.ui</file>
    <file preprocess="xml-stripblanks">images/image-row.ui</file>
    <file preprocess="xml-stripblanks">images/pairs.ui</file>
    <file preprocess="xml-stripblanks">labels/class-row.ui</file>
    <file preprocess="xml-stripblanks">labels/paint-tools.ui</file>
    <file preprocess="xml-stripblanks">inspector/inspector.ui</file>
    <file preprocess="xml-stripblanks">inspector/matrix-grid.ui</file>
    <file preprocess="xml-stripblanks">inspector/param-row.ui</file>
    <file preprocess="xml-stripblanks">lines/lines-page.ui</file>
    <file preprocess="xml-stripblanks">lines/lines-view.ui</file>
    <file preprocess="xml-stripblanks">pose/pose-view.ui</file>
    <file preprocess="xml-stripblanks">preview/levels.ui</file>
    <file preprocess="xml-stripblanks">preview/preview.ui</file>
    <file preprocess="xml-stripblanks">window/preferences.ui</file>
    <file preprocess="xml-stripblanks">preview/status-bar.ui</file>
    <file preprocess="xml-stripblanks">window/shortcuts.ui</file>
    <file preprocess="xml-stripblanks">window/export-dialog.ui</file>
    <file preprocess="xml-stripblanks">window/export-preview.ui</file>
    <file preprocess="xml-stripblanks">window/skipped-dialog.ui</file>
    <file preprocess="xml-stripblanks">window/window.ui</file>
  </gresource>
</gresources>
