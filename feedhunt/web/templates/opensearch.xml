<?xml version="1.0" encoding="utf-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ site_name|truncate(16, true, '…', 0) }}</ShortName>
  <Description>{{ tagline }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="32" height="32" type="image/svg+xml">{{ base }}{{ asset('icon.svg') }}</Image>
  <Url type="text/html" method="get" template="{{ base }}/?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ base }}/search.atom?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="{{ base }}/opensearch.xml"/>
</OpenSearchDescription>
