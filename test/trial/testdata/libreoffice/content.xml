<?xml version="1.0" encoding="UTF-8"?>
<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
    xmlns:db="urn:oasis:names:tc:opendocument:xmlns:database:1.0" xmlns:xlink="http://www.w3.org/1999/xlink" office:version="1.2">
  <office:body><office:database><db:data-source>
    <db:connection-data>
      <db:connection-resource xlink:href="%s" xlink:type="simple"/>
      <db:login db:is-password-required="false"/>
    </db:connection-data>
    <db:application-connection-settings>
      <db:table-filter><db:table-include-filter>
        <db:table-filter-pattern>public.stock</db:table-filter-pattern>
      </db:table-include-filter></db:table-filter>
    </db:application-connection-settings>
  </db:data-source></office:database></office:body>
</office:document-content>
