# Build from the top of the checkout: docker build -f docker/Dockerfile -t tablelog .
# The base can be any Linux with glibc, libstdc++, useradd, and Python 3.11 or newer with venv.
ARG BASE=python:3.15-slim-trixie

FROM $BASE AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.13.15
ENV PATH=/opt/uv/bin:$PATH UV_PROJECT_ENVIRONMENT=/opt/tablelog UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
# Dependencies and Postgres first, so that a change of code reuses their layers.
COPY pyproject.toml README.md LICENSE ./
RUN uv sync --no-dev --no-install-project
# Postgres 18 brings pg_dump for backups, and lets the image run with no database URL.
COPY service/postgres/download.py /tmp/
RUN /opt/tablelog/bin/python /tmp/download.py 18 /opt/scratch /opt/postgres
COPY . .
RUN uv sync --no-dev --no-editable

FROM $BASE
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
# So that a base which lacks a library fails here, and not at the first statistic.
RUN python -c "import duckdb, polars, psycopg"
WORKDIR /var/lib/tablelog
VOLUME /var/lib/tablelog
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['TABLELOG_PORT']), timeout=4); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tablelog"]
CMD ["serve", "--host", "0.0.0.0"]
