<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/espalier/Espalier/icons/scalable/apps">
    <file alias="org.espalier.Espalier.svg">icons/org.espalier.Espalier.svg</file>
  </gresource>
  <gresource prefix="/org/espalier/Espalier/icons/scalable/actions">
    <file alias="espalier-brush-symbolic.svg">icons/espalier-brush-symbolic.svg</file>
    <file alias="espalier-eraser-symbolic.svg">icons/espalier-eraser-symbolic.svg</file>
    <file alias="espalier-fill-symbolic.svg">icons/espalier-fill-symbolic.svg</file>
    <file alias="espalier-node-symbolic.svg">icons/espalier-node-symbolic.svg</file>
  </gresource>
</gresources>
