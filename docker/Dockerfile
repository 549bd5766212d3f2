# Build from the top of the checkout: docker build -f docker/Dockerfile -t tablelog .
FROM python:3.13-slim-trixie AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/tablelog UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
# Dependencies and Postgres first, so that a change of code reuses their layers.
COPY pyproject.toml README.md LICENSE ./
RUN uv sync --no-dev --no-install-project
# Postgres 18 brings pg_dump for backups, and lets the image run with no database URL.
COPY service/postgres/download.py /tmp/
RUN /opt/tablelog/bin/python /tmp/download.py 18 /opt/scratch /opt/postgres
COPY . .
RUN uv sync --no-dev --no-editable

FROM python:3.13-slim-trixie
RUN useradd --uid 10001 --user-group --create-home tablelog \
    && install -d -o tablelog -g tablelog -m 0700 /var/lib/tablelog
COPY --from=build /opt/postgres /opt/postgres
COPY --from=build /opt/tablelog /opt/tablelog
ENV PATH=/opt/tablelog/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    TABLELOG_DATA_DIR=/var/lib/tablelog \
    TABLELOG_PORT=8000 \
    TABLELOG_POSTGRES_BIN=/opt/postgres/bin
USER 10001:10001
WORKDIR /var/lib/tablelog
VOLUME /var/lib/tablelog
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['TABLELOG_PORT']), timeout=4); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tablelog"]
CMD ["serve", "--host", "0.0.0.0"]
