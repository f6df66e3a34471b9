# From the project's root: docker build -f deploy/Dockerfile -t feedhunt .

FROM python:3.13-slim AS build
ARG EXTRAS="[meaning]"
COPY . /source
RUN python -m venv /opt/feedhunt \
    && /opt/feedhunt/bin/pip install --no-cache-dir -c /source/constraints.txt "/source$EXTRAS"

FROM python:3.13-slim
COPY --from=build /opt/feedhunt /opt/feedhunt
RUN useradd --uid 8470 --no-create-home feedhunt && install -d -o feedhunt -m 700 /data
USER feedhunt
ENV PATH=/opt/feedhunt/bin:$PATH FEEDHUNT_DATA=/data FEEDHUNT_HOST=0.0.0.0 XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8470
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/healthz', timeout=10)"]
ENTRYPOINT ["feedhunt"]
CMD ["run"]
