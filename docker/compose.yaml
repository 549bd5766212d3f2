name: tablelog

services:
  tablelog:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      TABLELOG_DATABASE_URL: postgresql://tablelog@postgres/tablelog
      # Beside the URL rather than in it, so that any character may be used.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a password for the database}
      # Passed on if set. Otherwise the first start makes a key and shows it once in the log.
      TABLELOG_ADMIN_KEY:
    ports:
      - "${TABLELOG_PUBLISH:-127.0.0.1:8000}:8000"
    volumes:
      - tablelog:/var/lib/tablelog
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 60s
    restart: unless-stopped

  postgres:
    image: postgres:18
    # An error's details can quote a row, and so a player's name.
    command: ["postgres", "-c", "log_error_verbosity=terse"]
    environment:
      POSTGRES_USER: tablelog
      POSTGRES_DB: tablelog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a password for the database}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP: the temporary server that sets up a new volume answers on the socket only.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "tablelog"]
      interval: 2s
      timeout: 5s
      retries: 60
    shm_size: 256mb
    stop_grace_period: 60s
    restart: unless-stopped

volumes:
  tablelog:
  postgres:
