<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-espalier">
    <comment>Espalier pipeline</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.espalier"/>
  </mime-type>
  <mime-type type="application/x-espalier-faces">
    <comment>Espalier face model</comment>
    <glob pattern="*.faces"/>
  </mime-type>
  <mime-type type="image/x-wsq">
    <comment>WSQ fingerprint image</comment>
    <magic>
      <match type="string" offset="0" value="\xff\xa0\xff"/>
    </magic>
    <glob pattern="*.wsq"/>
  </mime-type>
  <mime-type type="image/x-esb">
    <comment>Bit-plane scan image</comment>
    <magic>
      <match type="string" offset="0" value="\x89ESB"/>
    </magic>
    <glob pattern="*.esb"/>
  </mime-type>
</mime-info>
