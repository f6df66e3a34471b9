<?xml version="1.0" encoding="utf-8"?>
<weblogUpdates version="2" updated="{{ updated|rfc822 }}" count="{{ updated }}">
{% for change in changes %}
  <weblog name="{{ change.name|truncate(200) }}" url="{{ change.site }}"{% if change.feed %} rssUrl="{{ change.feed }}"{% endif %} when="{{ updated - change.at }}"/>
{% endfor %}
</weblogUpdates>
