<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="espalier">
  <schema id="org.espalier.Espalier" path="/org/espalier/Espalier/">
    <key name="device" type="s">
      <default>""</default>
      <summary>The OpenCL device</summary>
      <description>Its name, or nothing for the best GPU and else the processor.</description>
    </key>
    <key name="style" type="s">
      <choices><choice value="system"/><choice value="light"/><choice value="dark"/></choices>
      <default>"system"</default>
      <summary>Light or dark</summary>
    </key>
    <key name="recent" type="as">
      <default>[]</default>
      <summary>The URIs of recent pipelines and folders, the latest first</summary>
    </key>
  </schema>
</schemalist>
