<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/espalier/cl">
  </gresource>
</gresources>
