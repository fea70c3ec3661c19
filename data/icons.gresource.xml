<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/espalier/Espalier/icons/scalable/apps">
    <file alias="org.espalier.Espalier.svg">icons/org.espalier.Espalier.svg</file>
  </gresource>
  <gresource prefix="/org/espalier/Espalier/icons/scalable/actions">
    <file alias="espalier-node-symbolic.svg">icons/espalier-node-symbolic.svg</file>
  </gresource>
</gresources>
